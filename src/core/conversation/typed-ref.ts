/** Refs as people type or paste them, with what stood beside them on the screen. */
import { formatRef, parseRef } from './refs.ts'
import type { Citation } from './refs.ts'

export interface TypedCitation extends Citation {
  /** How many characters from the offset are meant. */
  readonly length: number | undefined
}

const TURNS = /^(?:turns?\s*[:#]?|第|#)?\s*(\d+(?:\.\d+)?)(?:\s*[-–~至到]\s*(\d+))?(?:\s*轮)?(?=$|[\s[])/
const QUOTES = /^["'`“‘「]|["'`”’」]$/g
/** What follows the ref in a search hit: its turn and its speaker, and maybe its text. */
const REST_OF_HIT = /(?<=\])\s+(?:turn \d+,|第 \d+ 轮,)[^]*$/
const NEXT_PAGE = /\s*\[more:\s*offset\s*(\d+)\]$/
const LENGTH = /\s+length\s*[:=]?\s*(\d+)$/

function asRef(_match: string, first: string, last: string | undefined): string {
  return last === undefined ? `digest:${first}` : `digest:${first}-${last}`
}

const plain = (input: string): string => input.normalize('NFKC').toLowerCase().trim().replace(QUOTES, '')

/** The citation that all of `input` is, if it is one. `2` and `turn 2` count, and "turn 2 was wrong" does not. */
export function readRef(input: string): TypedCitation | undefined {
  const text = plain(input)
  const nextPage = NEXT_PAGE.exec(text)?.[1]
  const located = text.replace(NEXT_PAGE, '').replace(REST_OF_HIT, '')
  const length = LENGTH.exec(located)?.[1]
  const citation = parseRef(located.replace(LENGTH, '').replace(TURNS, asRef))
  if (!citation) return undefined
  const offset = nextPage === undefined ? citation.offset : Number(nextPage)
  return { ...citation, offset, length: length === undefined ? undefined : Number(length) }
}

/** Like `readRef`, where the input may be a note instead. "result: 42" is then one. */
export function readPinned(input: string): TypedCitation | undefined {
  const text = plain(input)
  return text.includes('dshcs') || TURNS.test(text) ? readRef(input) : undefined
}

/** The ref alone, as `expand` takes it. */
export function refOf({ ref, tag }: Citation): string {
  return tag ? `${formatRef(ref)}@${tag}` : formatRef(ref)
}
