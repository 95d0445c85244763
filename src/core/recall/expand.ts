import type { History } from '../conversation/history.ts'
import { sum } from '../conversation/message.ts'
import { parseRef, resultRef, turnRef } from '../conversation/refs.ts'
import type { Ref } from '../conversation/refs.ts'
import type { Ledger } from '../digest/ledger.ts'
import { boundary } from '../text/text.ts'
import { render } from './transcript.ts'

export interface ExpandRequest {
  readonly ref: string
  readonly maxChars?: number | undefined
  readonly offset?: number | undefined
}

/** Room for the closing `[more: offset N]`. */
const TRAILER_CHARS = 30

function segmentsOf(history: History, ledger: Ledger, ref: Ref): string[] {
  if (ref.kind === 'turns') {
    return history.log.filter(node => node.turn >= ref.first && node.turn <= ref.last).flatMap(render)
  }
  if (ref.kind === 'part') {
    return ledger.spans
      .filter(span => span.ref === ref.text)
      .flatMap(span => ledger.nodesOf(span))
      .flatMap(render)
  }
  const node =
    history.log.findLast(({ kind, id }) => kind === 'result' && resultRef(id) === ref.text) ??
    history.summaries.find(({ id }) => resultRef(id) === ref.text)
  return node ? [node.text] : []
}

function slice(segments: readonly string[], from: number, to: number): string {
  let text = ''
  let start = 0
  for (const segment of segments) {
    if (start < to) text += segment.slice(Math.max(0, from - start), to - start)
    start += segment.length
  }
  return text
}

function validRefs({ log }: History): string {
  if (log.length === 0) return 'This conversation has no messages yet.'
  const turns = `${turnRef(log[0]!.turn)} to ${turnRef(log.at(-1)!.turn)}`
  return `Valid refs are ${turns}, ranges of them, and the part and result refs that a packet, stub or search gives.`
}

/**
 * One page of the original text behind a ref. The pages, less their closing `[more: offset N]`, add up to all of it.
 * @param cap - the most characters in a page, trailer included.
 * @throws if the ref is unknown or the offset is past the end, saying what is valid.
 */
export function expand(history: History, ledger: Ledger, request: ExpandRequest, cap: number): string {
  const parsed = parseRef(request.ref)
  const segments = parsed ? segmentsOf(history, ledger, parsed.ref) : []
  if (segments.length === 0) {
    throw new Error(
      `expand: unknown ref ${JSON.stringify(request.ref.slice(0, 80).toWellFormed())}. ${validRefs(history)}`,
    )
  }
  const length = sum(segments, segment => segment.length)
  const offset = request.offset ?? parsed?.offset ?? 0
  if (offset > 0 && offset >= length) {
    throw new Error(`expand: offset ${offset} is past the end. Valid offsets are 0 to ${Math.max(0, length - 1)}.`)
  }

  const whole = (at: number): number => (at > 0 ? at - 1 + boundary(slice(segments, at - 1, at + 1), 1) : 0)
  const from = whole(offset)
  const size = Math.max(2, Math.min(request.maxChars ?? cap, cap))
  if (from + size >= length) return slice(segments, from, length).toWellFormed()
  const to = whole(from + Math.min(size, cap - TRAILER_CHARS))
  return `${slice(segments, from, to).toWellFormed()}\n[more: offset ${to}]`
}
