import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setImmediate as tick } from 'node:timers/promises'
import { emit, open, settle, SMALL } from '../support/host.ts'
import { fillerDigester, timedDigester, wantedRefs } from '../support/provider.ts'
import { session } from '../support/session.ts'
import { prose } from '../support/text.ts'

const LOCAL = { scripted: ['ollama'], route: { provider: 'ollama', model: 'qwen' }, oneSlot: 'queueing' }
const slow = seconds => timedDigester({ seconds })

test('a step that is refused beside our side request goes again, and folds still come', async t => {
  const { chat, provider } = await session(t, { turns: 28, oneSlot: 'refusing', digester: slow(25) })
  assert.ok(chat.packets.length > 0)
  assert.ok(provider.busyRefusals <= 1, `${provider.busyRefusals} refusals`)
})

test('on a local server, digests use the pauses and no step waits behind one', async t => {
  const { chat, provider, heldSeconds } = await session(t, {
    ...LOCAL,
    turns: 20,
    pauseSeconds: 300,
    digester: slow(120),
  })
  assert.ok(chat.packets.length > 0)
  assert.deepEqual([provider.queuedMs, heldSeconds], [0, 0])
})

test('where the pauses are too short, digests end as the user speaks, cost little, and the ceiling asks', async t => {
  const { chat, provider, bill } = await session(t, { ...LOCAL, turns: 28, pauseSeconds: 10, digester: slow(40) })
  assert.ok(chat.packets.length > 0 && provider.main.every(request => request.tokens <= 180_000))
  assert.equal(provider.queuedMs, 0)
  assert.ok(provider.bill({ requests: provider.side }) < 0.1 * bill)
})

/** A digester that answers only when it is released, and the signals of the requests that it has got. */
function gated() {
  const { promise, resolve: release } = Promise.withResolvers()
  const signals = []
  const digester = request => (signals.push(request.signal), promise.then(() => fillerDigester(request)))
  return { digester, signals, release }
}

test('`off` ends a batch, with all of its requests', async t => {
  const { digester, signals, release } = gated()
  const llm = { provider: 'anthropic', model: 'claude-sonnet', maxTranscriptChars: 6000 }
  const { chat } = await open(t, { config: { activationThresholdTokens: 0, digest: { everyTurns: 3, llm } }, digester })
  await chat.work(3)
  await settle()
  await chat.command('/context-steady off')
  release()
  await settle()
  assert.deepEqual(
    signals.map(signal => signal.aborted),
    [true],
  )
  assert.equal((await chat.status()).lastDigestError, null)
})

test('`off` ends a wait at the ceiling', async t => {
  const { digester, signals } = gated()
  const { chat, provider } = await open(t, { config: SMALL, digester })
  await chat.work(5)
  const turn = chat.say(`Read this. ${prose(26_000)}`)
  await settle()
  await settle()
  const sent = provider.main.length
  await chat.command('/context-steady off')
  await turn
  assert.deepEqual([signals.map(signal => signal.aborted), provider.main.length - sent], [[true], 1])
  assert.deepEqual([chat.failures, chat.replacements], [[], []])
})

test('only a few side requests are open at once', async t => {
  const { digester, signals } = gated()
  const { host } = await open(t, { config: { activationThresholdTokens: 0, digest: { everyTurns: 1 } }, digester })
  for (let chats = 0; chats < 8; chats++) await (await host.chat()).work(1)
  await settle()
  assert.equal(signals.length, 3)
})

test('short-lived forks pay for no digest and no fold of what they inherit', async t => {
  const { host, chat, provider } = await open(t, { digester: () => new Promise(() => {}) })
  await chat.work(45)
  provider.digester = fillerDigester
  for (let forks = 0; forks < 4; forks++) {
    const fork = await host.fork(chat)
    await fork.say(
      'Check it.',
      [1, 2, 3].map(seed => emit({ chars: 500, seed: 900 + seed })),
    )
    assert.equal(fork.packets.length, 0)
  }
  assert.equal(provider.side.length, 0)
})

test('forks that reach the ceiling together have their shared history digested once', async t => {
  const { digester, release } = gated()
  const { host, chat, provider } = await open(t, { config: SMALL, digester })
  await chat.work(4)
  const forks = await Promise.all([1, 2, 3].map(() => host.fork(chat)))
  const turns = forks.map((fork, at) => fork.say('Go.', [emit({ chars: 30_000, seed: 50 + at })]))
  for (let ticks = 0; ticks < 500; ticks++) await tick()
  release()
  await Promise.all(turns)
  assert.deepEqual(
    forks.map(fork => fork.packets.length > 0),
    [true, true, true],
  )
  assert.equal(provider.side.flatMap(wantedRefs).filter(ref => ref === 'dshcs:digest:1').length, 1)
})

test("a fork has its parent's digests, also once the parent is closed", async t => {
  const config = { activationThresholdTokens: 0, digest: { everyTurns: 2 } }
  const { host, chat } = await open(t, { config, storage: true })
  await chat.work(2)
  await settle()
  assert.equal((await (await host.fork(chat)).status()).authoritativeDigests, 2)
  const events = [...chat.events]
  const restarted = await host.restart()
  t.after(() => restarted.stop())
  assert.equal((await (await restarted.fork({ id: chat.id, events })).status()).authoritativeDigests, 2)
})
