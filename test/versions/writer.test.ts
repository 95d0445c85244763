import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Config } from '../../src/core/config/config.ts'
import { Conversation } from '../../src/host/conversation.ts'
import { dialectOf } from '../../src/host/log/dialect.ts'
import { writeFold, writeStubs } from '../../src/host/log/writer.ts'
import { FORMAT, open } from '../support/host.ts'

/** Beside any system prompt, the surface is two turns of prompt, call, result and answer; the second turn is open. */
const BAD_PLANS = {
  'a cut would part a call from its result': (target, nodes) => fold(target, [nodes.slice(0, 2)]),
  'would part a call': (target, nodes) => fold(target, [nodes.slice(2, 4)]),
  'a run holds an anchored node': (target, nodes) => fold(target, [nodes.slice(0, 5)]),
  'a run is not one stretch of the surface': (target, nodes) => fold(target, [[nodes[0], nodes[3]]]),
  'not one stretch': (target, nodes) => fold(target, [nodes.slice(0, 4), nodes.slice(1, 3)]),
  'not well formed': (target, nodes) => fold(target, [nodes.slice(0, 4)], 'half \ud83d'),
  'the text is empty': (target, nodes) =>
    writeStubs(target, [
      { node: nodes[2], text: 'fine' },
      { node: nodes[6], text: '' },
    ]),
  'no smaller': (target, nodes) => fold(target, [nodes.slice(0, 4)], 'x'.repeat(9000)),
  'not for a tool result': (target, nodes) => writeStubs(target, [{ node: nodes[0], text: 'x' }]),
  'not the one that was planned for': target => fold(target, [target.history.surface.splice(-4)]),
  'no turn is open': (target, nodes) => (target.history.add({ type: 'turn-end' }), fold(target, [nodes.slice(0, 4)])),
  'another compaction': (target, nodes) => (
    target.history.add({ type: 'compaction', live: true }),
    fold(target, [nodes.slice(0, 4)])
  ),
}

const fold = (target, runs, packet = 'packet') => writeFold(target, { runs, packet, record: {} })

for (const [problem, write] of Object.entries(BAD_PLANS)) {
  test(`the writer appends nothing, and says: ${problem}`, async t => {
    const { host, chat } = await open(t, { plugin: false })
    await chat.work(2)
    const { session } = chat
    const conversation = new Conversation(session.header, Config.parse({}), {})
    for (const event of chat.events.slice(0, -1)) conversation.read(event)
    const { history } = conversation
    const nodes = history.surface.filter(node => node.kind !== 'fixed')
    const before = session.seq
    assert.throws(
      () => write({ session, history, dialect: dialectOf(FORMAT), meter: host.ctx.tokenMeter }, nodes),
      new RegExp(problem),
    )
    assert.equal(session.seq, before)
  })
}
