import type { Config } from '../../config/config.ts'
import type { Route } from '../../log/message.ts'
import { MINUTE, tariffOf } from './prices.ts'

/** What reported cache hits have shown about one route. */
export interface Evidence {
  /** The longest pause that the cache outlived, and the shortest that it did not. */
  readonly warmMs: number
  readonly coldMs: number | null
  /** Whether the provider reports hits at all. */
  readonly reportsHits: boolean
}

export const NO_EVIDENCE: Evidence = { warmMs: 0, coldMs: null, reportsHits: false }

/** A miss after a shorter pause is an eviction, not an expiry. */
const MIN_PAUSE_MS = 2 * MINUTE

/** A cache that outlives its usual lifetime is of a longer-lived kind, and the next kind up lives an hour. */
const LONG_LIVED = { factor: 2, leastMs: 60 * MINUTE }
/** The lifetime is taken as this share of a pause that ended cold, so that another such pause counts as cold. */
const EXPIRY_SHARE = 0.9

export function observe(evidence: Evidence, pauseMs: number, warm: boolean): Evidence {
  const { warmMs, coldMs, reportsHits } = evidence
  if (warm) {
    return {
      warmMs: Math.max(warmMs, pauseMs),
      coldMs: coldMs !== null && coldMs > pauseMs ? coldMs : null,
      reportsHits: true,
    }
  }
  if (!reportsHits || pauseMs < MIN_PAUSE_MS || pauseMs <= warmMs) return evidence
  return { ...evidence, coldMs: Math.min(coldMs ?? Infinity, pauseMs) }
}

/** How long the cache is taken to live: as configured, or the route's usual lifetime corrected by `evidence`. */
export function lifetimeMs(config: Config, route: Route | undefined, { warmMs, coldMs }: Evidence): number {
  if (config.cacheTtlMinutes !== 'auto') return config.cacheTtlMinutes * MINUTE
  const usual = tariffOf(route, config).lifetimeMs
  const assumed = warmMs > usual ? Math.max(LONG_LIVED.factor * warmMs, LONG_LIVED.leastMs) : usual
  return Math.max(warmMs, Math.min(assumed, EXPIRY_SHARE * (coldMs ?? Infinity)))
}
