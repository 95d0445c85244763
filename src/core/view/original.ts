import type { History } from '../conversation/history.ts'
import { sum } from '../conversation/message.ts'
import { readRef, refOf } from '../conversation/typed-ref.ts'
import type { TypedCitation } from '../conversation/typed-ref.ts'
import type { Ledger } from '../digest/ledger.ts'
import { expand, unknownRef } from '../recall/expand.ts'
import { render } from '../recall/transcript.ts'

/** One page of an original, for a person. */
export interface OriginalView {
  /** What `from` and `to` count in. */
  readonly ref: string
  readonly text: string
  readonly from: number
  readonly to: number
  readonly length: number
}

/** A person reads on past the end of a part, and can pin only by a turn's ref. So a part is a place in its turn. */
function inItsTurn({ log }: History, ledger: Ledger, citation: TypedCitation): TypedCitation {
  const { ref, offset = 0 } = citation
  const span = ref.kind === 'part' && ledger.spans.find(each => each.ref === ref.text)
  if (!span) return citation
  const before = log.slice(0, span.from).filter(node => node.turn === span.turn)
  const start = sum(before.flatMap(render), segment => segment.length)
  return { ...citation, ref: { kind: 'turns', first: span.turn, last: span.turn }, offset: start + offset }
}

/** @throws a `Refusal` if `typed` names nothing. */
export function originalView(history: History, ledger: Ledger, typed: string, pageChars: number): OriginalView {
  const given = readRef(typed)
  if (!given) throw unknownRef(history.log, typed)
  const citation = inItsTurn(history, ledger, given)
  const ref = refOf(citation)
  const { text, from, to, length } = expand(history, ledger, { ref, offset: citation.offset }, pageChars)
  return { ref, text, from, to, length }
}
