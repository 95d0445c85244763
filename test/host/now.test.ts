import assert from 'node:assert/strict'
import { test } from 'node:test'
import { assertSound } from '../support/audit.ts'
import { emit, open, reopen, settle } from '../support/host.ts'
import { fillerDigester, Refusal } from '../support/provider.ts'
import { prose } from '../support/text.ts'

const now = chat => chat.command('/context-steady now')

test('now folds the next request, far below activation and on a warm cache, and only that one', async t => {
  const { chat, provider } = await open(t)
  await chat.work(10)
  const before = provider.last.tokens
  assert.match((await now(chat)).text, /^The next request will be smaller/)
  await chat.say('Go on.')
  assert.ok(provider.last.tokens < 0.6 * before, `${provider.last.tokens} of ${before}`)
  await chat.work(10)
  assert.deepEqual([chat.packets.length, provider.side.length], [1, 1])
  await assertSound(chat)
})

test('with too little to fold it stubs, once, and is not replayed after a restart', async t => {
  const { chat } = await open(t, { config: { keepTurns: 2 } })
  await chat.work(3)
  assert.match((await now(chat)).text, /about [\d.]+k tokens smaller: stubs replace 2 old tool results/)
  await chat.work(3)
  assert.deepEqual([chat.stubs.length, chat.packets.length], [2, 0])
  await now(chat)
  const resumed = await reopen(t, chat)
  await resumed.work(1)
  assert.deepEqual([resumed.stubs.length, resumed.packets.length], [2, 0])
})

for (const [when, options, turns, why, expected = 'success'] of [
  ['the conversation is empty', {}, 0, /too little to fold/],
  ['all is recent', {}, 2, /too little to fold[^]*No tool result is ready for a stub/],
  [
    'folds and stubs are off',
    { config: { mode: 'off', packet: { enabled: false } } },
    15,
    /packet.enabled[^]*mode is off/,
  ],
  ['the plugin is off', { config: { enabled: false } }, 15, /"Shrink long conversations" is off/, 'error'],
  [
    'digests fail',
    { digester: () => Promise.reject(new Refusal(400, 'No quota')) },
    9,
    /not succeeded[^]*No quota/,
    'error',
  ],
]) {
  test(`when ${when}, now says why nothing can go, in a reply of ${expected}, and nothing does`, async t => {
    const { chat } = await open(t, options)
    await chat.work(turns)
    const { kind, text } = await now(chat)
    assert.deepEqual([kind, why.test(text)], [expected, true], text)
    await chat.say('Go on.')
    assert.deepEqual(chat.replacements, [])
  })
}

test('in the middle of a turn no step waits, and the fold lands at the first step after its digests', async t => {
  const { promise: released, resolve: release } = Promise.withResolvers()
  const { chat } = await open(t, { digester: request => released.then(() => fillerDigester(request)) })
  await chat.work(8)
  const step = emit({ chars: 200 })
  let reply, packetsWhileWaiting
  await chat.say('Go on.', [
    async () => ((reply = await now(chat)), step),
    step,
    async () => {
      packetsWhileWaiting = chat.packets.length
      release()
      await settle()
      return step
    },
  ])
  assert.match(reply.text, /^Older history needs digests first/)
  assert.deepEqual([packetsWhileWaiting, chat.packets.length], [0, 1])
})

test("asked in a turn's last step, it gets digests as the turn ends, and the next request is folded", async t => {
  const { chat } = await open(t)
  await chat.work(8)
  await chat.say('Go on.', [() => now(chat).then(() => ({ text: 'Done.' }))])
  await settle()
  await chat.say('Next.')
  assert.equal(chat.packets.length, 1)
})

test('it promises no fold whose gain the pins would take up, and off calls it off', async t => {
  const { chat, provider } = await open(t)
  await chat.work(6, 6000)
  for (let pin = 0; pin < 8; pin++) await chat.command(`/context-steady pin ${prose(1900, pin)}`)
  assert.match((await now(chat)).text, /nothing to shrink/)
  assert.equal(provider.side.length, 0)
  await chat.work(8)
  assert.match((await now(chat)).text, /^The next request will be smaller/)
  await chat.command('/context-steady off')
  await chat.say('Go on.')
  await chat.command('/context-steady on')
  await chat.say('Go on.')
  assert.equal(chat.packets.length, 0)
})
