import assert from 'node:assert/strict'
import { test } from 'node:test'
import { MINUTE } from '../../src/core/policy/cost/prices.ts'
import { ScriptedAdapter } from '../support/adapter.ts'
import { shownSaving } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { open, reopen, settle } from '../support/host.ts'
import { MODELS } from '../support/provider.ts'

const PEAK = Date.parse('2026-12-15T02:00Z')
const OFF_PEAK = Date.parse('2026-12-15T12:00Z')
const DAY = 24 * 60

/** Has the scripted model stand behind DeepSeek's route as the host's adapter does when it is set to `baseURL`. */
const behind = baseURL => host => {
  host.ctx.llm.adapters.get('deepseek-official').adapter.dependencies = { options: () => ({ baseURL }) }
}
const alsoServing = provider => host => host.ctx.llm.registerAdapter([provider], new ScriptedAdapter(host.provider))
const statusOf = async chat => (await chat.command('/context-steady')).text

test('a conversation is priced by the hour of its requests, whenever it is looked at', async t => {
  t.after(() => clock.fix(undefined))
  const nets = []
  for (const time of [PEAK, OFF_PEAK]) {
    clock.fix(time)
    const { chat } = await open(t, { storage: true, before: behind('https://api.deepseek.com') })
    await chat.fold(30_000)
    await chat.work(1)
    await settle()
    clock.fix(PEAK + DAY * MINUTE)
    nets.push(await shownSaving(await reopen(t, chat)))
  }
  assert.ok(Math.abs(nets[0] / nets[1] - 2) < 0.1, String(nets))
})

for (const [kind, options] of Object.entries({
  'a local endpoint': { before: behind('http://127.0.0.1:8000') },
  'a subscription': { before: alsoServing('openai-codex'), route: { provider: 'openai-codex', model: 'gpt-5.5' } },
})) {
  test(`on ${kind} it folds, and shows tokens and no money`, async t => {
    const { chat } = await open(t, options)
    await chat.fold(30_000)
    const text = await statusOf(chat)
    assert.match(text, new RegExp(`Each request is now [\\d.]+k tokens smaller[^]*No cost is shown, .*${kind}`))
    assert.doesNotMatch(text, /\$/)
  })
}

const hidden = usage => ({ ...usage, inputTokens: usage.inputTokens + usage.cacheReadTokens, cacheReadTokens: 0 })

test('a provider that never reports a hit gets stubs with no pause, until it reports one', async t => {
  let caches = false
  const { chat } = await open(t, { config: { keepTurns: 2 }, reports: usage => (caches ? usage : hidden(usage)) })
  await chat.work(2)
  assert.equal(chat.stubs.length, 0)
  await chat.work(4)
  assert.ok(chat.stubs.length >= 4, String(chat.stubs.length))
  assert.match(await statusOf(chat), /no cache, since no hit has been reported/)

  caches = true
  await chat.work(1)
  const stubs = chat.stubs.length
  await chat.work(3)
  assert.equal(chat.stubs.length, stubs)
})

test('without a cache the first fold comes sooner, unless a configured lifetime says that there is one', async t => {
  const turnsToFold = async (config, reports) => {
    const { chat, host } = await open(t, { config: { mode: 'off', ...config }, reports })
    await chat.fold(30_000)
    return host.seed
  }
  const cached = await turnsToFold({})
  assert.ok((await turnsToFold({}, hidden)) < cached)
  assert.equal(await turnsToFold({ cacheTtlMinutes: 60 }, hidden), cached)
})

for (const pause of [0, 90]) {
  test(`a signed-in user pays what one with a key does, with a pause of ${pause} minutes`, async t => {
    const billOn = async provider => {
      const route = { ...MODELS.flash, provider }
      const { chat, host } = await open(t, { route, systemTokens: 8000, before: alsoServing('deepseek-account') })
      await chat.work(22, 12_000)
      clock.advance(pause)
      await chat.work(3, 12_000)
      return [chat.replacements.length, host.provider.bill().toFixed(4)]
    }
    assert.deepEqual(await billOn('deepseek-account'), await billOn('deepseek-official'))
  })
}
