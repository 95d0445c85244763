import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { Config } from '../../../src/core/config/config.ts'
import { tariffOf } from '../../../src/core/policy/cost/prices.ts'
import { limitsOf } from '../../../src/core/policy/limits.ts'
import { Host } from '../../support/host.ts'

const keysOf = (value, prefix = '') =>
  Object.entries(value).flatMap(([key, item]) =>
    item?.constructor === Object ? keysOf(item, `${prefix}${key}.`) : [[prefix + key, item]],
  )

test('no config, an empty block and the parsed defaults all mean the same', () => {
  const defaults = Config.parse({})
  for (const given of [undefined, null, defaults]) assert.deepEqual(Config.parse(given), defaults)
})

test('the manual lists every key with its default', () => {
  const manual = readFileSync(new URL('../../../docs/configuration.md', import.meta.url), 'utf8')
  for (const [key, value] of keysOf(Config.parse({}))) {
    const shown = value === '' || Array.isArray(value) ? JSON.stringify(value) : value
    assert.ok(manual.includes(`| \`${key}\` | \`${shown}\` |`), key)
  }
})

for (const [config, key] of [
  [{ reserveRatio: 2 }, 'reserveRatio'],
  [{ activationThresholdTokens: -1 }, 'activationThresholdTokens'],
  [{ tailTokens: '16k' }, 'tailTokens'],
  [{ mode: 'warm' }, 'mode'],
  [{ recoveryThreshold: 0.01 }, 'recoveryThreshold'],
  [{ prices: { local: { hit: 1 } } }, 'prices'],
  [{ digest: { llm: { enable: true } } }, '"enable"'],
  [{ keepTurn: 3 }, '"keepTurn"'],
]) {
  test(`${JSON.stringify(config)} stops the load and names the key`, async t => {
    const host = await Host.start({ plugin: false })
    t.after(() => host.stop())
    await assert.rejects(host.load(config), error => error.message.includes(key))
  })
}

test('the ceiling follows the smaller window, and nothing else rises above it', () => {
  assert.equal(limitsOf(Config.parse({}), 1_000_000).ceiling, 180_000)
  const small = limitsOf(Config.parse({}), 32_000)
  assert.equal(small.ceiling, 24_000)
  assert.ok(small.activation < small.ceiling && small.tail + small.packet < small.ceiling / 2)
  assert.equal(limitsOf(Config.parse({ activationThresholdTokens: 500_000 }), undefined).activation, 180_000)
})

test('a configured price wins over the built-in one, the most exact name first', () => {
  const price = miss => ({ hit: 1, miss, output: 1 })
  const config = Config.parse({ prices: { p: price(1), m: price(2), 'p/m': price(3) } })
  const missOf = (provider, model) => tariffOf({ provider, model }, config).price.miss
  assert.deepEqual(
    [
      missOf('p', 'x'),
      missOf('x', 'm'),
      missOf('p', 'm'),
      missOf('deepseek', 'deepseek-v4-pro'),
      missOf('x', 'constructor'),
    ],
    [1, 2, 3, 1.32, 1],
  )
})
