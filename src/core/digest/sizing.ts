import type { Config } from '../config.ts'
import type { History, Node } from '../conversation/history.ts'
import { tokensOf } from '../conversation/message.ts'
import { estimate } from '../text/estimate.ts'

/** The tokens of a reply to allow for one span, thinking included. */
const SPAN_TOKENS = 320
/** A retry asks for no fewer spans than this, since each request pays for the conversation and for thinking again. */
const MIN_RETRY_SPANS = 4
/** The share of the window that a reply may take, which is what the ceiling leaves by default. */
const REPLY_SHARE = 0.25
/** The share of the rest that a transcript may take. It leaves room for the error of the estimate. */
const TRANSCRIPT_SHARE = 0.8
/** Tokens to a character in English and code. A message must have `SAMPLE_CHARS` to show a denser text. */
const MIN_DENSITY = 0.3
const SAMPLE_CHARS = 500

export function spansPerRequest(config: Config): number {
  return Math.max(1, Math.floor(config.digest.llm.maxTokens / SPAN_TOKENS))
}

/** How many spans to ask for at once, after a reply for `asked` of them was too long or too slow. */
export function spansPerRetry(before: number, asked: number): number {
  return Math.max(Math.min(before, MIN_RETRY_SPANS), Math.ceil(asked / 2))
}

export function replyTokens(config: Config, window: number): number {
  return Math.floor(Math.min(config.digest.llm.maxTokens, REPLY_SHARE * window))
}

/** The provider's tokens in the conversation up to `cut`, followed by `closing`. */
export function prefixedSize(history: History, cut: Node | undefined, closing: string): number {
  const withheld = cut ? history.surface.slice(history.surface.indexOf(cut)) : []
  return history.size + (estimate(closing) - tokensOf(withheld)) * history.scale
}

/** The characters of transcript that fit in `tokens`, if all were as dense as the densest message. */
export function transcriptChars(history: History, tokens: number): number {
  const samples = history.surface.filter(node => node.chars > SAMPLE_CHARS)
  const density = samples.reduce((most, node) => Math.max(most, node.tokens / node.chars), MIN_DENSITY)
  return Math.floor((TRANSCRIPT_SHARE * tokens) / (density * Math.max(1, history.scale)))
}
