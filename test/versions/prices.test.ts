import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Context } from '@deepseek-ai/cordis'
import { createLaunchEnvironmentSnapshot } from '@deepseek-ai/dsh-launch-environment'
import { MINUTE, tariffOf } from '../../src/core/policy/cost/prices.ts'
import { catalogOf } from '../../src/host/catalog.ts'
import { PHRASES } from '../../src/report/phrases/catalog.ts'
import { describeBasis } from '../../src/report/prices.ts'
import { FORMAT, Host, since } from '../support/host.ts'
import { MODELS } from '../support/provider.ts'

const PEAK = Date.parse('2026-12-15T02:00Z')
const OFF_PEAK = Date.parse('2026-12-15T12:00Z')
const DAY = 24 * 60

const declared = (baseURL, id) => ({ api: 'openai-completions', baseURL, models: [{ id }] })

/** DSH's real adapters, which are asked about routes and never sent a request. */
async function realAdapters(t, { providers = {}, deepseek = {}, env = {} }) {
  const host = new Host()
  host.ctx = new Context()
  t.after(() => host.ctx.fiber.dispose())
  host.ctx.provide('launchEnvironment', createLaunchEnvironmentSnapshot([{ source: 'process', values: env }]))
  await host.mount('llm')
  const routes = FORMAT < 4 ? ['llm-deepseek'] : ['llm-deepseek-api-key', 'llm-deepseek-account']
  for (const name of routes) await host.mount(name, deepseek)
  await host.mount('llm-pi-ai', { providers })
  return (key, time = PEAK, prices = 'auto') => {
    const [provider, ...model] = key.split('/')
    const tariff = tariffOf({ provider, model: model.join('/') }, { prices, catalog: catalogOf(host.ctx) }, time)
    return { ...tariff, ...describeBasis(PHRASES.en, tariff.basis) }
  }
}

/** The route; its hit, miss and output prices; its cache's minutes; the tariff's name; and whether money is shown. */
const ROUTES = [
  ['deepseek-official/deepseek-flash', [0.006, 0.3, 1.2], DAY, 'DeepSeek Flash', true],
  ['deepseek-official/deepseek-v4-pro', [0.044, 1.32, 3.96], DAY, 'DeepSeek Pro', true],
  ['deepseek/deepseek-flash', [0.006, 0.3, 1.2], DAY, 'DeepSeek Flash', true],
  ['opencode/deepseek-v4-flash', [0.028, 0.14, 0.28], 60, 'catalog', true],
  ['fireworks/accounts/fireworks/models/deepseek-v4p1-flash', [0.006, 0.3, 1.2], 60, 'catalog', true],
  ['vercel-ai-gateway/deepseek/deepseek-v4-flash', [0.028, 0.13, 0.26], 60, 'catalog', true],
  ['together/deepseek-ai/DeepSeek-V4-Pro-0813', [0.13, 1.32, 3.96], 60, 'catalog', true],
  ['huggingface/deepseek-ai/DeepSeek-V4-Flash', [0.14, 0.14, 0.28], 60, 'catalog', true],
  ['anthropic/claude-fable-5', [1, 12.5, 50], 5, 'catalog', true],
  ['anthropic/claude-haiku-4-5', [0.1, 1.25, 5], 5, 'catalog', true],
  ['openrouter/anthropic/claude-fable-5', [1, 12.5, 50], 5, 'catalog', true],
  ['openai/gpt-5.5', [0.5, 5, 30], 60, 'catalog', true],
  ['google/gemini-3.5-flash', [0.15, 1.5, 9], 60, 'catalog', true],
  ['moonshotai/kimi-k3', [0.3, 3, 15], 60, 'catalog', true],
  ['github-copilot/claude-fable-5', [1, 12.5, 50], 5, 'subscription', false],
  ['openai-codex/gpt-5.5', [0.5, 5, 30], 60, 'subscription', false],
  ['kimi-coding/k3', [0.3, 3, 15], 60, 'subscription', false],
  ['opencode-go/deepseek-v4.1-flash', [0.003, 0.15, 0.6], 60, 'subscription', false],
  ['zai/glm-4.7', [0.11, 0.6, 2.2], 60, 'subscription', false],
  ['opencode/deepseek-v4-flash-free', [0.028, 0.14, 0.28], 60, 'free', false],
  ['ollama/deepseek-r1:32b', [0.006, 0.3, 1.2], DAY, 'local', false],
  ['lab/Qwen/Qwen3-32B', [0.006, 0.3, 1.2], DAY, 'local', false],
  ['siliconflow/deepseek-ai/DeepSeek-V4-Flash', [0.028, 0.14, 0.28], 60, 'generic', false],
]

// Each release ships a catalog of its own, and these are the main one's prices.
test('each real route gets its price and lifetime', since('0.2.1'), async t => {
  const providers = {
    ...Object.fromEntries(ROUTES.map(([key]) => [key.split('/')[0], {}])),
    ollama: declared('http://localhost:11434/v1', 'deepseek-r1:32b'),
    lab: declared('http://192.168.1.20:8000/v1', 'Qwen/Qwen3-32B'),
    siliconflow: declared('https://api.siliconflow.cn/v1', 'deepseek-ai/DeepSeek-V4-Flash'),
  }
  delete providers['deepseek-official']
  const tariff = await realAdapters(t, { providers })
  const rows = ROUTES.map(([key]) => {
    const { price, lifetimeMs, name, unpriced } = tariff(key)
    return [key, [price.hit, price.miss, price.output], lifetimeMs / MINUTE, name, !unpriced]
  })
  assert.deepEqual(rows, ROUTES)
})

const GATEWAY = 'https://gateway.example/key-123/v1'

for (const [how, key, options] of [
  ['DEEPSEEK_BASE_URL', 'deepseek-official/deepseek-v4-pro', { env: { DEEPSEEK_BASE_URL: GATEWAY } }],
  ['its config', 'deepseek-official/deepseek-v4-pro', { deepseek: { baseURL: GATEWAY } }],
  ['a pi-ai profile', 'deepseek/deepseek-v4-pro', { providers: { deepseek: { baseURL: GATEWAY } } }],
]) {
  test(`DeepSeek's route loses the maker's prices when ${how} points it at a gateway`, async t => {
    const tariff = await realAdapters(t, options)
    const { price, lifetimeMs, unpriced, source } = tariff(key, OFF_PEAK)
    assert.deepEqual([price.miss, price.hit, lifetimeMs / MINUTE, unpriced], [0.14, 0.028, 60, 'unknown'])
    assert.doesNotMatch(source, /gateway\.example|key-123/)
    const own = { hit: 1, miss: 2, output: 3 }
    const configured = tariff(key, OFF_PEAK, { 'deepseek-v4-pro': own })
    assert.deepEqual([configured.price, configured.unpriced], [own, undefined])
  })
}

test('the signed-in route is priced by its endpoint and its hour', since('0.2.1'), async t => {
  const [usual, moved] = [await realAdapters(t, {}), await realAdapters(t, { deepseek: { baseURL: GATEWAY } })]
  for (const time of [PEAK, OFF_PEAK]) {
    assert.deepEqual(usual('deepseek-account/deepseek-flash', time), usual('deepseek-official/deepseek-flash', time))
  }
  assert.equal(usual('deepseek-account/deepseek-flash', OFF_PEAK).price.miss, 0.15)
  assert.equal(moved('deepseek-account/deepseek-flash').unpriced, 'unknown')
})

test("Claude's long cache lives an hour, and costs more to write", async t => {
  const tariff = await realAdapters(t, { providers: { anthropic: { cacheRetention: 'long' } } })
  const { price, lifetimeMs } = tariff('anthropic/claude-fable-5')
  assert.deepEqual([price.miss, lifetimeMs / MINUTE], [20, 60])
})

test("off-peak hours halve the maker's price, and no gateway's", async t => {
  const tariff = await realAdapters(t, { providers: { huggingface: {} } })
  const expected = {
    '2026-12-15T00:59Z': 0.15,
    '2026-12-15T01:00Z': 0.3,
    '2026-12-15T03:59Z': 0.3,
    '2026-12-15T04:00Z': 0.15,
    '2026-12-15T06:00Z': 0.3,
    '2026-12-15T10:00Z': 0.15,
    '2026-12-19T02:00Z': 0.15,
    '2026-12-20T02:00Z': 0.15,
    '2027-01-01T02:00Z': 0.15,
    '2027-01-11T02:00Z': 0.3,
  }
  for (const [time, miss] of Object.entries(expected)) {
    assert.equal(tariff('deepseek-official/deepseek-v4-flash', Date.parse(time)).price.miss, miss, time)
  }
  assert.equal(tariff('huggingface/deepseek-ai/DeepSeek-V4-Flash', OFF_PEAK).price.miss, 0.14)
})

test("where the host's adapters cannot be read, the benchmark's routes keep their prices at any hour", () => {
  const catalog = catalogOf({ get: () => assert.fail('no such service') })
  for (const { price, lifetime, ...route } of Object.values(MODELS)) {
    const tariff = tariffOf(route, { prices: 'auto', catalog }, OFF_PEAK)
    assert.deepEqual([tariff.price, tariff.lifetimeMs / MINUTE, tariff.unpriced], [price, lifetime, undefined])
  }
})
