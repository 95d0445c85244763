import { DEFAULT_SILENCE_MS } from '../../config/config.ts'
import type { Config } from '../../config/config.ts'
import { MINUTE } from '../cost/prices.ts'

/** How one route's model answers side requests, as far as we have seen. */
export interface Habits extends Lessons {
  /** Output tokens: its thinking for a request, and its entry for a span. */
  readonly thinkingTokens: number
  readonly entryTokens: number
  /** How long a request takes. */
  readonly ms: number
  /** Whether those are measured, or still the guess. */
  readonly measured: boolean
}

/** What failures have taught: the most spans to ask for, and whether to allow more time or more or less room. */
interface Lessons {
  readonly maxSpans: number
  readonly thinksInSilence: boolean
  readonly room: 'usual' | 'more' | 'its own'
  /** When the latest failure was, and how many good replies have come since. */
  readonly failedAt: number
  readonly goodReplies: number
}

// A longer list of spans is one in which a model loses its place.
const NO_LESSONS: Lessons = { maxSpans: 50, thinksInSilence: false, room: 'usual', failedAt: 0, goodReplies: 0 }

/** A brief thinker at an ordinary speed. A conversation pays for a wrong guess once at most. */
export const UNKNOWN_HABITS: Habits = {
  thinkingTokens: 1000,
  entryTokens: 175,
  ms: MINUTE / 2,
  measured: false,
  ...NO_LESSONS,
}

/** A failure may have been a slip, so its lessons last only this long. Fewer spans cost most, and so end sooner. */
const LESSON_MS = 60 * MINUTE
const FEWER_SPANS_REPLIES = 2
/** How much of each new reply goes into the running means. There are few replies, so the latest counts for much. */
const NEW_REPLY_SHARE = 0.5
/** A retry asks for no fewer spans than this, since each request pays for the conversation and for thinking again. */
const MIN_RETRY_SPANS = 4
/** How long a model that streams nothing while it thinks may be silent. */
const LONG_SILENCE_MS = 5 * MINUTE

export interface Reply {
  readonly spans: number
  readonly ms: number
  /** All of its output, and the part that is its text. */
  readonly outputTokens: number
  readonly textTokens: number
}

export function afterReply(habits: Habits, { spans, ms, outputTokens, textTokens }: Reply): Habits {
  const share = habits.measured ? NEW_REPLY_SHARE : 1
  const mean = (before: number, now: number): number => before + share * (now - before)
  const entries = Math.min(outputTokens, textTokens)
  return {
    ...habits,
    measured: true,
    goodReplies: habits.goodReplies + 1,
    thinkingTokens: mean(habits.thinkingTokens, outputTokens - entries),
    entryTokens: mean(habits.entryTokens, entries / spans),
    ms: mean(habits.ms, ms),
  }
}

/** `habits` without the lessons that have worn off by `now`. */
export function habitsAt(habits: Habits, now: number): Habits {
  if (now - habits.failedAt > LESSON_MS) return { ...habits, ...NO_LESSONS }
  return habits.goodReplies >= FEWER_SPANS_REPLIES ? { ...habits, maxSpans: NO_LESSONS.maxSpans } : habits
}

/** The habits after a request for `spans` failed with `code`. */
export function afterFailedReply(before: Habits, code: string, spans: number, now: number): Habits {
  const habits = { ...before, failedAt: now, goodReplies: 0 }
  const fewer = Math.max(Math.min(habits.maxSpans, MIN_RETRY_SPANS), Math.ceil(spans / 2))
  switch (code) {
    case 'CUT_OFF':
      return { ...habits, maxSpans: fewer, room: habits.room === 'usual' ? 'more' : habits.room }
    case 'TIMEOUT':
      return { ...habits, thinksInSilence: true }
    case 'TOO_MUCH_ROOM':
      return { ...habits, room: 'its own' }
    default:
      return before
  }
}

/** How long a side request may be silent. A limit that was set below the default is meant strictly. */
export function silenceMs(habits: Habits, config: Config): number {
  const { timeoutMs } = config.digest.llm
  const lenient = habits.thinksInSilence && timeoutMs >= DEFAULT_SILENCE_MS
  return lenient ? Math.max(timeoutMs, LONG_SILENCE_MS) : timeoutMs
}
