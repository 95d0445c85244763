/** What a conversation that we have folded gives to another one that mentions it. */
import type { History } from '../log/history.ts'
import type { Node } from '../log/node.ts'
import { sum } from '../text/lists.ts'
import { boundary } from '../text/text.ts'

/** The source of a checkpoint that native compaction left. */
const NATIVE = 'compact'
const ATTACHMENT_NAME = /^\[(?:image|file)\b.*\]$/

export interface MentionLine {
  readonly role: 'user' | 'assistant'
  readonly text: string
}

interface Talk extends MentionLine {
  readonly node: Node
  /** Bytes clipped from its middle. */
  readonly clipped: number
}

export interface Room {
  readonly bytes: number
  /** What one line takes of them, as the host writes it. */
  sizeOf(line: MentionLine): number
}

export interface Mention {
  readonly lines: readonly MentionLine[]
  /** Whether a native checkpoint is among them. */
  readonly compacted: boolean
  readonly omittedMessages: number
  readonly omittedBytes: number
}

const bytesOf = (text: string): number => Buffer.byteLength(text)

/** Whether one who reads the surface would miss what we have folded, or get what the user has hidden. */
export function isFolded({ surface, hidden }: History): boolean {
  return hidden.inView.size > 0 || surface.some(node => node.kind === 'packet' || node.kind === 'marker')
}

/** The host passes on text alone, so the names that we give to attachments would take room that it leaves to talk. */
function plainText({ text, rich }: Node): string {
  if (!rich) return text
  const lines = text.split('\n').filter(line => !ATTACHMENT_NAME.test(line))
  return lines.join('\n')
}

/** The latest native checkpoint, then every prompt and assistant text up to the handle `through`. */
function talkOf({ log, summaries }: History, through: number): Talk[] {
  const checkpoint = summaries.filter(node => node.source === NATIVE && node.handle <= through).slice(-1)
  const spoken = log.filter(node => node.kind === 'assistant' || (node.kind === 'words' && node.source === 'user'))
  return [...checkpoint, ...spoken.filter(node => node.handle <= through)]
    .map((node): Talk => {
      const role = node.kind === 'assistant' ? 'assistant' : 'user'
      return { node, role, text: plainText(node), clipped: 0 }
    })
    .filter(talk => talk.text !== '')
}

/** As much of the start and the end of `talk` as fits `bytes`, with the host's own note of what is left out. */
function clip(talk: Talk, bytes: number, { sizeOf }: Room): Talk {
  const { text } = talk
  const keeping = (chars: number): Talk => {
    const ends = text.slice(0, boundary(text, chars)) + text.slice(boundary(text, text.length - chars))
    const clipped = bytesOf(text) - bytesOf(ends)
    return { ...talk, text: `${ends}\n[… omitted ${clipped} UTF-8 bytes …]`, clipped }
  }
  let low = 0
  let high = Math.min(bytes, text.length >> 1)
  while (low < high) {
    const middle = (low + high + 1) >> 1
    if (sizeOf(keeping(middle)) <= bytes) low = middle
    else high = middle - 1
  }
  return keeping(low)
}

/** The host's own rule: the oldest go first, but for a checkpoint and the newest. Then the longest is clipped. */
function selectAsHost(talk: readonly Talk[], room: Room): Talk[] {
  const staying = new Set(talk)
  let over = sum(talk, room.sizeOf) - room.bytes
  for (const each of talk.slice(0, -1).filter(({ node }) => node.kind !== 'summary')) {
    if (over <= 0) break
    staying.delete(each)
    over -= room.sizeOf(each)
  }
  const kept = [...staying]
  for (const longest of kept.toSorted((a, b) => b.text.length - a.text.length)) {
    const excess = sum(kept, room.sizeOf) - room.bytes
    if (excess <= 0) break
    kept[kept.indexOf(longest)] = clip(longest, room.sizeOf(longest) - excess, room)
  }
  return kept
}

/**
 * What the host would have selected had nothing been folded.
 * @param through - the handle of the last event that the mention covers.
 */
export function selectMention(history: History, through: number, room: Room): Mention {
  const talk = talkOf(history, through)
  const kept = selectAsHost(talk, room)
  const keptNodes = new Set(kept.map(each => each.node))
  const omitted = talk.filter(each => !keptNodes.has(each.node))
  return {
    lines: kept.map(({ role, text }) => ({ role, text })),
    compacted: kept.some(each => each.node.kind === 'summary'),
    omittedMessages: omitted.length,
    omittedBytes: sum(omitted, each => bytesOf(each.text)) + sum(kept, each => each.clipped),
  }
}
