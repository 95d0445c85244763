import type { Price } from '../config.ts'
import type { History, Node } from '../conversation/history.ts'
import { sum, tokensOf } from '../conversation/message.ts'
import { packetRoom } from './build.ts'

/** What a digest reply is expected to take: thinking, and an entry for each span. */
const THINKING_TOKENS = 1000
const ENTRY_TOKENS = 175
const CLOSING_TOKENS = 250

/** The first packet is expected to fill this much of its budget, and a later one to be like the last. */
const FILL = 0.35

/** Money is in price × tokens; sizes are in the provider's tokens. */
export interface FoldPrice {
  /** How much smaller each request gets. */
  readonly gain: number
  /** What re-sending that has cost since the last fold. */
  readonly rent: number
  /** The cache misses that the fold adds to the next request. On a cold cache it saves some, and this is negative. */
  readonly misses: number
}

export function priceFold(
  history: History,
  runs: readonly (readonly Node[])[],
  packetBudget: number,
  price: Price,
  cold: boolean,
): FoldPrice {
  const { surface, steps, foldStep, scale } = history
  const removed = runs.flat()
  const packet = Math.min(
    packetRoom(removed, packetBudget),
    removed.findLast(node => node.kind === 'packet')?.tokens ?? FILL * packetBudget,
  )
  const gain = (tokensOf(removed) - packet) * scale

  let rent = 0
  let allowance = packet
  for (const node of removed) {
    rent += Math.max(0, node.tokens - Math.max(0, allowance)) * (steps - Math.max(node.step, foldStep))
    allowance -= node.tokens
  }
  const cached = sum(surface.slice(surface.indexOf(removed[0]!)), node => (history.seen(node) ? node.tokens : 0))
  const misses = cold ? -gain * price.miss : (cached - tokensOf(removed) + packet) * scale * (price.miss - price.hit)
  return { gain, rent: rent * scale * price.hit, misses }
}

/** What a side request for `spans` digests costs, when it sends `hit` cached and `miss` other tokens. */
export function priceDigest(spans: number, hit: number, miss: number, price: Price): number {
  return (
    hit * price.hit + (miss + CLOSING_TOKENS) * price.miss + (THINKING_TOKENS + spans * ENTRY_TOKENS) * price.output
  )
}
