import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setImmediate as tick } from 'node:timers/promises'
import { assertSound, shownSaving } from '../support/audit.ts'
import { emit, open, SMALL } from '../support/host.ts'
import { extendsRequest, fillerDigester, occurrences, packetOf, Refusal, timedDigester } from '../support/provider.ts'
import { session } from '../support/session.ts'
import { prose } from '../support/text.ts'

const CEILING = 180_000
const peak = provider => Math.max(...provider.main.map(request => request.tokens))
const rewrites = ({ main }) => main.filter((request, at) => at > 0 && !extendsRequest(request, main[at - 1])).length

const nativeBills = new Map()

async function nativeBill(t, turns = 30) {
  if (!nativeBills.has(turns)) nativeBills.set(turns, (await session(t, { plugin: false, turns })).bill)
  return nativeBills.get(turns)
}

for (const side of [{ seconds: 75 }, { seconds: 180, thinking: 12_000 }]) {
  test(`with digests of ${JSON.stringify(side)}, folds land, no step waits, and it costs less`, async t => {
    const { chat, provider, heldSeconds, bill } = await session(t, { digester: timedDigester(side) })
    const native = await nativeBill(t)
    assert.ok(chat.packets.length > 0 && peak(provider) <= CEILING && bill < native, `${bill} against ${native}`)
    assert.deepEqual([heldSeconds, rewrites(provider)], [0, chat.packets.length])
    assert.ok(Math.abs((await shownSaving(chat)) - (native - bill)) < 0.02 * native)
  })
}

test('a fold lands at the first step after its digests arrive, in the middle of a turn', async t => {
  const { provider } = await session(t, { turns: 14, digester: timedDigester({ seconds: 12 }) })
  const arrival = provider.side[0].time + 12_000
  const next = provider.main.findIndex(request => request.time >= arrival)
  assert.equal(provider.main.findIndex(packetOf), next)
  assert.equal(provider.main[next].messages.at(-1).role, 'tool')
})

test('the planner learns what a digest costs, and asks a long thinker less often', async t => {
  const asked = async thinking =>
    (await session(t, { turns: 50, digester: timedDigester({ thinking, seconds: 10 }) })).provider.side
  const [brief, long] = [await asked(1000), await asked(12_000)]
  assert.equal(brief[0].tokens, long[0].tokens)
  assert.ok(long[1].tokens > 1.2 * brief[1].tokens, `${long[1].tokens} against ${brief[1].tokens}`)
})

test('a model that thinks in silence for longer than the timeout gets more time at the next try', async t => {
  const digester = request => ({ ...timedDigester({ seconds: 90 })(request), silent: true })
  const { chat, provider } = await session(t, { turns: 20, digester })
  const { usage } = JSON.parse(chat.packets[0].data.source.sections[0].text)
  assert.deepEqual([usage.calls, usage.failures], [2, 1])
  const sent = provider.side[0].tokens + provider.side[1].tokens
  assert.ok(Math.abs(usage.hit + usage.miss - sent) < 0.02 * sent, 'the request that timed out is counted')
})

test('a reply that is cut off gets more room at the next try', async t => {
  const { chat, provider } = await open(t, { config: SMALL })
  provider.digester = request => ({
    ...fillerDigester(request),
    ...(request.maxTokens < 40_000 && { finish: 'max-tokens' }),
  })
  await chat.fold()
  assert.deepEqual([provider.side[0].maxTokens, provider.side[1].maxTokens], [32_000, 65_536])
})

test('a model that refuses so much room is asked for none in particular', async t => {
  const { chat, provider } = await open(t, { config: SMALL })
  provider.digester = request => {
    if (request.maxTokens > 8192) throw new Refusal(400, 'max_tokens must be at most 8192')
    return fillerDigester(request)
  }
  await chat.fold()
  assert.equal(provider.side[0].maxTokens, undefined)
})

test('a digester that always fails wastes at most 5% of the bill, and stubs seldom break the cache', async t => {
  const { chat, provider, bill } = await session(t, { turns: 45, digester: timedDigester({ fails: true }) })
  const native = await nativeBill(t, 45)
  assert.ok(provider.side.length > 1 && provider.bill({ requests: provider.side }) <= 0.05 * bill)
  assert.ok(bill <= 1.05 * native && peak(provider) <= CEILING && rewrites(provider) < 5)
  assert.ok(Math.abs((await shownSaving(chat)) - (native - bill)) < 0.02 * native)
})

test('above the ceiling, where stubs cannot get back under it, they come in passes and not at every step', async t => {
  const { chat, provider } = await open(t, { config: SMALL, digester: timedDigester({ fails: true, seconds: 0 }) })
  const steps = Array.from({ length: 60 }, (_, seed) => ({
    ...emit({ chars: 1600, seed }),
    reasoning: prose(3000, seed),
  }))
  await chat.say('Think.', steps)
  assert.ok(chat.stubs.length > 30 && rewrites(provider) < 15, `${rewrites(provider)} rewrites`)
})

/** A conversation whose next prompt reaches the ceiling, with a digester that answers when it is told to. */
async function atCeiling(t, config) {
  const { promise: released, resolve: release } = Promise.withResolvers()
  const digester = request => released.then(() => fillerDigester(request))
  const opened = await open(t, { config: { ...SMALL, ...config }, digester })
  await opened.chat.work(5)
  const prompt = `Do not lose this. ${prose(26_000)}`
  const turn = opened.chat.say(prompt)
  const logged = () => opened.chat.session.deriveMessages().filter(({ content }) => content[0].text === prompt).length
  for (let ticks = 0; ticks < 10_000 && logged() === 0; ticks++) await tick()
  return { ...opened, prompt, turn, release, logged }
}

test('a message that has to wait at the ceiling goes out with the packet', async t => {
  const { chat, provider, prompt, turn, release, logged } = await atCeiling(t)
  assert.equal(logged(), 1)
  assert.deepEqual([occurrences(provider.last, prompt), chat.replacements.length], [0, 0])
  release()
  await turn
  assert.ok(packetOf(provider.last) && provider.last.tokens <= 15_000)
  assert.deepEqual([occurrences(provider.last, prompt), chat.stubs.length], [1, 0])
  await assertSound(chat)
})

test('a Stop during that wait loses nothing', async t => {
  const { chat, provider, prompt, turn, release } = await atCeiling(t)
  chat.agent.cancel({ kind: 'user' })
  await turn
  release()
  await chat.say('Go on.')
  assert.deepEqual([chat.failures.map(reason => reason.kind), occurrences(provider.last, prompt)], [['aborted'], 1])
  await assertSound(chat)
})

test('when the wait runs out, stubs hold the ceiling and the step goes on', async t => {
  const { chat, provider, prompt, turn } = await atCeiling(t, { digest: { llm: { timeoutMs: 200 } } })
  await turn
  assert.ok(chat.stubs.length > 0 && provider.last.tokens <= 15_000)
  assert.deepEqual([chat.failures, occurrences(provider.last, prompt)], [[], 1])
})

test('a plugin that is unloaded during that wait lets the step go on', async t => {
  const { host, chat, provider, prompt, turn } = await atCeiling(t)
  await host.fiber.dispose()
  await turn
  assert.deepEqual([chat.failures, occurrences(provider.last, prompt)], [[], 1])
})

test('a Stop while the sidecar is still being read loses nothing either', async t => {
  const { host, chat, provider } = await open(t, { plugin: false })
  const { promise: opening, reject } = Promise.withResolvers()
  host.ctx.provide('storageDomain', { open: () => opening })
  await host.load()
  const turn = chat.say('Do not lose this.')
  await tick()
  chat.agent.cancel({ kind: 'user' })
  reject(new Error('no storage'))
  await turn
  await chat.say('Go on.')
  assert.deepEqual([provider.main.length, occurrences(provider.last, 'Do not lose this.')], [1, 1])
})

for (const [slip, spoil] of Object.entries({
  'is unreadable': reply => ({ ...reply, text: 'Sorry.' }),
  'uses up all of its room': (reply, request) => ({ ...reply, finish: 'max-tokens', output: request.maxTokens }),
  'leaves an entry out': reply => ({ ...reply, text: JSON.stringify(JSON.parse(reply.text).slice(1)) }),
})) {
  test(`after one dear reply that ${slip}, folds still land before stubs have to`, async t => {
    const healthy = timedDigester({ thinking: 12_000, seconds: 75 })
    let asked = 0
    const digester = request => (asked++ === 0 ? spoil(healthy(request), request) : healthy(request))
    const { chat } = await session(t, { turns: 36, digester })
    assert.deepEqual([asked > 1, chat.packets.length > 0, chat.stubs.length], [true, true, 0])
  })
}
