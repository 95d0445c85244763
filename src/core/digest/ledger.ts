import type { Price } from '../config.ts'
import type { History, Node } from '../conversation/history.ts'
import type { Usage } from '../conversation/message.ts'
import { tokensOf } from '../conversation/message.ts'
import { partRef, turnRef } from '../conversation/refs.ts'
import { costOf } from '../cost/prices.ts'
import { digestOf } from './digest.ts'
import type { Digest, Notes } from './digest.ts'
import { checked } from './quotes.ts'
import { NO_SIDE_USAGE } from './stored.ts'
import type { PacketRecord, SideUsage, StoredSpan } from './stored.ts'

/** A settled turn, or a closed run of steps in one: `History.log` from `from` up to `to`. */
export interface Span {
  readonly ref: string
  readonly turn: number
  readonly from: number
  readonly to: number
  /** A model's digest. A span that has one is authoritative. */
  notes: Notes | undefined
  digest: Digest | undefined
  /** Whether a packet's record holds the span as it now stands. */
  recorded: boolean
}

/** A longer turn is digested in parts of about this size, so that one short digest never stands for too much. */
export const PART_TOKENS = 40_000

/** The spans of one conversation. They follow each other without a gap, and never change once closed. */
export class Ledger {
  readonly spans: Span[] = []
  usage: SideUsage = NO_SIDE_USAGE
  checkpoint: PacketRecord['checkpoint'] = { spans: 0, through: null }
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

  nodesOf(span: Span): Node[] {
    return this.history.log.slice(span.from, span.to)
  }

  digest(span: Span): Digest {
    return (span.digest ??= digestOf(this.nodesOf(span), span.notes))
  }

  /** @param inLog - whether a packet's record holds the notes already. Scanning those would slow every resume. */
  authorise(span: Span, given: Notes, inLog: boolean = false): void {
    const notes = inLog ? given : this.history.credentials.redactAll(checked(given, this.nodesOf(span)))
    Object.assign(span, { notes, digest: undefined, recorded: false })
  }

  /** Counts one side request. */
  account(usage: Usage | undefined, failed: boolean, price: Price): void {
    const { calls, failures, hit, miss, output, cost, wasted } = this.usage
    const used = usage ?? { hit: 0, miss: 0, output: 0 }
    this.usage = {
      calls: calls + 1,
      failures: failures + Number(failed),
      hit: hit + used.hit,
      miss: miss + used.miss,
      output: output + used.output,
      cost: cost + costOf(used, price),
      wasted: wasted + (failed ? costOf(used, price) : 0),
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
    while (this.end < limit) {
      const { turn } = log[this.end]!
      let stop = this.end
      while (stop < limit && log[stop]!.turn === turn) stop++
      const whole = (turn !== current || !turnOpen || settling) && log[stop]?.turn !== turn
      const tokens = tokensOf(log.slice(this.end, stop))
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

  /** The spans that no packet's record holds yet, in their stored form. */
  unrecorded(): StoredSpan[] {
    const { log } = this.history
    return this.spans
      .filter(span => !span.recorded)
      .map(({ ref, from, to, notes }) => ({
        ref,
        first: log[from]!.id,
        last: log[to - 1]!.id,
        ...(notes && { notes }),
      }))
  }

  /**
   * Takes in stored spans, passing over any that do not match this log.
   * @returns how many model digests were new.
   */
  restore(stored: { readonly spans: readonly StoredSpan[]; readonly usage: SideUsage }, recorded: boolean): number {
    if (stored.usage.calls > this.usage.calls) this.usage = stored.usage
    let restored = 0
    for (const entry of stored.spans) {
      const span = this.adopt(entry)
      if (!span) continue
      if (entry.notes && !span.notes) {
        this.authorise(span, entry.notes, recorded)
        restored++
      }
      if (recorded && Boolean(entry.notes) === Boolean(span.notes)) span.recorded = true
    }
    return restored
  }

  private adopt({ ref, first, last }: StoredSpan): Span | undefined {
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
    if (log[to - 1]?.turn !== log[from]!.turn) return undefined
    this.close(false, from)
    return this.push(to, ref === turnRef(log[from]!.turn))
  }

  private push(to: number, whole: boolean): Span {
    const from = this.end
    const { turn } = this.history.log[from]!
    let part = 1
    while (this.spans.at(-part)?.turn === turn) part++
    const ref = whole && part === 1 ? turnRef(turn) : partRef(turn, part)
    const span: Span = { ref, turn, from, to, notes: undefined, digest: undefined, recorded: false }
    this.spans.push(span)
    return span
  }
}
