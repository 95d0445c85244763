/** Refs as people type or paste them, with what stood beside them on the screen. */
import { formatRef, parseRef } from './refs.ts'
import type { Citation } from './refs.ts'

export interface TypedCitation extends Citation {
  /** How many characters from the offset are meant. */
  readonly length: number | undefined
}

/** `2`, `turn 2`, `turns 2 to 4` or `第 2 轮`. */
const TURNS = /^(?:turns?\s*[:#]?|第|#)?\s*(\d+(?:\.\d+)?)(?:\s*(?:[-–~至到]|to)\s*(\d+))?(?:\s*轮)?(?=$|[\s[])/

/** Who said it, as hits name them for people and for the model. Any other words there are the person's own. */
const SPEAKERS = [
  /you|user|a? ?(?:goal|coordinator|digest)|(?:the )?assistant(?:'s thinking|, thinking|, in a call)?/,
  /a tool (?:call|result)|added context|(?:result of|error from|context from) \S+/,
  /你|目标|协调者|摘要|助手(?:的思考)?|工具(?:调用|结果)|附加的上下文/,
].map(pattern => pattern.source)
const AFTER_SPEAKER = /(?: \(\S+\))?(?:, in the conversation .*|,来自对话.*)?(?:\s+\|[^]*)?$/.source
/** What follows the ref in a search hit: its turn, its speaker, and maybe its text. */
const REST_OF_HIT = new RegExp(String.raw`(?<=\])\s+(?:turn \d+, |第 \d+ 轮,)(?:${SPEAKERS.join('|')})${AFTER_SPEAKER}`)

const NEXT_PAGE = /\s*\[more:\s*offset\s*(\d+)\]$/
const LENGTH = /\s+length\s*[:=]?\s*(\d+)$/

/** Quotes around it, a full stop after it, and the commas in its numbers. */
const DECORATION = /^["'`“‘「]|["'`”’」.。]+$|(?<=\d),(?=\d{3})/g

const NAMES_A_PLACE = /dshcs|turn|轮/
const REF_WORDS = /dshcs\S*|\b(?:ref|offset|length|more|turns?|to)\b|[第轮至到\d\s\p{P}\p{S}]/gu

function undecorated(input: string): string {
  return input.normalize('NFKC').toLowerCase().trim().replace(DECORATION, '')
}

function asRef(_match: string, first: string, last: string | undefined): string {
  return last === undefined ? `digest:${first}` : `digest:${first}-${last}`
}

/** The citation that all of `input` is, if it is one. `2` and `turn 2` count, and "turn 2 was wrong" does not. */
export function readRef(input: string): TypedCitation | undefined {
  // What may follow the ref is taken off from the end, and the rest must be the ref. A hit's text goes first, as it
  // can end in anything.
  let rest = undecorated(input).replace(REST_OF_HIT, '')
  const takeNumber = (ending: RegExp): number | undefined => {
    const digits = ending.exec(rest)?.[1]
    rest = rest.replace(ending, '')
    return digits === undefined ? undefined : Number(digits)
  }
  const length = takeNumber(LENGTH)
  const nextPage = takeNumber(NEXT_PAGE)
  const citation = parseRef(rest.replace(REST_OF_HIT, '').replace(TURNS, asRef))
  return citation && { ...citation, offset: nextPage ?? citation.offset, length }
}

/** Like `readRef`, where the input may be a note instead. "result: 42" is then one. */
export function readPinned(input: string): TypedCitation | undefined {
  const text = undecorated(input)
  return text.includes('dshcs') || TURNS.test(text) ? readRef(input) : undefined
}

/** Whether `input` has no word but those of refs. If it is no ref, it is then a mistyped one and no note. */
export function looksLikeRef(input: string): boolean {
  const text = undecorated(input)
  return NAMES_A_PLACE.test(text) && text.replace(REF_WORDS, '') === ''
}

/** The ref alone, as `expand` takes it. */
export function refOf({ ref, tag }: Citation): string {
  return tag ? `${formatRef(ref)}@${tag}` : formatRef(ref)
}
