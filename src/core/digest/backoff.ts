import { MINUTE } from '../cost/prices.ts'

/** A point in a conversation. */
export interface Moment {
  readonly step: number
  readonly time: number
}

/** The batches that have failed in a row, and the last of them. */
export interface Backoff extends Moment {
  readonly failures: number
  readonly code: string
}

/** After the nth failure, the next batch waits for 2^n steps or that many times this, whichever is sooner. */
const WAIT_MS = MINUTE / 4
/** So a digester that is back is noticed within 32 steps or 8 minutes. */
const MAX_DOUBLINGS = 5

export function afterFailure(before: Backoff | undefined, code: string, now: Moment): Backoff {
  return { ...now, code, failures: (before?.failures ?? 0) + 1 }
}

export function mayRetry(backoff: Backoff, now: Moment): boolean {
  const wait = 2 ** Math.min(backoff.failures, MAX_DOUBLINGS)
  return now.step - backoff.step >= wait || now.time - backoff.time >= wait * WAIT_MS
}

/** A digester that failed last time is waited for only when it is `urgent`, and one that timed out never. */
export function isWorthWaitingFor(backoff: Backoff | undefined, urgent: boolean): boolean {
  return !backoff || (urgent && backoff.code !== 'TIMEOUT')
}
