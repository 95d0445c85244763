import { randomUUID } from 'node:crypto'
import type { Carried } from '../../core/log/carried.ts'
import type { History } from '../../core/log/history.ts'
import type { Node } from '../../core/log/node.ts'
import { textOfCarried } from '../../core/packet/carried-text.ts'
import { anchoredNodes } from '../../core/policy/fold/anchors.ts'
import { type Fold, MARKER } from '../../core/policy/fold/build.ts'
import type { Replacement } from '../../core/policy/replacements.ts'
import type { Stub } from '../../core/policy/stub/choose.ts'
import { sum } from '../../core/text/lists.ts'
import {
  CARRIED_SECTION,
  type Entry,
  type HostMessage,
  RECORD_SECTION,
  type Session,
  type Source,
  type TokenMeter,
} from '../dsh.ts'
import { appendAll, type Dialect, eventsFrom } from './dialect.ts'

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
 * @param forced - whether the nodes must go though they are anchored, or their replacement is no smaller.
 */
function commit({ session, dialect, meter, history }: Target, writes: readonly Write[], forced: boolean): void {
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
      nodes.every(node => node.kind !== 'fixed' && (forced || !anchored.has(node))),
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
  check(
    forced || sum(writes, write => write.text.length) < sum(taken, node => node.chars),
    'the replacement is no smaller',
  )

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

function asMessage(nodes: readonly Node[], text: string, source: Source): Write {
  return { nodes, text, type: 'user/message', data: userMessage(text, source) }
}

/** Gives a function that makes the write of a stub for any of `nodes`. */
function stubWriter({ session, dialect }: Target, nodes: readonly Node[]): (node: Node, text: string) => Write {
  const first = Math.min(...nodes.map(node => node.handle))
  const events = eventsFrom(session, first)
  return (node, text) => {
    const event = events[node.handle - first]
    const result = event?.type === 'tool/result' ? session.deriveEventMessage(event) : null
    check(result !== null, 'a stub is not for a tool result')
    const data = { ...event!.data, message: dialect.withText(result, text) }
    return { nodes: [node], text, type: 'tool/result', data }
  }
}

/** The packet goes in first, so that a crash part-way leaves history twice and never not at all. */
export function writeFold(target: Target, { runs, packet, record }: Fold, forced: boolean = false): void {
  const { source } = target.dialect
  const sections = [{ name: RECORD_SECTION, text: JSON.stringify(record) }]
  const markers = runs.slice(0, -1).map(run => asMessage(run, MARKER, source))
  commit(target, [asMessage(runs.at(-1)!, packet, { ...source, form: 'snapshot', sections }), ...markers], forced)
}

export function writeStubs(target: Target, stubs: readonly Stub[]): void {
  const nodes = stubs.map(stub => stub.node)
  check(!nodes.some(node => node.rewritten), 'a stub is not for an original tool result')
  const asStub = stubWriter(target, nodes)
  commit(
    target,
    stubs.map(({ node, text }) => asStub(node, text)),
    false,
  )
}

export function writeReplacements(target: Target, replacements: readonly Replacement[]): void {
  if (replacements.length === 0) return
  const asStub = stubWriter(
    target,
    replacements.map(({ nodes }) => nodes[0]!),
  )
  const writes = replacements.map(({ nodes, text }) => {
    return nodes[0]!.kind === 'result' ? asStub(nodes[0]!, text) : asMessage(nodes, text, target.dialect.source)
  })
  commit(target, writes, true)
}

/** Adds a note to a step whose messages are in the log already. */
export function appendNote({ session, history }: Target, note: HostMessage): void {
  check(history.turnOpen && !history.locked, 'no step is open')
  session.append('user/message', note, { surfaceOp: 'append' })
}

export function carryingMessage({ source }: Dialect, carried: Carried): HostMessage {
  const sections = [{ name: CARRIED_SECTION, text: JSON.stringify(carried) }]
  return userMessage(textOfCarried(carried), { ...source, form: 'snapshot', sections })
}
