import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Context } from '@deepseek-ai/cordis'
import { createLaunchEnvironmentSnapshot } from '@deepseek-ai/dsh-launch-environment'
import { MINUTE, tariffOf } from '../../src/core/cost/prices.ts'
import { catalogOf } from '../../src/host/catalog.ts'
import { PHRASES } from '../../src/report/phrases/catalog.ts'
import { describeBasis } from '../../src/report/prices.ts'
import { ScriptedAdapter } from '../support/adapter.ts'
import { clock } from '../support/clock.ts'
import { Host, open, reopen, settle } from '../support/host.ts'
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
  await host.mount('llm-deepseek', deepseek)
  await host.mount('llm-pi-ai', { providers })
  return (key, time = PEAK, prices = 'auto') => {
    const [provider, ...model] = key.split('/')
    const tariff = tariffOf({ provider, model: model.join('/') }, { prices, catalog: catalogOf(host.ctx) }, time)
    return { ...tariff, ...describeBasis(PHRASES.en, tariff.basis) }
  }
}

/** The route; its hit, miss and output prices; its cache's minutes; the tariff's name; and whether money is shown. */
const ROUTES = [
  ['deepseek-official/deepseek-v4-flash', [0.006, 0.3, 1.2], DAY, 'DeepSeek Flash', true],
  ['deepseek-official/deepseek-v4-pro', [0.044, 1.32, 3.96], DAY, 'DeepSeek Pro', true],
  ['deepseek/deepseek-v4-flash', [0.006, 0.3, 1.2], DAY, 'DeepSeek Flash', true],
  ['openrouter/deepseek/deepseek-v4-flash', [0.01876, 0.0938, 0.1876], 60, 'catalog', true],
  ['fireworks/accounts/fireworks/models/deepseek-v4-flash', [0.028, 0.14, 0.28], 60, 'catalog', true],
  ['vercel-ai-gateway/deepseek/deepseek-v4-flash', [0.028, 0.14, 0.28], 60, 'catalog', true],
  ['together/deepseek-ai/DeepSeek-V4-Pro', [0.2, 1.74, 3.48], 60, 'catalog', true],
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
  ['opencode-go/deepseek-v4-flash', [0.0028, 0.14, 0.28], 60, 'subscription', false],
  ['zai/glm-4.5-air', [0.1, 1, 4], 60, 'subscription', false],
  ['opencode/deepseek-v4-flash-free', [0.028, 0.14, 0.28], 60, 'free', false],
  ['ollama/deepseek-r1:32b', [0.006, 0.3, 1.2], DAY, 'local', false],
  ['lab/Qwen/Qwen3-32B', [0.006, 0.3, 1.2], DAY, 'local', false],
  ['siliconflow/deepseek-ai/DeepSeek-V4-Flash', [0.028, 0.14, 0.28], 60, 'generic', false],
]

test('each real route gets its price and lifetime', async t => {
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
  ['DEEPSEEK_BASE_URL', 'deepseek-official/deepseek-v4-flash', { env: { DEEPSEEK_BASE_URL: GATEWAY } }],
  ['its config', 'deepseek-official/deepseek-v4-flash', { deepseek: { baseURL: GATEWAY } }],
  ['a pi-ai profile', 'deepseek/deepseek-v4-flash', { providers: { deepseek: { baseURL: GATEWAY } } }],
]) {
  test(`DeepSeek's route loses the maker's prices when ${how} points it at a gateway`, async t => {
    const tariff = await realAdapters(t, options)
    const { price, lifetimeMs, unpriced, source } = tariff(key, OFF_PEAK)
    assert.deepEqual([price.miss, price.hit, lifetimeMs / MINUTE, unpriced], [0.14, 0.028, 60, 'unknown'])
    assert.doesNotMatch(source, /gateway\.example|key-123/)
    const own = { hit: 1, miss: 2, output: 3 }
    const configured = tariff(key, OFF_PEAK, { 'deepseek-v4-flash': own })
    assert.deepEqual([configured.price, configured.unpriced], [own, undefined])
  })
}

test("Claude's long cache lives an hour, and costs more to write", async t => {
  const tariff = await realAdapters(t, { providers: { anthropic: { cacheRetention: 'long' } } })
  const { price, lifetimeMs } = tariff('anthropic/claude-fable-5')
  assert.deepEqual([price.miss, lifetimeMs / MINUTE], [20, 60])
})

test("off-peak hours halve the maker's price, and no gateway's", async t => {
  const tariff = await realAdapters(t, { providers: { fireworks: {} } })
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
  assert.equal(tariff('fireworks/accounts/fireworks/models/deepseek-v4-flash', OFF_PEAK).price.miss, 0.14)
})

test("where the host's adapters cannot be read, the benchmark's routes keep their prices at any hour", () => {
  const catalog = catalogOf({ get: () => assert.fail('no such service') })
  for (const { price, lifetime, ...route } of Object.values(MODELS)) {
    const tariff = tariffOf(route, { prices: 'auto', catalog }, OFF_PEAK)
    assert.deepEqual([tariff.price, tariff.lifetimeMs / MINUTE, tariff.unpriced], [price, lifetime, undefined])
  }
})

/** Has the scripted model stand behind DeepSeek's route as the host's adapter does when it is set to `baseURL`. */
const behind = baseURL => host => {
  host.ctx.llm.adapters.get('deepseek-official').adapter.config = { options: () => ({ baseURL }) }
}
const alsoServing = provider => host => host.ctx.llm.registerAdapter([provider], new ScriptedAdapter(host.provider))
const statusOf = async chat => (await chat.command('/context-diet')).text
const netOf = async chat => {
  const [, said, amount] = /net (saving|extra cost): \$([\d.]+)/.exec(await statusOf(chat))
  return said === 'saving' ? Number(amount) : -Number(amount)
}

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
    nets.push(await netOf(await reopen(t, chat)))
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
    assert.match(text, new RegExp(`1 fold .* keep [\\d.]+k tokens out[^]*No cost is shown, .*${kind}`))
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
