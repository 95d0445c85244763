import { stripVTControlCharacters } from 'node:util'
import { findCredentials } from './credentials/find.ts'
import { hide } from './credentials/finding.ts'

/** The tags that give a packet and a digest transcript their structure. */
const LAYER_TAGS = 'context_packet|user_words|open_items|recent_digests|working_set|digest_span'
const OWN_TAGS = String.raw`${LAYER_TAGS}|(?:user|goal|coordinator)\s{1,8}turn`
/** Those that code has too, as in `Promise<User>` or `<Goal />`, count only in lower case and not as a type. */
const COMMON_TAGS = 'user|goal|coordinator|checkpoint|recall'
const IMITATIONS = [
  new RegExp(String.raw`<(?=\s{0,8}/?\s{0,8}(?:${OWN_TAGS})\b)|(?<=dshcs|\[ref|\[more):|\[(?=context-steady)`, 'gi'),
  /(?<![\w)\]])\[(?=n\d+\])/gi,
  new RegExp(String.raw`(?:<(?=/)|(?<!\w)<)(?=/?(?:${COMMON_TAGS})\s{0,8}>)`, 'g'),
]
const LOOKALIKE: Readonly<Record<string, string>> = { '<': '‹', ':': '꞉', '[': '⟦' }

/** Whether `text` could be taken for one of our tags, refs or items. */
export function imitates(text: string): boolean {
  return IMITATIONS.some(pattern => text.search(pattern) >= 0)
}

/** `text` with a lookalike for the one character that makes each imitation work. */
export function defang(text: string): string {
  return IMITATIONS.reduce((safe, pattern) => safe.replace(pattern, char => LOOKALIKE[char]!), text)
}

/** `at`, or the position before it if `at` would split a surrogate pair. */
export function boundary(text: string, at: number): number {
  return at > 0 && (text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at
}

export function head(text: string, chars: number): string {
  return text.length <= chars ? text : `${text.slice(0, boundary(text, chars - 1))}…`
}

/** The start of `text` as one line. It is for a person: what a model reads goes through `inline`. */
export function preview(text: string, chars: number): string {
  const flat = stripVTControlCharacters(text.slice(0, chars * 4))
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
  return head(flat, chars).toWellFormed()
}

/** Untrusted text as one short line that can pose as nothing. */
export function inline(text: string, chars: number): string {
  return defang(preview(text, chars))
}

export function quote(text: string, chars: number): string {
  return JSON.stringify(inline(text, chars))
}

const QUESTION_CHARS = 1000

/** The attribute by which a tag of the user's words gives the question that they answer, if there is one. */
export function answering(asked: string | undefined): string {
  return asked ? ` answering=${quote(asked, QUESTION_CHARS)}` : ''
}

/** `text` unchanged, inside a fence that it cannot close. */
export function fence(text: string): string {
  let longest = 2
  for (const [run] of text.matchAll(/`{3,}/g)) longest = Math.max(longest, run.length)
  const bar = '`'.repeat(longest + 1)
  return `${bar}\n${text}\n${bar}`
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`
}

/** One line that is safe to store. A provider's error may repeat the key that it refused. */
export function describeError(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error)
  return inline(hide(message, findCredentials(message)), 400)
}

/** The value that `text` holds as JSON, or undefined. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** A pattern that matches where one of `patterns` does, in any letter case. */
export function anyOf(...patterns: readonly RegExp[]): RegExp {
  return new RegExp(patterns.map(pattern => pattern.source).join('|'), 'i')
}

/** Only the person's own text may hold our tags, and then inside a fence. */
export function verbatim(text: string): string {
  return imitates(text) ? fence(text) : text
}
