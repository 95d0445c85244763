import type { Config, Price } from '../../config/config.ts'
import type { History } from '../../log/history.ts'
import { sameRoute } from '../../log/message.ts'
import type { Route } from '../../log/message.ts'
import type { Node } from '../../log/node.ts'
import type { Visit } from '../../log/traffic.ts'
import { sum } from '../../text/lists.ts'
import { digestRoute, tariffOf } from './prices.ts'
import { hasNoCache, lifetimeOf } from './saving.ts'
import type { Saving } from './saving.ts'

/** Each model keeps its own cache. This is what they hold of the conversation before the coming request. */
export interface Caches {
  /** The price on the coming request's route, and whether that route has lost the conversation or never had it. */
  readonly price: Price
  readonly cold: boolean
  /** Whether the route of the latest answer, which a side request takes, has lost it and would cache it again. */
  readonly latestCold: boolean
  /** The price on the route of side requests. */
  readonly sidePrice: Price
  /** The caches that a rewrite would break and that are likely to be used again: each holds so many steps. */
  readonly warm: readonly { readonly price: Price; readonly steps: number }[]
  /** What a cached token has cost on average, over the requests since the last fold. */
  readonly meanHitPrice: number
}

/** A model that has not answered for this many turns is taken to have been left for good. */
const RETURN_TURNS = 5

/** The price that the planner goes by. Off-peak hours change no ratio, so it does not depend on the time. */
function plannedPrice(saving: Saving, config: Config, route: Route): Price {
  const { price } = tariffOf(route, config)
  return hasNoCache(saving, route, config) ? { ...price, hit: price.miss } : price
}

export function cachesOf(history: History, saving: Saving, config: Config, route: Route, now: number): Caches {
  const { latest } = history.traffic
  const visits = [...history.traffic.visits.values()]
  const priceOf = (visit: Visit): Price => plannedPrice(saving, config, visit.route)
  const hasCache = (visit: Visit): boolean => !hasNoCache(saving, visit.route, config)
  const isComing = (visit: Visit): boolean => sameRoute(visit.route, route)
  const isWarm = (visit: Visit): boolean => {
    const lifetime = lifetimeOf(saving, visit.route, config)
    const expired = visit.time !== undefined && now - visit.time > lifetime
    // The latest route still holds what stands before the rewrite, which the coming request is about to extend.
    return hasCache(visit) && !expired && (!visit.outdated || (visit === latest && isComing(visit)))
  }
  const warm = visits.filter(visit => isWarm(visit) && (isComing(visit) || history.turn - visit.turn <= RETURN_TURNS))
  const price = plannedPrice(saving, config, route)
  const answers = sum(visits, visit => visit.answers)
  return {
    price,
    cold: latest !== undefined && !warm.some(isComing),
    latestCold: latest !== undefined && hasCache(latest) && !isWarm(latest),
    sidePrice: plannedPrice(saving, config, digestRoute(history.route ?? route, config)),
    warm: warm.map(visit => ({ price: priceOf(visit), steps: visit.step })),
    meanHitPrice: answers > 0 ? sum(visits, visit => visit.answers * priceOf(visit).hit) / answers : price.hit,
  }
}

/**
 * What a rewrite from `first` on adds to the next request on each route, in price × tokens.
 * All that follows it leaves the cache, and is paid for as new. A cold route only gains, so the sum can be negative.
 * @param gain - the provider's tokens that it removes.
 */
export function priceRewrite(history: History, caches: Caches, first: Node, gain: number): number {
  const { surface, scale, header, headIsBehind } = history
  const following = headIsBehind ? surface : surface.slice(surface.indexOf(first))
  const head = headIsBehind ? header.tokens : 0
  const misses = sum(caches.warm, ({ price, steps }) => {
    const evicted = (head + sum(following, node => (node.step < steps ? node.tokens : 0))) * scale
    return (evicted - gain) * (price.miss - price.hit)
  })
  return caches.cold ? misses - gain * caches.price.miss : misses
}
