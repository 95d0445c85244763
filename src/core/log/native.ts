/** What DSH's own compaction does by default. */

/** How the host's own meter sizes text. */
export const HOST_CHARS_PER_TOKEN = 4

/** It starts at this share of the window, keeps that share, and writes a summary of about so many tokens. */
const START_SHARE = 0.8
const KEEP_SHARE = 0.16
export const NATIVE_SUMMARY_TOKENS = 2000

/** From log format 4 on, it also leaves room for the reply and this many tokens more. */
const HEADROOM_TOKENS = 65_536
/** A start under this share of the window is one that no fold could stay ahead of, and at zero it is off. */
const MIN_START_SHARE = 0.25

/** The request size at which it starts, given the room that requests keep for a reply. */
export function nativeStart(logFormat: number, window: number, replyTokens: number): number {
  const usual = START_SHARE * window
  if (logFormat < 4) return usual
  const early = window - replyTokens - HEADROOM_TOKENS
  return early < MIN_START_SHARE * window ? usual : Math.min(early, usual)
}

/** The tokens of recent history that it keeps. From log format 4 on, the room for a reply does not count. */
export function nativeKept(logFormat: number, window: number, replyTokens: number): number {
  return KEEP_SHARE * Math.max(0, logFormat < 4 ? window : window - replyTokens)
}
