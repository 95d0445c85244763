import type { Config } from '../config/config.ts'
import type { History } from '../log/history.ts'
import type { Route } from '../log/message.ts'
import { HOST_CHARS_PER_TOKEN } from '../log/native.ts'
import type { Refetches } from '../log/refetches.ts'
import type { Notebook } from '../notes/items.ts'
import { sum } from '../text/lists.ts'
import type { Caches } from './cost/caches.ts'
import { UNKNOWN_HABITS } from './digests/habits.ts'
import type { Habits } from './digests/habits.ts'
import type { Limits } from './limits.ts'

export interface DigesterStatus {
  /** It is `paused` while it backs off, and while a batch that a step has waited for in vain is still in flight. */
  readonly state: 'idle' | 'running' | 'paused'
  /** Whether digests that were asked for with a fold in mind have arrived. */
  readonly prepared: boolean
  readonly habits: Habits
  /** Whether the next batch quotes the history anew, where a cache would otherwise serve it. */
  readonly byTranscript: boolean
  /** Whether it does so only because the model gave a bad reply, and so not by the user's choice. */
  readonly isFallback: boolean
  /** Whether its provider serves one request at a time, so that a side request would hold up a step. */
  readonly oneSlot: boolean
}

export const NO_DIGESTER: DigesterStatus = {
  state: 'idle',
  prepared: false,
  habits: UNKNOWN_HABITS,
  byTranscript: false,
  isFallback: false,
  oneSlot: false,
}

/** All that a decision about the coming request depends on. */
export interface Situation extends Notebook {
  /** With this conversation's own settings applied. */
  readonly config: Config
  readonly limits: Limits
  /** The request size at which native compaction would start. */
  readonly nativeStart: number
  readonly refetches: Refetches
  /** The route of the coming request. */
  readonly route: Route
  /** Estimated tokens of the messages that the coming step adds. */
  readonly incoming: number
  readonly caches: Caches
  /**
   * What is left of the user's `now`: all of it, or once a step has passed, the fold whose digests are on their way.
   */
  readonly asked: 'shrink' | 'fold' | undefined
  readonly digester: DigesterStatus
}

/** The share of a limit that may be used. The rest is for context that the host adds after us. */
const USABLE_SHARE = 0.97
/** The share by which the estimate may be short, for text that no provider has counted yet. */
const ESTIMATE_ERROR_SHARE = 0.15

/** What the host's own meter adds for each message. */
const HOST_MESSAGE_TOKENS = 12

/** The size of the coming request, in the provider's tokens. */
export function requestSize({ history, incoming }: Pick<Situation, 'history' | 'incoming'>): number {
  return Math.round(history.size + incoming * history.scale)
}

/** Whether the conversation has ever been large enough to fold. */
export function isActive(situation: Situation): boolean {
  const { history, limits } = situation
  return history.foldStep > 0 || Math.max(history.peak, requestSize(situation)) >= limits.activation
}

/** The provider's tokens on the surface that it has not been sent yet. */
function unsentTokens(history: History): number {
  return sum(history.surface, node => (history.seen(node) ? 0 : node.tokens)) * history.scale
}

/** The host goes by reported usage, or by characters where that gives more. */
function sizeForHost(situation: Situation): number {
  const { history, incoming } = situation
  const messages = sum(history.surface, node => node.chars / HOST_CHARS_PER_TOKEN + HOST_MESSAGE_TOKENS)
  const byCharacters = history.header.chars / HOST_CHARS_PER_TOKEN + messages + incoming
  return Math.max(byCharacters, requestSize(situation))
}

/** Whether native compaction is about to start. */
export function nativeIsDue(situation: Situation): boolean {
  return sizeForHost(situation) >= USABLE_SHARE * situation.nativeStart
}

/** The request as a share of what it may be: 1 is the ceiling, or just short of where native compaction would start. */
export function pressure(situation: Situation): number {
  const { history, limits, incoming, nativeStart } = situation
  const uncounted = unsentTokens(history) + incoming * history.scale
  const atWorst = requestSize(situation) + ESTIMATE_ERROR_SHARE * uncounted
  return Math.max(atWorst / limits.ceiling, sizeForHost(situation) / nativeStart) / USABLE_SHARE
}
