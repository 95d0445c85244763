import { z } from 'zod'
import type { SideUsage } from '../notes/stored.ts'
import { whyNoCost } from '../policy/cost/saving.ts'
import type { Figures } from '../state/figures.ts'

/** What one conversation adds to the saving over all of them. Its dollars count only if it is `priced`. */
const Tally = z.object({
  steps: z.number(),
  savedTokens: z.number(),
  cost: z.number(),
  nativeCost: z.number(),
  priced: z.boolean(),
})
export type Tally = z.output<typeof Tally>

/**
 * The stored tallies, by conversation. `stamp` says what each was made from, and null is a log that could not be read.
 */
export const TotalsRow = z.object({
  version: z.literal(1),
  entries: z.record(z.string(), z.object({ stamp: z.string(), tally: Tally.nullable() })),
})
export type TotalsRow = z.output<typeof TotalsRow>

export function tallyOf({ steps, saving }: Figures, side: SideUsage): Tally {
  const { saved: savedTokens, cost, nativeCost } = saving
  return { steps, savedTokens, cost: cost + side.cost, nativeCost, priced: whyNoCost(saving, steps) === null }
}

export function tallySince(start: Tally, now: Tally): Tally {
  return {
    steps: now.steps - start.steps,
    savedTokens: now.savedTokens - start.savedTokens,
    cost: now.cost - start.cost,
    nativeCost: now.nativeCost - start.nativeCost,
    priced: now.priced,
  }
}
