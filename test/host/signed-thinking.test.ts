import assert from 'node:assert/strict'
import { test } from 'node:test'
import { bindsThinking } from '../../src/core/log/signed-thinking.ts'
import { ScriptedAdapter } from '../support/adapter.ts'
import { assertNothingLost, assertSound } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { emit, open, reopen, settle, since, SMALL } from '../support/host.ts'
import { extendsRequest, fillerDigester, MODELS, SIGNING } from '../support/provider.ts'
import { listen } from '../support/server.ts'
import { prose } from '../support/text.ts'

const thinking = (reply, seed) => ({ ...reply, reasoning: prose(300, seed) })
const signed = request => request.messages.filter(message => message.signature).length

async function think(chat, turns, steps = 3) {
  for (let turn = 0; turn < turns; turn++) {
    const work = Array.from({ length: steps }, () => emit({ chars: 4000, seed: ++chat.host.seed }))
    await chat.say('Go on.', [...work, { text: 'Done.' }].map(thinking))
  }
}

for (const [model, binds] of [
  ['claude-fable-5-1', true],
  ['anthropic/claude-opus-5.5', true],
  ['us.anthropic.claude-haiku-5-5-20261001-v1:0', true],
  ['claude-sonnet-6', true],
  ['claude-latest', true],
  ['claude-opus-5', false],
  ['claude-opus-4-5-20251101', false],
  ['claude-sonnet-4-20250514', false],
  ['claude-3-7-sonnet', false],
  ['gpt-5.5', false],
  ['deepseek-v4-pro', false],
]) {
  test(`${model} is ${binds ? '' : 'not '}taken to bind its thinking`, () => {
    assert.equal(bindsThinking({ provider: 'gateway', model }), binds)
  })
}

test('with signed thinking a conversation folds, is stubbed, stays bounded and is never refused', async t => {
  const { chat, provider } = await open(t, { route: SIGNING, config: { ...SMALL, keepTurns: 2 } })
  await think(chat, 6)
  await think(chat, 1, 30)
  clock.advance(10)
  await think(chat, 1)
  const resumed = await reopen(t, chat)
  await think(resumed, 4)
  const { main } = provider
  assert.ok(resumed.packets.length >= 3 && resumed.stubs.length > 0 && main.every(request => request.tokens <= 15_000))
  const breaks = main.filter((request, at) => at > 0 && !extendsRequest(request, main[at - 1]))
  assert.ok(breaks.length <= resumed.packets.length + 1, 'leaving thinking out breaks the cache only with a rewrite')
  assert.ok(signed(provider.last) > 0, 'thinking that was written since is sent')
  await assertSound(resumed)
})

test('a conversation that this error has struck goes on once the plugin is there', async t => {
  // This model gets a new tool in the request's head.
  const route = { ...SIGNING, model: 'claude-opus-5-5' }
  const { host, chat, provider } = await open(t, { route, signs: () => true, plugin: false })
  await think(chat, 2)
  host.tool('late', () => ({ blocks: [] }))
  await think(chat, 1)
  assert.match(chat.failures[0].error.message, /bound to a different conversation/)
  await host.load()
  await think(chat, 2)
  assert.deepEqual([chat.failures.length, provider.refusals.length], [1, 1])
})

for (const enabled of [false, true]) {
  test(`with enabled ${enabled}, a tool that is added in the history costs no thinking`, since('0.2.1'), async t => {
    const { host, chat, provider } = await open(t, { route: SIGNING, config: { enabled } })
    await think(chat, 2)
    const before = provider.last
    host.tool('late', () => ({ blocks: [] }))
    await think(chat, 1)
    assert.ok(extendsRequest(provider.last, before))
    assert.deepEqual([signed(provider.last), chat.replacements, provider.refusals], [11, [], []])
  })
}

test('a stub pass moves such a tool into the head, and no request is refused for that', since('0.2.1'), async t => {
  const { host, chat, provider } = await open(t, { route: SIGNING, config: { keepTurns: 1 } })
  await chat.say('Think first.', [thinking({ text: 'Done.' })])
  host.tool('late', () => ({ blocks: [] }))
  await think(chat, 1)
  clock.advance(10)
  await think(chat, 1)
  assert.deepEqual([chat.stubs.length, provider.refusals], [3, []])
})

test('a model that binds its thinking under a name that we do not know is refused once, and no turn fails', async t => {
  const route = { ...MODELS.anthropic, provider: 'deepseek-official', model: 'house-model' }
  const { chat, provider } = await open(t, { route, signs: () => true, config: SMALL })
  await think(chat, 12)
  assert.ok(chat.packets.length >= 2)
  assert.deepEqual([chat.failures, provider.refusals.length], [[], 1])
  await assertNothingLost(chat)
})

test('thinking is left alone where the provider does not bind it', async t => {
  const { chat, provider } = await open(t, { config: SMALL })
  await think(chat, 8)
  const calling = provider.last.messages.filter(message => message.tool_calls)
  assert.ok(chat.packets.length > 0 && calling.every(message => message.reasoning_content))
})

for (const [model, refusals] of [
  [SIGNING.model, 0],
  ['house-model', 1],
]) {
  test(`through DSH's own pi-ai adapter, ${model} folds, and is refused ${refusals} times`, async t => {
    const id = 'session-signed'
    const route = { provider: 'gateway', model }
    const { host, chat, provider } = await open(t, { id, route, signs: () => true, config: SMALL })
    const server = await listen(provider, id)
    t.after(server.close)
    process.env.SCRIPTED_KEY = 'scripted'
    const models = [{ id: model, contextWindow: 200_000, maxTokens: 64_000 }]
    const gateway = { api: 'anthropic-messages', baseURL: server.url, apiKeyEnv: 'SCRIPTED_KEY', models }
    await host.mount('llm-pi-ai', { providers: { gateway } })
    await think(chat, 10)
    assert.deepEqual([chat.failures, provider.refusals.length], [[], refusals])
    assert.ok(chat.packets.length >= 2 && provider.main.some(request => signed(request) > 3))
  })
}

test('a new tool makes thinking stale on a Claude that takes tools only in the head of a request', async t => {
  const { resolveModel } = ScriptedAdapter.prototype
  t.mock.method(ScriptedAdapter.prototype, 'resolveModel', async function (...route) {
    const { toolUpdate: _toolUpdate, ...model } = await resolveModel.apply(this, route)
    return model
  })
  const { host, chat, provider } = await open(t, { route: SIGNING })
  await chat.say('Think.', [{ reasoning: 'Hmm.', text: 'Done.' }])
  host.tool('late', () => ({ blocks: [] }))
  await chat.say('Go on.')
  assert.deepEqual([chat.failures, provider.refusals], [[], []])
})

test('a batch of several requests ends when the model changes, and sends no stale thinking', async t => {
  const firstReply = Promise.withResolvers()
  const config = { activationThresholdTokens: 0, digest: { everyTurns: 3, llm: { maxTokens: 400 } } }
  const digester = async request => (await firstReply.promise, fillerDigester(request))
  const { chat, provider } = await open(t, { route: SIGNING, config, digester })
  await think(chat, 3)
  await settle()
  chat.selection.current = { provider: MODELS.flash.provider, model: MODELS.flash.model }
  await chat.say('Go on.')
  firstReply.resolve()
  await settle()
  assert.equal(provider.side.filter(request => request.model === SIGNING.model).length, 1)
})
