import type { Config } from '../../core/config/config.ts'
import type { Route } from '../../core/log/message.ts'
import { MINUTE } from '../../core/policy/cost/prices.ts'
import { sellerOf } from '../../core/policy/cost/seller.ts'
import type { Failure } from '../dsh.ts'

/** The side requests of one conversation, which go one after the other. */
export interface Batch {
  readonly provider: string
  readonly done: Promise<void>
  /** Whether a step is waiting for it now. */
  held: boolean
  /** Whether a step has waited for it in vain. No other step does. */
  overdue: boolean
  /** Ends it at once. */
  stop(): void
}

/** Ten subagents must not become ten more requests against a provider's limit. */
const MAX_OPEN = 3
/** A refusal may have been a passing limit on the rate. Learning it again costs one retry. */
const ONE_SLOT_MS = 60 * MINUTE

/** Whether a provider refused a request because of others. */
export function isBusy({ code, status, message }: Failure): boolean {
  return code === 'RATE_LIMIT' || status === 429 || /\b429\b|rate.?limit|concurren|too many requests/i.test(message)
}

/** The batches that are open in all conversations, and which providers serve only one request at a time. */
export class Slots {
  readonly open = new Set<Batch>()
  private readonly refusedAt = new Map<string, number>()

  isSingle(route: Route, { catalog }: Config): boolean {
    const refusedLately = Date.now() - (this.refusedAt.get(route.provider) ?? -Infinity) < ONE_SLOT_MS
    return refusedLately || sellerOf(route, catalog?.(route).endpoint) === 'local'
  }

  on({ provider }: Route): Batch[] {
    return [...this.open].filter(batch => batch.provider === provider)
  }

  /** The batches of which one must end before another may start on `route`. */
  blocking(route: Route, config: Config): Batch[] {
    const open = this.on(route)
    return open.length >= (this.isSingle(route, config) ? 1 : MAX_OPEN) ? open : []
  }

  /** Ends `batches`, and settles when their requests have been broken off. */
  async giveWay(batches: readonly Batch[]): Promise<void> {
    for (const batch of batches) batch.stop()
    await Promise.all(batches.map(batch => batch.done))
  }

  /** Notes that a step on `route` was refused beside a batch, and ends all that are open there. */
  stepRefused(route: Route): Promise<void> {
    this.refusedAt.set(route.provider, Date.now())
    return this.giveWay(this.on(route))
  }
}
