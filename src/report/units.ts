import { MINUTE } from '../core/cost/prices.ts'
import { count } from '../core/text/text.ts'

/** 950, 12.4k or 3.1M. */
export function short(amount: number): string {
  if (amount >= 999_950) return `${(amount / 1e6).toFixed(1)}M`
  return amount >= 999.5 ? `${(amount / 1e3).toFixed(1)}k` : String(Math.round(amount))
}

export function duration(ms: number): string {
  const minutes = Math.round(ms / MINUTE)
  if (minutes >= 120) return count(Math.round(minutes / 60), 'hour')
  return minutes >= 1 ? count(minutes, 'minute') : count(Math.round(ms / 1000), 'second')
}
