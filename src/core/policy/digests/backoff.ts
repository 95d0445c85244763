import type { SideUsage } from '../../notes/stored.ts'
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
  /** What it wasted, in dollars. Another try is expected to cost as much. */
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
/**
 * From this share of the ceiling on, a single failure gets its retry whatever that costs. One slip must not end
 * folding for good, and the stubs that would have to hold the ceiling cost more than a request does.
 */
const LAST_CHANCE_SHARE = 0.8

export function afterFailure(before: Backoff | undefined, code: string, cost: number, now: Moment): Backoff {
  return { ...now, code, cost, failures: (before?.failures ?? 0) + 1 }
}

/** The backoff of a conversation that was stored while its digests were failing. Its wait is over. */
export function storedBackoff({ failures, wasted }: SideUsage): Backoff {
  return { step: -Infinity, time: -Infinity, code: 'STORED', failures, cost: wasted / Math.max(1, failures) }
}

/** Whether a side request that may come to nothing is worth its `cost`. */
export function mayWaste(cost: number, { bill, wasted }: Spending): boolean {
  return wasted + cost <= WASTE_SHARE * bill
}

/** @param fullness - the request as a share of the ceiling. */
export function mayRetry(backoff: Backoff, now: Moment, spending: Spending, fullness: number): boolean {
  const wait = 2 ** Math.min(backoff.failures, MAX_DOUBLINGS)
  const waited = now.step - backoff.step >= wait || now.time - backoff.time >= wait * WAIT_MS
  const affordable = backoff.cost === 0 || mayWaste(backoff.cost, spending)
  const lastChance = backoff.failures === 1 && fullness >= LAST_CHANCE_SHARE
  return waited && (affordable || lastChance)
}

/** A step is not held for a digester that went silent last time. */
export function isWorthWaitingFor(backoff: Backoff | undefined): boolean {
  return backoff?.code !== 'TIMEOUT'
}
