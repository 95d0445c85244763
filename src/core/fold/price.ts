import type { Price } from '../config.ts'
import type { History, Node } from '../conversation/history.ts'
import { sameRoute, sum, tokensOf } from '../conversation/message.ts'
import { unsentTokens } from '../conversation/situation.ts'
import type { Situation } from '../conversation/situation.ts'
import { digestRoute, tariffOf } from '../cost/prices.ts'
import { PART_TOKENS } from '../digest/ledger.ts'
import { withheldStep } from '../digest/request.ts'
import { packetRoom } from './build.ts'
import type { Runs } from './region.ts'

/** What a side request is expected to take: its closing message, the reply's thinking, and an entry for each span. */
const CLOSING_TOKENS = 250
const THINKING_TOKENS = 1000
const ENTRY_TOKENS = 175

/** The share of its budget that a first packet is expected to fill. A later one is expected to be like the last. */
const FIRST_PACKET_SHARE = 0.35

/** Money is in price × tokens; sizes are in the provider's tokens. */
export interface FoldPrice {
  /** How much smaller each request gets. */
  readonly gain: number
  /** What re-sending that has cost since the last fold. */
  readonly rent: number
  /** The cache misses that the fold adds to the next request. On a cold cache it saves some, and this is negative. */
  readonly misses: number
}

function expectedPacketTokens(removed: readonly Node[], budget: number): number {
  const previous = removed.findLast(node => node.kind === 'packet')
  return Math.min(packetRoom(removed, budget), previous?.tokens ?? FIRST_PACKET_SHARE * budget)
}

/** How many tokens of `removed` have been re-sent since the last fold, beyond what a packet would have taken. */
function resentTokens({ steps, foldStep }: History, removed: readonly Node[], packetTokens: number): number {
  let resent = 0
  let allowance = packetTokens
  for (const node of removed) {
    const excess = Math.max(0, node.tokens - allowance)
    resent += excess * (steps - Math.max(node.step, foldStep))
    allowance = Math.max(0, allowance - node.tokens)
  }
  return resent
}

export function priceFold(history: History, runs: Runs, packetBudget: number, price: Price, cold: boolean): FoldPrice {
  const { surface, scale } = history
  const removed = runs.flat()
  const packetTokens = expectedPacketTokens(removed, packetBudget)
  const gain = (tokensOf(removed) - packetTokens) * scale
  const rent = resentTokens(history, removed, packetTokens) * scale * price.hit
  if (cold) return { gain, rent, misses: -gain * price.miss }

  // All from the first folded node on leaves the cache, and what takes its place is paid for as new.
  const evicted = sum(surface.slice(surface.indexOf(removed[0]!)), node => (history.seen(node) ? node.tokens : 0))
  const sentAnew = (evicted - tokensOf(removed) + packetTokens) * scale
  return { gain, rent, misses: sentAnew * (price.miss - price.hit) }
}

/** What a side request for `spans` digests costs, when it sends `hit` cached and `miss` other tokens. */
export function priceDigest(spans: number, hit: number, miss: number, price: Price): number {
  const output = THINKING_TOKENS + spans * ENTRY_TOKENS
  return hit * price.hit + (miss + CLOSING_TOKENS) * price.miss + output * price.output
}

/** What it would cost to digest the `lacking` nodes. */
export function priceDigestsOf({ history, config, route, cold }: Situation, lacking: readonly Node[]): number {
  const turns = new Set(lacking.map(node => node.turn)).size
  const spans = turns + Math.floor(tokensOf(lacking) / PART_TOKENS)
  const side = digestRoute(history.route ?? route, config)
  const { price } = tariffOf(side, config)
  if (!sameRoute(side, history.route)) return priceDigest(spans, 0, tokensOf(lacking) * history.scale, price)
  if (cold && sameRoute(route, history.route)) return priceDigest(spans, 0, history.size, price)
  const miss = withheldStep(history) ? 0 : unsentTokens(history)
  return priceDigest(spans, history.size - miss, miss, price)
}
