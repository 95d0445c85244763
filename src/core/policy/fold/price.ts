import type { Price } from '../../config/config.ts'
import type { History } from '../../log/history.ts'
import { tokensOf } from '../../log/message.ts'
import type { Node } from '../../log/node.ts'
import { ABRIDGED_CHARS } from '../../notes/asking/request.ts'
import { spansExpected } from '../../notes/ledger.ts'
import type { Pins } from '../../notes/pins/pins.ts'
import { roughTokensOfPins } from '../../notes/pins/text.ts'
import { sum } from '../../text/lists.ts'
import { priceRewrite } from '../cost/caches.ts'
import type { Habits } from '../digests/habits.ts'
import type { Situation } from '../situation.ts'
import { isAbridged } from '../stub/gates.ts'
import { packetRoom } from './build.ts'
import type { Runs } from './region.ts'

/** About what the closing message of a side request takes. */
const CLOSING_TOKENS = 1000

/** The share of its budget that a first packet is expected to fill. A later one is expected to be like the last. */
const FIRST_PACKET_SHARE = 0.35

/** Money is in price × tokens; sizes are in the provider's tokens. */
export interface FoldPrice {
  /** How much smaller each request gets. */
  readonly gain: number
  /** How much of that the model is expected to fetch again. */
  readonly back: number
  /** What re-sending the rest has cost since the last fold. */
  readonly rent: number
  /** The cache misses that the fold and those fetches add. On a cold cache it saves some, and this is negative. */
  readonly misses: number
}

function expectedPacketTokens(pins: Pins, removed: readonly Node[], budget: number): number {
  const previous = removed.findLast(node => node.kind === 'packet')
  const packed = previous ? pins.inForceAt(previous) : []
  const newPins = roughTokensOfPins(pins.all.filter(pin => !packed.includes(pin)))
  return Math.min(packetRoom(removed, budget), previous?.tokens ?? FIRST_PACKET_SHARE * budget) + newPins
}

/** How many tokens of `removed` have been re-sent since the last fold, beyond what a packet would have taken. */
function resentTokens(history: History, removed: readonly Node[], packetTokens: number): number {
  const { steps, foldStep, inheritedSteps } = history
  let resent = 0
  let allowance = packetTokens
  for (const node of removed) {
    const excess = Math.max(0, node.tokens - allowance)
    resent += excess * (steps - Math.max(node.step, foldStep, inheritedSteps))
    allowance = Math.max(0, allowance - node.tokens)
  }
  return resent
}

export function priceFold({ history, pins, limits, caches, refetches }: Situation, runs: Runs): FoldPrice {
  const removed = runs.flat()
  const packetTokens = expectedPacketTokens(pins, removed, limits.packet)
  const gain = (tokensOf(removed) - packetTokens) * history.scale
  const back = refetches.expectedBack(removed) * history.scale
  const stayingOut = Math.max(0, 1 - back / Math.max(1, gain))
  const rent = resentTokens(history, removed, packetTokens) * history.scale * caches.meanHitPrice * stayingOut
  return { gain, back, rent, misses: priceRewrite(history, caches, removed[0]!, gain) + back * caches.price.miss }
}

/** What a side request for `spans` digests costs, when it sends `hit` cached and `miss` other tokens. */
export function priceDigest(spans: number, hit: number, miss: number, price: Price, habits: Habits): number {
  const output = habits.thinkingTokens + spans * habits.entryTokens
  return hit * price.hit + (miss + CLOSING_TOKENS) * price.miss + output * price.output
}

/** Whether a side request would repeat the conversation to a provider that no longer has it cached. */
export function sideRequestIsCold({ caches, digester }: Situation): boolean {
  return caches.latestCold && !digester.byTranscript
}

/** What it would cost to digest the `lacking` nodes. */
export function priceDigestsOf(situation: Situation, lacking: readonly Node[]): number {
  const { history, caches, digester } = situation
  if (lacking.length === 0) return 0
  const spans = spansExpected(lacking)
  const price = caches.sidePrice
  if (digester.byTranscript) {
    const shareOf = (node: Node): number => (isAbridged(situation, node) ? Math.min(1, ABRIDGED_CHARS / node.chars) : 1)
    const tokens = sum(lacking, node => node.tokens * shareOf(node))
    return priceDigest(spans, 0, tokens * history.scale, price, digester.habits)
  }
  const miss = sideRequestIsCold(situation) ? history.size : 0
  return priceDigest(spans, history.size - miss, miss, price, digester.habits)
}
