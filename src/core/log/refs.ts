import { hash } from 'node:crypto'

export type Ref =
  | { readonly kind: 'turns'; readonly first: number; readonly last: number }
  | { readonly kind: 'part' | 'result'; readonly text: string }

export interface Citation {
  readonly ref: Ref
  readonly offset: number | undefined
  /** Names a mentioned conversation. */
  readonly tag: string | undefined
}

const MAX_REF_CHARS = 200
const TAG_DIGITS = 8

export function shortHash(text: string): string {
  return hash('sha256', text).slice(0, 12)
}

export function turnRef(first: number, last: number = first): string {
  return `dshcs:digest:${first}${last === first ? '' : `-${last}`}`
}

export function partRef(turn: number, part: number): string {
  return `${turnRef(turn)}.${part}`
}

export function resultRef(messageId: string): string {
  return `dshcs:result:${shortHash(messageId)}`
}

export function cite(ref: string, offset?: number): string {
  return offset === undefined ? `[ref: ${ref}]` : `[ref: ${ref} offset: ${offset}]`
}

/** What the refs of a conversation end in, where another one uses them. */
export function conversationTag(sessionId: string): string {
  return shortHash(sessionId).slice(0, TAG_DIGITS)
}

/** `text` with each of its citations marked as belonging to the conversation with this tag, if there is one. */
export function inConversation(text: string, tag: string | undefined): string {
  return tag ? text.replace(/(?<=\[ref: dshcs:(?:digest|result):[\da-f.-]+)(?=[ \]])/g, `@${tag}`) : text
}

export function formatRef(ref: Ref): string {
  return ref.kind === 'turns' ? turnRef(ref.first, ref.last) : ref.text
}

const OPENING = /^[\s[(<"'`]*(?:ref\s*[:=]?[\s"'`]*)?(?:dshcs\s*:\s*)?/
const REF = /(digest|result)\s*:\s*([\da-f]+)(?:([.–-])(\d+))?(?:\s*@([\da-f]+))?/
const OFFSET = /(?:[\s,"'`]+offset\s*[:=]?\s*(\d+))?/
const CLOSING = /[\s\])>"'`.,;]*$/
const COPIED = new RegExp([OPENING, REF, OFFSET, CLOSING].map(part => part.source).join(''))

/** Reads a ref as a model or a person would copy it: any case, spaces, quotes, `[ref: … offset: N]`. */
export function parseRef(input: string): Citation | undefined {
  const match = input.length <= MAX_REF_CHARS && COPIED.exec(input.normalize('NFKC').toLowerCase())
  if (!match) return undefined
  const [, kind, name = '', joint, second, tag, at] = match
  const offset = at === undefined ? undefined : Number(at)
  if (kind === 'result') return joint ? undefined : { ref: { kind, text: `dshcs:result:${name}` }, offset, tag }
  if (!/^\d{1,9}$/.test(name) || (second?.length ?? 0) > 9) return undefined
  const first = Number(name)
  if (joint === '.') return { ref: { kind: 'part', text: partRef(first, Number(second)) }, offset, tag }
  return { ref: { kind: 'turns', first, last: Number(second ?? first) }, offset, tag }
}
