import type { Config, Price } from '../../config/config.ts'
import type { Listing } from '../../config/listing.ts'
import { isAnthropic, routeKey } from '../../log/message.ts'
import type { Route, Usage } from '../../log/message.ts'
import { isOffPeak, OFF_PEAK_SHARE } from './off-peak.ts'
import { sellerOf } from './seller.ts'
import type { Seller } from './seller.ts'

export const MINUTE = 60_000
const HOUR = 60 * MINUTE

/** Why a route's price is good for planning only. */
export type Unpriced = 'local' | 'subscription' | 'free' | 'unknown'

/** What a price rests on. */
export type Basis =
  /** `peakOnly` where DSH does not say which endpoint is in use. */
  | { readonly kind: 'deepseek'; readonly model: 'Flash' | 'Pro'; readonly peakOnly: boolean }
  | { readonly kind: 'configured'; readonly key: string }
  | { readonly kind: 'catalog' | 'sonnet' | 'no-request' | Unpriced }

export interface Tariff {
  readonly basis: Basis
  /** US dollars per million tokens. The planner uses only their ratios. */
  readonly price: Price
  readonly lifetimeMs: number
  /** Set where nobody is known to pay `price`, so that no money may be shown. */
  readonly unpriced?: Unpriced
}

type Pricing = Omit<Tariff, 'lifetimeMs'>

const FLASH: Price = { hit: 0.006, miss: 0.3, output: 1.2 }
const PRO: Price = { hit: 0.044, miss: 1.32, output: 3.96 }
const SONNET: Price = { hit: 0.3, miss: 3.75, output: 15 }
/** Only ratios: on Fable 5.1 a miss costs 50 hits, and on most gateways a miss on DeepSeek costs 5. */
const FABLE_5_1: Price = { hit: 0.25, miss: 12.5, output: 50 }
const RESOLD_DEEPSEEK: Price = { hit: 0.028, miss: 0.14, output: 0.28 }
const GENERIC: Price = { hit: 0.1, miss: 1, output: 4 }
const FREE: Price = { hit: 0, miss: 0, output: 0 }

/** Anthropic bills a write to its one-hour cache at twice the input price. */
const LONG_WRITE_FACTOR = 2

function scaled({ hit, miss, output }: Price, share: number): Price {
  return { hit: hit * share, miss: miss * share, output: output * share }
}

/** These come before the catalog's, which date from before DeepSeek had peak hours. */
function deepSeekPricing(route: Route, { endpoint }: Listing, time: number | undefined): Pricing {
  const [model, price] = /\bpro\b/i.test(route.model) ? (['Pro', PRO] as const) : (['Flash', FLASH] as const)
  // A reseller may charge the peak price all day, so the discount needs an endpoint that we have seen.
  const peakOnly = !endpoint
  const offPeak = !peakOnly && time !== undefined && isOffPeak(time)
  return { basis: { kind: 'deepseek', model, peakOnly }, price: offPeak ? scaled(price, OFF_PEAK_SHARE) : price }
}

function listedPrice(route: Route, { cost, longCache }: Listing): Price | undefined {
  if (!cost || cost.input <= 0) return undefined
  // What misses is written to the cache, and some providers charge more for that than for plain input.
  const write = longCache && isAnthropic(route) ? LONG_WRITE_FACTOR * cost.input : cost.cacheWrite
  const hit = cost.cacheRead > 0 ? cost.cacheRead : cost.input
  return { hit, miss: Math.max(cost.input, write), output: cost.output }
}

function guessedPrice(route: Route, seller: Seller): Price {
  if (isAnthropic(route)) return /fable-5[.-]1\b/i.test(route.model) ? FABLE_5_1 : SONNET
  // A local model costs time, and a cached token takes next to none. Flash's ratios are the nearest to that.
  if (seller === 'local') return FLASH
  return /deepseek/i.test(route.model) ? RESOLD_DEEPSEEK : GENERIC
}

function pricingOf(route: Route, seller: Seller, listing: Listing, time: number | undefined): Pricing {
  if (seller === 'deepseek') return deepSeekPricing(route, listing, time)
  // The catalog keeps the maker's prices on its `deepseek` route when that is pointed at a gateway.
  const listed = route.provider === 'deepseek' ? undefined : listedPrice(route, listing)
  const withoutMoney = (unpriced: Unpriced): Pricing => ({
    basis: { kind: unpriced },
    price: listed ?? guessedPrice(route, seller),
    unpriced,
  })
  if (seller === 'local' || seller === 'subscription') return withoutMoney(seller)
  if (listed) return { basis: { kind: 'catalog' }, price: listed }
  if (seller === 'anthropic' && /sonnet/i.test(route.model)) {
    return { basis: { kind: 'sonnet' }, price: SONNET }
  }
  return withoutMoney(/[:-]free$/.test(route.model) ? 'free' : 'unknown')
}

function usualLifetimeMs(route: Route, seller: Seller, { longCache }: Listing): number {
  if (seller === 'deepseek') return 24 * HOUR
  if (isAnthropic(route)) return longCache ? HOUR : 5 * MINUTE
  // A local server drops its cache when it needs the room, and not after a set time.
  return seller === 'local' ? 24 * HOUR : HOUR
}

/**
 * What we assume of a route. A configured price is looked up by `provider/model`, then model, then provider.
 * @param time - when the request is made. Without it, the price is that of peak hours.
 */
export function tariffOf(route: Route | undefined, config: Pick<Config, 'prices' | 'catalog'>, time?: number): Tariff {
  if (!route) return { basis: { kind: 'no-request' }, price: GENERIC, lifetimeMs: HOUR }
  const { prices, catalog } = config
  const listing = catalog?.(route) ?? {}
  const seller = sellerOf(route, listing.endpoint)
  const lifetimeMs = usualLifetimeMs(route, seller, listing)
  const configured = prices === 'auto' ? {} : prices
  const key = [routeKey(route), route.model, route.provider].find(name => Object.hasOwn(configured, name))
  if (key === undefined) return { ...pricingOf(route, seller, listing, time), lifetimeMs }
  return { basis: { kind: 'configured', key }, price: configured[key]!, lifetimeMs }
}

export function costOf(usage: Usage, price: Price): number {
  return (usage.hit * price.hit + usage.miss * price.miss + usage.output * price.output) / 1e6
}

/** The route of side requests. */
export function digestRoute(route: Route, config: Config): Route {
  return { provider: config.digest.llm.provider || route.provider, model: config.digest.llm.model || route.model }
}

/** The price at which a side request on `side` is added to the bill of a conversation on `main`. */
export function sidePriceOf(side: Route, main: Route | undefined, config: Config, time: number): Price {
  const { price, unpriced } = tariffOf(side, config, time)
  const addsNothing = unpriced !== undefined && unpriced !== 'unknown'
  // Where the whole bill is notional it is never shown, but still limits what failed requests may waste.
  return addsNothing && !tariffOf(main, config).unpriced ? FREE : price
}
