import type { Config } from '../../config/config.ts'
import type { History } from '../../log/history.ts'
import { tokensOf } from '../../log/message.ts'
import type { Node } from '../../log/node.ts'
import { estimate } from '../../text/estimate.ts'
import type { Habits } from './habits.ts'

/** Room for a reply with its thinking: where the model's limit is unknown, as a rule, and after one was cut off. */
const ROOM_TOKENS = { unknown: 32_000, usual: 65_536, more: 131_072 }
/** The tokens of that room to allow for one span. */
const SPAN_TOKENS = 320
/** The share of the window that a reply is sure of. Where the conversation leaves less, it goes as a transcript. */
const REPLY_SHARE = 0.2
/** The share of the window that a side request may fill. The rest allows for the error of the estimate. */
const WINDOW_SHARE = 0.98
/** The same for a transcript, whose size is known only in characters. */
const TRANSCRIPT_SHARE = 0.8
/** Tokens to a character in English and code. A message must have `SAMPLE_CHARS` to show a denser text. */
const MIN_DENSITY = 0.3
const SAMPLE_CHARS = 500

/**
 * The room that a reply would like, or undefined to leave that to the model's adapter.
 * @param ownLimit - what ordinary requests on the route ask for, if they say.
 */
export function wantedRoom(config: Config, habits: Habits, ownLimit: number | undefined): number | undefined {
  const { maxTokens } = config.digest.llm
  if (maxTokens !== 'auto') return maxTokens
  if (habits.room === 'its own') return ownLimit
  if (habits.room === 'more') {
    return Math.min(ROOM_TOKENS.more, Math.max(ownLimit ?? ROOM_TOKENS.usual, ROOM_TOKENS.unknown))
  }
  return Math.min(ROOM_TOKENS.usual, ownLimit ?? ROOM_TOKENS.unknown)
}

/** The least room with which a side request is worth sending. */
export function leastRoom(wanted: number | undefined, window: number): number {
  return Math.floor(Math.min(wanted ?? ROOM_TOKENS.unknown, REPLY_SHARE * window))
}

export function spansPerRequest(habits: Habits, room: number): number {
  return Math.max(1, Math.min(habits.maxSpans, Math.floor(room / SPAN_TOKENS)))
}

/** The provider's tokens in the conversation up to `cut`, followed by `closing`. */
export function prefixedSize(history: History, cut: Node | undefined, closing: string): number {
  const withheld = cut ? history.surface.slice(history.surface.indexOf(cut)) : []
  return history.size + (estimate(closing) - tokensOf(withheld)) * history.scale
}

/** What the window leaves for the reply to a request of `size`. */
export function roomLeft(window: number, size: number): number {
  return Math.floor(WINDOW_SHARE * window - size)
}

/** The characters of transcript that fit in `tokens`, if all were as dense as the densest message. */
export function transcriptChars(history: History, tokens: number): number {
  const samples = history.surface.filter(node => node.chars > SAMPLE_CHARS)
  const density = samples.reduce((most, node) => Math.max(most, node.tokens / node.chars), MIN_DENSITY)
  return Math.floor((TRANSCRIPT_SHARE * tokens) / (density * Math.max(1, history.scale)))
}
