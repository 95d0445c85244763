import type { History } from '../log/history.ts'
import { tokensOf } from '../log/message.ts'
import type { Usage } from '../log/message.ts'
import type { Node } from '../log/node.ts'
import { partRef, turnRef } from '../log/refs.ts'
import { sum } from '../text/lists.ts'
import type { Notes } from './notes.ts'
import { NO_SIDE_USAGE, RECORD_VERSION } from './stored.ts'
import type { Manifest, PacketRecord, SideUsage, SpanPlace, Stored } from './stored.ts'

/** A settled turn, some small ones in a row, or a closed run of steps in one: `History.log` from `from` up to `to`. */
export interface Span {
  readonly ref: string
  readonly turn: number
  readonly lastTurn: number
  readonly from: number
  readonly to: number
  /** A model's digest. A span that has one is authoritative. */
  notes: Notes | undefined
  /** Its digest from before the user hid some of its text, which that may quote. */
  withheld?: Notes | undefined
  /** Whether a packet's record holds the span as it now stands. */
  recorded: boolean
  /** Whether any record holds its digest, which a resume then finds in the log, with no sidecar. */
  isLogged?: boolean
}

/** Whether an item is a line of its span's digest. A rule or a kept answer is only a message that the digest names. */
export function isDigestLine({ kind, span }: { readonly kind: string; readonly span?: Span }): boolean {
  return span !== undefined && kind !== 'rule' && kind !== 'answer'
}

/** A longer turn is digested in parts of about this size, so that one short digest never stands for too much. */
const PART_TOKENS = 40_000
/** A digest of each turn under this size would cost more than the turn did, so such turns share one. */
const SMALL_TURN_TOKENS = 1000
const SHARED_SPAN_TOKENS = 8000

/** About how many spans `nodes` make. */
export function spansExpected(nodes: readonly Node[]): number {
  const sizes = [...Map.groupBy(nodes, node => node.turn).values()].map(tokensOf)
  const spansIn = (tokens: number): number => {
    return tokens < SMALL_TURN_TOKENS ? tokens / SHARED_SPAN_TOKENS : 1 + Math.floor(tokens / PART_TOKENS)
  }
  return Math.ceil(sum(sizes, spansIn))
}

/** The spans of one conversation. They follow each other without a gap, and never change once closed. */
export class Ledger {
  readonly spans: Span[] = []
  /** By its key, the number in each item's id. None is ever given twice. */
  readonly ids = new Map<string, number>()
  readonly manifests = new WeakMap<Node, Manifest>()
  usage: SideUsage = NO_SIDE_USAGE
  checkpoint: PacketRecord['checkpoint'] = { spans: 0, through: null }
  private readonly recordedIds = new Set<string>()
  private readonly usedIds = new Set<number>()
  private lastId = 0
  private readonly history: History

  constructor(history: History) {
    this.history = history
  }

  /** The position in the log of the first message that is in no span. */
  get end(): number {
    return this.spans.at(-1)?.to ?? 0
  }

  spanOf(node: Node): Span | undefined {
    if (node.index < 0 || node.index >= this.end) return undefined
    let low = 0
    for (let high = this.spans.length - 1; low < high;) {
      const middle = (low + high) >> 1
      if (this.spans[middle]!.to <= node.index) low = middle + 1
      else high = middle
    }
    return this.spans[low]
  }

  /** Whether a digest has searched the message for rules. */
  isJudged(node: Node): boolean {
    return Boolean(this.spanOf(node)?.notes?.judged)
  }

  nodesOf(span: Span): Node[] {
    return this.history.log.slice(span.from, span.to)
  }

  authorise(span: Span, notes: Notes): void {
    Object.assign(span, { notes, recorded: false, isLogged: false })
  }

  giveIds(items: readonly { readonly key: string }[]): void {
    for (const { key } of items) this.takeId(key, this.lastId + 1)
  }

  /** What an item's line starts with. */
  labelOf(key: string): string {
    return `[n${this.ids.get(key)}]`
  }

  /** What the latest batch says that the next steps need word for word, its last entry's first. */
  get needs(): string[] {
    const batch = this.spans.findLast(span => span.notes)?.notes!.batch
    return this.spans.toReversed().flatMap(({ notes }) => (notes && notes.batch === batch ? notes.needs : []))
  }

  /** Withholds or gives back the digests of the spans of `nodes`, which have just been hidden or unhidden. */
  hidingChanged(nodes: readonly Node[]): void {
    for (const span of new Set(nodes.flatMap(node => this.spanOf(node) ?? []))) {
      const notes = span.notes ?? span.withheld
      const isWithheld = this.holdsHidden(span)
      Object.assign(span, isWithheld ? { notes: undefined, withheld: notes } : { notes, withheld: undefined })
      span.recorded = false
    }
  }

  /** Counts one side request, which has cost `dollars`. */
  account(used: Usage, dollars: number, failed: boolean): void {
    const { calls, failures, hit, miss, output, cost, wasted } = this.usage
    this.usage = {
      calls: calls + 1,
      failures: failures + Number(failed),
      hit: hit + used.hit,
      miss: miss + used.miss,
      output: output + used.output,
      cost: cost + dollars,
      wasted: wasted + (failed ? dollars : 0),
    }
  }

  /** The spans that still have raw history on the surface and no model digest. */
  pending(): Span[] {
    const spans = new Set(this.history.surface.map(node => this.spanOf(node)))
    return [...spans].filter((span): span is Span => span !== undefined && !span.notes)
  }

  /** Settled turns that are in no span yet. They become spans when a digest or a fold first needs them. */
  get waiting(): number {
    const { log, turn, turnOpen } = this.history
    return new Set(
      log
        .slice(this.end)
        .map(node => node.turn)
        .filter(each => each !== turn || !turnOpen),
    ).size
  }

  /**
   * Puts the log up to `limit` into spans. Call it between steps only.
   * @param settling - whether the open turn is about to end.
   */
  close(settling: boolean, limit: number = this.history.log.length): void {
    const { log, turn: current, turnOpen } = this.history
    const turnAt = (from: number): { stop: number; tokens: number; whole: boolean; small: boolean } => {
      const { turn } = log[from]!
      let stop = from
      while (stop < limit && log[stop]!.turn === turn) stop++
      const tokens = tokensOf(log.slice(from, stop))
      const whole = (turn !== current || !turnOpen || settling) && log[stop]?.turn !== turn
      return { stop, tokens, whole, small: whole && log[from - 1]?.turn !== turn && tokens < SMALL_TURN_TOKENS }
    }
    const endOfSmallTurns = (): number => {
      let end = this.end
      for (let tokens = 0; end < limit && tokens < SHARED_SPAN_TOKENS;) {
        const next = turnAt(end)
        if (!next.small) break
        end = next.stop
        tokens += next.tokens
      }
      return end
    }
    while (this.end < limit) {
      const { stop, tokens, whole, small } = turnAt(this.end)
      if (small) {
        this.push(endOfSmallTurns(), true)
        continue
      }
      const share = tokens / Math.max(1, Math.round(tokens / PART_TOKENS))
      let filled = 0
      for (let at = this.end; at < stop; at++) {
        if (filled >= share && log[at]!.kind === 'assistant') {
          this.push(at, false)
          filled = 0
        }
        filled += log[at]!.tokens
      }
      this.push(stop, whole)
    }
  }

  /** All that no packet's record holds yet, in its stored form. */
  unrecorded(): Stored {
    const spans = this.spans.filter(span => !span.recorded).map(span => this.stored(span))
    const ids = Object.fromEntries([...this.ids].filter(([key]) => !this.recordedIds.has(key)))
    return { version: RECORD_VERSION, spans, ids, usage: this.usage }
  }

  /**
   * Takes the digests that `other`, a fork's parent or sibling, has of the history that both hold.
   * @returns whether any was new.
   */
  shareFrom(other: Ledger): boolean {
    const { log } = this.history
    const isWanted = ({ notes, from, to }: Span): boolean => {
      const isShared = log[to - 1]?.id === other.history.log[to - 1]!.id
      return notes !== undefined && isShared && !this.spanOf(log[from]!)?.notes
    }
    const spans = other.spans.filter(isWanted).map(span => other.stored(span))
    return (
      this.restore({ spans, ids: Object.fromEntries(other.ids), usage: NO_SIDE_USAGE }, false, (_, notes) => ({
        ...notes,
      })) > 0
    )
  }

  /**
   * Takes in stored spans, passing over any that do not match this log.
   * @returns how many model digests were new.
   */
  restore<Given>(
    stored: Pick<Stored, 'ids' | 'usage'> & {
      readonly spans: readonly (SpanPlace & { readonly notes?: Given | undefined })[]
    },
    recorded: boolean,
    read: (span: Span, notes: Given) => Notes,
  ): number {
    // A row may be older than the latest packet.
    if (stored.usage.calls > this.usage.calls) this.usage = stored.usage
    for (const [key, id] of Object.entries(stored.ids)) {
      this.takeId(key, id)
      if (recorded) this.recordedIds.add(key)
    }
    let restored = 0
    for (const entry of stored.spans) {
      const span = this.adopt(entry)
      if (!span) continue
      // Only the log tells whether a digest was written after its span's text was hidden.
      if (entry.notes && !span.notes && (recorded || !this.holdsHidden(span))) {
        this.authorise(span, read(span, entry.notes))
        restored++
      }
      if (recorded && Boolean(entry.notes) === Boolean(span.notes)) span.recorded = true
      if (recorded && entry.notes) span.isLogged = true
    }
    return restored
  }

  private takeId(key: string, id: number): void {
    if (this.ids.has(key) || this.usedIds.has(id)) return
    this.ids.set(key, id)
    this.usedIds.add(id)
    this.lastId = Math.max(this.lastId, id)
  }

  private holdsHidden(span: Span): boolean {
    return this.nodesOf(span).some(node => node.original)
  }

  private stored({ ref, from, to, notes }: Span): Stored['spans'][number] {
    const { log } = this.history
    return { ref, first: log[from]!.id, last: log[to - 1]!.id, ...(notes && { notes }) }
  }

  private adopt({ ref, first, last }: SpanPlace): Span | undefined {
    const { log } = this.history
    const find = (id: string, from: number): number => {
      let at = from
      while (at < log.length && log[at]!.id !== id) at++
      return at
    }
    const from = find(first, this.end)
    if (from === log.length) {
      return this.spans.findLast(span => log[span.from]!.id === first && log[span.to - 1]!.id === last)
    }
    const to = find(last, from) + 1
    if (to > log.length) return undefined
    const whole = ref === turnRef(log[from]!.turn, log[to - 1]!.turn)
    if (!whole && log[to - 1]!.turn !== log[from]!.turn) return undefined
    this.close(false, from)
    return this.push(to, whole)
  }

  private push(to: number, whole: boolean): Span {
    const from = this.end
    const { turn } = this.history.log[from]!
    const lastTurn = this.history.log[to - 1]!.turn
    let part = 1
    while (this.spans.at(-part)?.lastTurn === turn) part++
    const ref = whole && part === 1 ? turnRef(turn, lastTurn) : partRef(turn, part)
    const span: Span = { ref, turn, lastTurn, from, to, notes: undefined, recorded: false }
    this.spans.push(span)
    return span
  }
}
