/** What a conversation that we have folded gives to another one that mentions it. */
import type { Config } from '../config/config.ts'
import type { History } from '../log/history.ts'
import type { Node } from '../log/node.ts'
import { inConversation } from '../log/refs.ts'
import type { Notebook } from '../notes/items.ts'
import { buildPacket } from '../packet/build.ts'
import { limitsOf, MIN_PACKET_TOKENS } from '../policy/limits.ts'
import { sum } from '../text/lists.ts'
import { boundary } from '../text/text.ts'

/** The share of the room that a packet may take from old answers, where the talk alone overfills it. */
const PACKET_SHARE = 0.25
/** Bytes in a token of a packet, to size the first try. Chinese takes about this many, and English more. */
const BYTES_PER_TOKEN = 3
/** A packet that comes out too large is built again, each time in this share of the budget that should have fitted. */
const RETRY_SHARES = [0.95, 0.85, 0.7, 0]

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

export interface Mentioned extends Notebook {
  readonly config: Config
  /** What its refs end in, in the conversation that mentions it. */
  readonly tag: string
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

/** `talk` without as many of `spare`, from the first on, as it takes to fit `bytes`. */
function dropToFit(talk: readonly Talk[], spare: readonly Talk[], bytes: number, { sizeOf }: Room): Talk[] {
  const kept = new Set(talk)
  let excess = sum(talk, sizeOf) - bytes
  for (const each of spare) {
    if (excess <= 0) break
    kept.delete(each)
    excess -= sizeOf(each)
  }
  return [...kept]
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
  const spare = talk.slice(0, -1).filter(each => each.node.kind !== 'summary')
  const kept = dropToFit(talk, spare, room.bytes, room)
  for (const longest of kept.toSorted((a, b) => b.text.length - a.text.length)) {
    const excess = sum(kept, room.sizeOf) - room.bytes
    if (excess <= 0) break
    kept[kept.indexOf(longest)] = clip(longest, room.sizeOf(longest) - excess, room)
  }
  return kept
}

/** A packet of at most `bytes` that does not repeat the prompts and the checkpoint in `talk`, if one fits. */
function packetFor(
  mentioned: Mentioned,
  talk: readonly Talk[],
  bytes: number,
  { sizeOf }: Room,
): MentionLine | undefined {
  const { config, tag } = mentioned
  // An answer comes without its tool calls, so for the packet it counts as gone.
  const kept = talk.filter(each => each.role === 'user').map(each => each.node)
  let budget = Math.min(limitsOf(config, undefined).packet, bytes / BYTES_PER_TOKEN)
  for (const retryShare of RETRY_SHARES) {
    if (budget < MIN_PACKET_TOKENS) break
    const packet: MentionLine = {
      role: 'user',
      text: inConversation(buildPacket(mentioned, config, { kept, budget, forOthers: true }).text, tag),
    }
    const fit = bytes / sizeOf(packet)
    if (fit >= 1) return packet
    budget *= fit * retryShare
  }
  return undefined
}

/**
 * What the host would have selected had nothing been folded, led by a packet where there is room for one.
 * Only old answers give way to the packet, and only where the host would have left something out too.
 * @param through - the handle of the last event that the mention covers.
 */
export function selectMention(mentioned: Mentioned, through: number, room: Room): Mention {
  const talk = talkOf(mentioned.history, through)
  const selected = selectAsHost(talk, room)
  const free = room.bytes - sum(selected, room.sizeOf)

  const isFull = selected.length < talk.length
  const oldAnswers = isFull ? selected.slice(0, -1).filter(each => each.role === 'assistant') : []
  const claimable = Math.min(PACKET_SHARE * room.bytes, free + sum(oldAnswers, room.sizeOf))
  const packet = packetFor(mentioned, selected, Math.max(free, claimable), room)
  const kept = packet ? dropToFit(selected, oldAnswers, room.bytes - room.sizeOf(packet), room) : selected

  const keptNodes = new Set(kept.map(each => each.node))
  const omitted = talk.filter(each => !keptNodes.has(each.node))
  return {
    lines: [...(packet ? [packet] : []), ...kept.map(({ role, text }) => ({ role, text }))],
    compacted: kept.some(each => each.node.kind === 'summary'),
    omittedMessages: omitted.length,
    omittedBytes: sum(omitted, each => bytesOf(each.text)) + sum(kept, each => each.clipped),
  }
}
