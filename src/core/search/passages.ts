import { stripVTControlCharacters } from 'node:util'
import type { Node } from '../log/history.ts'
import type { Span } from '../notes/ledger.ts'
import { boundary } from '../text/text.ts'

/** A stretch of one of a message's texts, or of a digest. */
export interface Passage {
  /** For a digest, the last message of its span. */
  readonly node: Node
  readonly kind: 'text' | 'reasoning' | 'call' | 'digest'
  /** The whole text, and the place in it. */
  readonly text: string
  readonly from: number
  readonly to: number
  readonly span?: Span
}

/** About a paragraph, or a dozen lines of code. */
export const PASSAGE_CHARS = 700
/** The places to end a passage, best first. */
const BREAKS = ['\n\n', '\n', '\\n', '。', '. ', ' ']

export function endOfPassage(text: string, from: number): number {
  if (text.length - from <= PASSAGE_CHARS) return text.length
  const middle = from + PASSAGE_CHARS / 2
  const secondHalf = text.slice(middle, from + PASSAGE_CHARS)
  const mark = BREAKS.find(each => secondHalf.includes(each))
  return mark ? middle + secondHalf.lastIndexOf(mark) + mark.length : boundary(text, from + PASSAGE_CHARS)
}

export function isTalk({ kind, node }: Passage): boolean {
  return kind === 'text' && (node.kind === 'words' || node.kind === 'assistant')
}

/** Without colour codes, or the escapes of a call's JSON. Either would stick to the next word. */
export function readable({ kind, text, from, to }: Passage): string {
  const own = text.slice(from, to)
  if (kind !== 'call') return own.includes('\x1b') ? stripVTControlCharacters(own) : own
  return own.replace(/\\(?:([nrt])|(["\\]))/g, (_, space?: string, char?: string) => (space ? '\n' : char!))
}
