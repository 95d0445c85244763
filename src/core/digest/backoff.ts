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
  /** In dollars. Another try is expected to cost as much. */
  readonly cost: number
}

/** What a conversation has cost, and what its failed side requests have, in dollars. */
export interface Spending {
  readonly bill: number
  readonly wasted: number
}

/** After the nth failure, the next batch waits for 2^n steps or that many times this, whichever is sooner. */
const WAIT_MS = MINUTE / 4
/** So a digester that is back is noticed within 32 steps or 8 minutes. */
const MAX_DOUBLINGS = 5
/** The share of a conversation's bill that failed side requests may take. */
const WASTE_SHARE = 0.05

export function afterFailure(before: Backoff | undefined, code: string, cost: number, now: Moment): Backoff {
  return { ...now, code, cost, failures: (before?.failures ?? 0) + 1 }
}

export function mayRetry(backoff: Backoff, now: Moment, { bill, wasted }: Spending): boolean {
  const wait = 2 ** Math.min(backoff.failures, MAX_DOUBLINGS)
  const waited = now.step - backoff.step >= wait || now.time - backoff.time >= wait * WAIT_MS
  const affordable = backoff.cost === 0 || wasted + backoff.cost <= WASTE_SHARE * bill
  return waited && affordable
}

/** A step is not held for a digester that went silent last time. */
export function isWorthWaitingFor(backoff: Backoff | undefined): boolean {
  return backoff?.code !== 'TIMEOUT'
}
