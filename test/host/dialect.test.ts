import assert from 'node:assert/strict'
import { test } from 'node:test'
import { dialectOf } from '../../src/host/log/dialect.ts'
import { emit, open, SMALL, userMessage } from '../support/host.ts'
import { Session } from '../support/newer/session.ts'
import { ADMITS, OWNER, ROUTES, serving } from '../support/serving.ts'

const GUEST = { principal: { kind: 'guest' } }
const ADMITS_ONCE = { admit: () => assert.fail('admit was called again') }

for (const [host, connection, status, peer] of [
  ['requestRejection admits', { requestRejection: () => undefined }, 200],
  ['requestRejection wants a login', { requestRejection: () => 401, trustedHosts: [] }, 401],
  ['admit admits the owner', ADMITS, 200],
  ['admit admits, and peers have no principal yet', { admit: () => ({ peer: {} }) }, 200],
  ['admit admits someone who is not the owner', { admit: () => ({ peer: GUEST }) }, 403],
  ['the server hands over the owner', ADMITS_ONCE, 200, OWNER],
  ['the server hands over someone who is not the owner', ADMITS, 403, GUEST],
  ['the server hands over a peer that we cannot read', ADMITS, 403, {}],
  ['admit refuses', { admit: () => ({ rejection: 503 }), requestRejection: () => undefined }, 503],
  ['admit answers in a way that we do not know', { admit: () => ({}) }, 403],
  ['the connection service has no guard that we know', {}, 403],
  ['there is no connection service', null, 403],
]) {
  test(`every route answers ${status} where ${host}`, async t => {
    const { get } = await serving(t, { connection, peer, format: 4 })
    for (const route of ROUTES) assert.equal((await get(route)).status, status, route)
  })
}

for (const format of [3, 4]) {
  test(`on format ${format} the endpoint reads a closed conversation, and gives the projection's footer`, async t => {
    const { host, chat, get } = await serving(t, { format, config: SMALL })
    await chat.fold()
    const { footer } = host.ctx.sessionProjections.snapshot(chat.session).values.contextSteady.text.en
    await chat.close()
    assert.match(footer, /saved/)
    assert.equal((await (await get()).json()).footer, footer)
  })

  test(`the double of format ${format} refuses what the host refuses`, async t => {
    const { chat } = await open(t, { format, plugin: false })
    await chat.work(1)
    const [system, prompt, , result] = chat.session.surface.nodes
    const dialect = dialectOf(format)
    const over = (start, end = start) => ({ surfaceOp: dialect.replaceOp(start, end), sourceEventSeqs: [start] })
    const message = source => userMessage('x', source ?? dialect.source)
    const { data } = chat.events[result]
    const flat = [{ type: 'text', text: 'x' }]
    const wrapped = [{ type: 'tool-result', toolCallId: data.message.source.callId, content: flat }]
    const otherContent = format === 3 ? flat : wrapped
    const fresh = () => new Session(chat.session.header, chat.events)
    fresh().append('user/message', message(), over(prompt))
    for (const [type, given, intent, why] of [
      [
        'user/message',
        message(),
        { ...over(prompt), surfaceOp: dialectOf(0).replaceOp(prompt, prompt) },
        /exactly op, startSeq/,
      ],
      ['user/message', message(dialectOf(7 - format).source), over(prompt), /source kind/],
      ['user/message', { ...message(), id: '' }, over(prompt), /needs an id/],
      ['user/message', { ...message(), extra: undefined }, over(prompt), /lossless/],
      ['user/message', message(), over(system), /system head/],
      ['user/message', message(), over(prompt, result), /cites all/],
      ['tool/result', { ...data, message: dialect.withText(data.message, 'x') }, over(result), /inside a turn/],
      ['tool/result', { ...data, message: { ...data.message, content: otherContent } }, over(result), /a result is/],
      [
        'compaction/prune',
        { shadowedRange: { start: prompt, end: result }, shadowedSeqs: [prompt, result], shadowedTokenCount: 1 },
        undefined,
        /exactly its stretch/,
      ],
      ['steady/fold', {}, undefined, /is unknown/],
      ...(format === 3
        ? [['user/message', message({ ...dialect.source, extra: 1 }), over(prompt), /may not hold/]]
        : []),
    ]) {
      assert.throws(() => fresh().append(type, given, intent), why)
    }
  })
}

test('on format 4, where native compaction starts early on a mid-size window, we fold before it would', async t => {
  const { chat, provider } = await open(t, { format: 4, window: 128_000 })
  await chat.say(
    'Read.',
    Array.from({ length: 20 }, (_, seed) => emit({ chars: 30_000, seed })),
  )
  assert.ok(chat.packets.length > 0 && provider.main.every(request => request.tokens < 128_000 - 65_536))
})

test('on an unknown format nothing is written, and status and the footer say so', async t => {
  const { chat, provider, get } = await serving(t, {
    format: 5,
    config: { ...SMALL, mode: 'always', keepTurns: 1, digest: { everyTurns: 1 } },
  })
  await chat.work(12)
  assert.deepEqual([chat.replacements, provider.side, chat.failures], [[], [], []])
  assert.match((await chat.status()).foldingPreventedBy, /log format 5 is unknown/)
  assert.match((await (await get()).json()).footer, /⚠ unknown log format$/)
})
