import { stripVTControlCharacters } from 'node:util'
import type { Node } from '../log/node.ts'
import type { Item } from '../notes/items.ts'
import { endOfStretch } from '../text/stretches.ts'

/** A stretch of one of a message's texts, or a line of a digest. */
export interface Passage {
  /** For a digest, the last message of its span. */
  readonly node: Node
  readonly kind: 'text' | 'reasoning' | 'call' | 'digest'
  /** The whole text, and the place in it. */
  readonly text: string
  readonly from: number
  readonly to: number
  /** For a line of a digest, its item as it was when it was indexed. */
  readonly item?: Item
}

/** About a paragraph, or a dozen lines of code. */
export const PASSAGE_CHARS = 700
/** The places to end a passage, best first. */
const BREAKS = ['\n\n', '\n', '\\n', '。', '. ', ' ']

const SPEAKER_IN_MENTION = /(?:"\},)?\{"role":"(\w+)","text":"/g
const FRAME_OF_MENTION = /\[?\{"sessionId":".*?"conversation":\[|(?<!\\)"\}\]\}[\],]/g

export function endOfPassage(text: string, from: number): number {
  return endOfStretch(text, from, PASSAGE_CHARS, BREAKS)
}

export function isTalk({ kind, node }: Passage): boolean {
  return kind === 'text' && (node.kind === 'words' || node.kind === 'assistant')
}

/** Without colour codes, or the escapes of the JSON of a call or a mention. Either would stick to the next word. */
export function readable({ node, kind, text, from, to }: Passage): string {
  const own = text.slice(from, to)
  const isMention = kind === 'text' && node.mentions.length > 0 && !node.carried
  if (kind !== 'call' && !isMention) return own.includes('\x1b') ? stripVTControlCharacters(own) : own
  const json = isMention
    ? own.replace(FRAME_OF_MENTION, '').replace(SPEAKER_IN_MENTION, '\n$1: ').replaceAll('\\u003c', '<')
    : own
  return json.replace(/\\(?:([nrt])|(["\\]))/g, (_, space?: string, char?: string) => (space ? '\n' : char!))
}

/** A shorter remark between calls only announces them: "Now let me look at the tests." */
const MIN_REMARK_CHARS = 200

export function isFiller({ calls, text }: Node): boolean {
  return calls.length > 0 && text.length < MIN_REMARK_CHARS && !/\d/.test(text)
}
