import type { Config, Price } from '../config.ts'
import { routeKey } from '../conversation/message.ts'
import type { Route, Usage } from '../conversation/message.ts'

export const MINUTE = 60_000

export interface Tariff {
  readonly name: string
  readonly price: Price
  readonly lifetimeMs: number
}

/** US dollars per million tokens. The planner uses only their ratios. */
const FLASH: Tariff = {
  name: 'DeepSeek Flash',
  price: { hit: 0.006, miss: 0.3, output: 1.2 },
  lifetimeMs: 24 * 60 * MINUTE,
}
const PRO: Tariff = {
  name: 'DeepSeek Pro',
  price: { hit: 0.044, miss: 1.32, output: 3.96 },
  lifetimeMs: FLASH.lifetimeMs,
}
const ANTHROPIC: Tariff = { name: 'Anthropic', price: { hit: 0.3, miss: 3.75, output: 15 }, lifetimeMs: 5 * MINUTE }
const UNKNOWN: Tariff = { name: 'generic', price: { hit: 0.1, miss: 1, output: 4 }, lifetimeMs: 60 * MINUTE }

export function isAnthropic(route: Route): boolean {
  return /claude|anthropic/i.test(routeKey(route)) && !/deepseek/i.test(route.model)
}

function builtIn(route: Route): Tariff {
  if (isAnthropic(route)) return ANTHROPIC
  if (/deepseek/i.test(routeKey(route))) return /\bpro\b/i.test(route.model) ? PRO : FLASH
  return UNKNOWN
}

/** What we assume of a route. A configured price is looked up by `provider/model`, then model, then provider. */
export function tariffOf(route: Route | undefined, { prices }: Pick<Config, 'prices'>): Tariff {
  if (!route) return UNKNOWN
  const tariff = builtIn(route)
  if (prices === 'auto') return tariff
  const key = [routeKey(route), route.model, route.provider].find(name => Object.hasOwn(prices, name))
  return key === undefined ? tariff : { ...tariff, name: 'configured', price: prices[key]! }
}

export function costOf(usage: Usage, price: Price): number {
  return (usage.hit * price.hit + usage.miss * price.miss + usage.output * price.output) / 1e6
}

/** The route of side requests. */
export function digestRoute(route: Route, config: Config): Route {
  return { provider: config.digest.llm.provider || route.provider, model: config.digest.llm.model || route.model }
}
