/** Refs as people type or paste them, with what stood beside them on the screen. */
import { formatRef, parseRef } from './refs.ts'
import type { Citation } from './refs.ts'

export interface TypedCitation extends Citation {
  /** How many characters from the offset are meant. */
  readonly length: number | undefined
}

const TURNS = /^(?:turns?\s*(\d+)(?:\s*[-–~]\s*(\d+))?|第\s*(\d+)(?:\s*[-–~至到]\s*(\d+))?\s*轮)/
const BARE_TURNS = /^\d+(?:[-–.]\d+)?(?=$|[\s[])/
/** What follows the ref in a search hit: its turn and its speaker, and maybe its text. */
const REST_OF_HIT = /(?<=\])\s+(?:turn \d+,|第 \d+ 轮,)[^]*$/
const NEXT_PAGE = /\s*\[more:\s*offset\s*(\d+)\]$/
const LENGTH = /\s+length\s*[:=]?\s*(\d+)$/

function asRef(_match: string, ...groups: (string | undefined)[]): string {
  const [first, last] = groups.slice(0, 4).filter(Boolean)
  return `digest:${first}-${last ?? first}`
}

/** The citation that all of `input` is, if it is one. `turn 2` counts, and "turn 2 was wrong" does not. */
export function readCitation(input: string): TypedCitation | undefined {
  const text = input.normalize('NFKC').toLowerCase().trim()
  const nextPage = NEXT_PAGE.exec(text)?.[1]
  const located = text.replace(NEXT_PAGE, '').replace(REST_OF_HIT, '')
  const length = LENGTH.exec(located)?.[1]
  const citation = parseRef(located.replace(LENGTH, '').replace(TURNS, asRef))
  if (!citation) return undefined
  const offset = nextPage === undefined ? citation.offset : Number(nextPage)
  return { ...citation, offset, length: length === undefined ? undefined : Number(length) }
}

/** Like `readCitation`, where nothing but a ref can be meant. A bare number is then a turn. */
export function readRef(input: string): TypedCitation | undefined {
  return readCitation(input.normalize('NFKC').trim().replace(BARE_TURNS, 'digest:$&'))
}

/** The ref alone, as `expand` takes it. */
export function refOf({ ref, tag }: Citation): string {
  return tag ? `${formatRef(ref)}@${tag}` : formatRef(ref)
}
