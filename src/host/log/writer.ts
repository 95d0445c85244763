import { randomUUID } from 'node:crypto'
import type { History, Node } from '../../core/conversation/history.ts'
import { sum } from '../../core/conversation/message.ts'
import { anchoredNodes } from '../../core/fold/anchors.ts'
import { MARKER } from '../../core/fold/build.ts'
import type { Fold } from '../../core/fold/build.ts'
import type { Stub } from '../../core/stub/choose.ts'
import { RECORD_SECTION } from '../dsh.ts'
import type { Entry, HostMessage, Session, Source, TokenMeter } from '../dsh.ts'
import { appendAll, eventsFrom } from './dialect.ts'
import type { Dialect } from './dialect.ts'

export interface Target {
  readonly session: Session
  readonly dialect: Dialect
  readonly meter: TokenMeter
  readonly history: History
}

interface Write {
  readonly nodes: readonly Node[]
  readonly text: string
  readonly type: 'user/message' | 'tool/result'
  readonly data: object
}

function check(holds: boolean, problem: string): asserts holds {
  if (!holds) throw new Error(`writer: nothing was written, because ${problem}`)
}

/** Whether taking `nodes` out would part a call from its result. */
function partsPair(surface: readonly Node[], nodes: readonly Node[], start: number): boolean {
  const answersEarlier = (from: number): boolean =>
    surface.slice(from).find(node => node.kind === 'result' || node.kind === 'assistant')?.kind === 'result'
  return answersEarlier(start) || answersEarlier(start + nodes.length)
}

/**
 * The only code that appends to a log. The host accepts much that breaks a conversation later, so every write
 * is checked before the first is made. Nothing is awaited, so each shadow price stands directly before its replace.
 */
function commit({ session, dialect, meter, history }: Target, writes: readonly Write[]): void {
  const { surface } = history
  const live = session.surface.nodes
  check(history.turnOpen, 'no turn is open')
  check(!history.locked, 'another compaction is under way')
  check(
    live.length === surface.length && surface.every((node, at) => node.handle === live[at]),
    'the surface is not the one that was planned for',
  )
  const prices = new Map(meter.measure(session).nodes.map(node => [node.seq, node.heuristicTokens ?? node.tokens]))
  const anchored = anchoredNodes(history)
  const taken = new Set<Node>()
  for (const { nodes, text, type } of writes) {
    const start = surface.indexOf(nodes[0]!)
    check(
      start >= 0 && nodes.every((node, at) => surface[start + at] === node && !taken.has(node)),
      'a run is not one stretch of the surface',
    )
    check(
      nodes.every(node => !anchored.has(node)),
      'a run holds an anchored node',
    )
    check(
      nodes.every(node => Number.isSafeInteger(prices.get(node.handle))),
      "the host's meter has no price for a node",
    )
    check(text !== '' && text.isWellFormed(), 'the text is empty or not well formed')
    check(type === 'tool/result' || !partsPair(surface, nodes, start), 'a cut would part a call from its result')
    for (const node of nodes) taken.add(node)
  }
  check(sum(writes, write => write.text.length) < sum(taken, node => node.chars), 'the replacement is no smaller')

  const entries = writes.flatMap(({ nodes, type, data }): Entry[] => {
    const seqs = nodes.map(node => node.handle)
    const range = { start: seqs[0]!, end: seqs.at(-1)! }
    const price = { shadowedRange: range, shadowedSeqs: seqs, shadowedTokenCount: sum(seqs, seq => prices.get(seq)!) }
    return [
      ['compaction/prune', price],
      [type, data, { surfaceOp: dialect.replaceOp(range.start, range.end), sourceEventSeqs: seqs }],
    ]
  })
  appendAll(session, entries)
}

export function userMessage(text: string, source: Source): HostMessage {
  return { id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source }
}

export function noteMessage({ source }: Dialect, text: string, summary: string): HostMessage {
  return userMessage(text, { ...source, form: 'notice', summary })
}

/** The packet goes in first, so that a crash part-way leaves history twice and never not at all. */
export function writeFold(target: Target, { runs, packet, record }: Fold): void {
  const { source } = target.dialect
  const write = (nodes: readonly Node[], text: string, from: Source): Write => ({
    nodes,
    text,
    type: 'user/message',
    data: userMessage(text, from),
  })
  commit(target, [
    write(runs.at(-1)!, packet, {
      ...source,
      form: 'snapshot',
      sections: [{ name: RECORD_SECTION, text: JSON.stringify(record) }],
    }),
    ...runs.slice(0, -1).map(run => write(run, MARKER, source)),
  ])
}

export function writeStubs(target: Target, stubs: readonly Stub[]): void {
  const { session, dialect } = target
  const first = Math.min(...stubs.map(stub => stub.node.handle))
  const events = eventsFrom(session, first)
  commit(
    target,
    stubs.map(({ node, text }) => {
      const event = events[node.handle - first]
      const result =
        event?.type === 'tool/result' && event.surfaceOp === 'append' ? session.deriveEventMessage(event) : null
      check(result !== null, 'a stub is not for an original tool result')
      return {
        nodes: [node],
        text,
        type: 'tool/result',
        data: { ...event!.data, message: dialect.withText(result, text) },
      }
    }),
  )
}
