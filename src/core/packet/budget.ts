import { sum } from '../text/lists.ts'

/** What one layer asks of the packet's one budget, in tokens. */
export interface Demand {
  readonly wanted: number
  /** The part of that which is cut last. */
  readonly essential: number
  /** Its claim on the rest, beside the others'. */
  readonly weight: number
}

/** The most that essentials take, so that even then the model learns what was decided and where the work stands. */
const ESSENTIAL_SHARE = 0.9

/** Shares `room` by weight. What one does not need goes to the others. */
function byWeight(needs: readonly number[], weights: readonly number[], room: number): number[] {
  const shares = needs.map(() => 0)
  const easiestFirst = [...needs.keys()].sort((a, b) => needs[a]! / weights[a]! - needs[b]! / weights[b]!)
  let left = room
  let weightLeft = sum(weights, weight => weight)
  for (const at of easiestFirst) {
    shares[at] = Math.min(needs[at]!, (left * weights[at]!) / weightLeft)
    left -= shares[at]
    weightLeft -= weights[at]!
  }
  return shares
}

/** The tokens that each demand gets of `room`. */
export function share(demands: readonly Demand[], room: number): number[] {
  const essentials = demands.map(({ essential, wanted }) => Math.min(essential, wanted))
  const alike = demands.map(() => 1)
  const first = byWeight(essentials, alike, ESSENTIAL_SHARE * room)
  const needs = demands.map(({ wanted }, at) => wanted - first[at]!)
  const weights = demands.map(({ weight }) => weight)
  const second = byWeight(needs, weights, room - sum(first, tokens => tokens))
  return first.map((tokens, at) => tokens + second[at]!)
}
