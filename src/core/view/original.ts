import { describeCall } from '../log/actions.ts'
import { nodesNamed, unknownRef } from '../log/lookup.ts'
import { asWritten } from '../log/transcript.ts'
import { readRef, refOf, type TypedCitation } from '../log/typed-ref.ts'
import { expand, type Originals } from '../search/expand.ts'
import { PASSAGE_CHARS } from '../search/passages.ts'
import { type Opening, openingsIn } from './opening.ts'

/** One page of an original, for a person. */
export interface OriginalView {
  /** What `from` and `to` count in. */
  readonly ref: string
  readonly source: Opening
  /** The call that a result answers. */
  readonly call: string | null
  /** Whether the user has hidden all of it from the model. */
  readonly hidden: boolean
  readonly text: string
  readonly from: number
  readonly to: number
  readonly length: number
  /** The passage that the citation points to, as a search hit does. */
  readonly cited: readonly [from: number, to: number]
  /** Where the page before this one starts. */
  readonly previous: number
}

/** A person reads on past the end of a part, and can pin only by a turn's ref. So a part is a place in its turn. */
function inItsTurn({ log, spans }: Originals, citation: TypedCitation): TypedCitation {
  const { ref, offset = 0 } = citation
  const span = ref.kind === 'part' && spans.find(each => each.ref === ref.text)
  if (!span) return citation
  const { start } = log[span.from]!
  return { ...citation, ref: { kind: 'turns', first: span.turn, last: span.turn }, offset: start + offset }
}

/** The share of a page that comes before the cited place, where that is shown with what leads up to it. */
const LEAD_SHARE = 1 / 2
/** The page before overlaps this one by about this share, since a page is a little shorter than its limit. */
const OVERLAP_SHARE = 1 / 20

function originOf(originals: Originals, { ref }: TypedCitation): Pick<OriginalView, 'source' | 'call' | 'hidden'> {
  if (ref.kind === 'turns') {
    const own = nodesNamed(originals, ref).filter(node => node.scopes.length === 0)
    return { source: openingsIn(originals.log)(ref.first), call: null, hidden: own.every(node => node.original) }
  }
  const node = nodesNamed(originals, ref)[0]!
  const { turn, call } = asWritten(node)
  return {
    source: openingsIn(originals.log)(turn),
    call: call ? describeCall(call) : null,
    hidden: node.original !== undefined,
  }
}

/**
 * @param around - whether the page starts before the cited place, and not at it.
 * @throws a `Refusal` if `typed` names nothing.
 */
export function originalView(originals: Originals, typed: string, pageChars: number, around: boolean): OriginalView {
  const given = readRef(typed)
  if (!given) throw unknownRef(originals, typed)
  const citation = inItsTurn(originals, given)
  const { offset: start = 0, length: citedChars = PASSAGE_CHARS } = citation
  const ref = refOf(citation)
  const offset = around ? Math.max(0, start - Math.floor(LEAD_SHARE * pageChars)) : start
  const { text, from, to, length } = expand(originals, { ref, offset }, pageChars)
  const previous = Math.max(0, from - Math.floor((1 - OVERLAP_SHARE) * pageChars))
  return { ref, ...originOf(originals, citation), text, from, to, length, cited: [start, start + citedChars], previous }
}
