import * as fc from 'fast-check'
import { sequence } from './actions.ts'
import { World } from './world.ts'

/**
 * Plays `runs` sequences from `seed`.
 * @returns how often each thing happened.
 * @throws with the first sequence that breaks a promise, shrunk if `shrink`.
 */
export async function simulate({ runs, seed, shrink = false, progress }) {
  const counts = { sequences: 0 }
  await fc.assert(
    fc.asyncProperty(sequence, async given => {
      await new World(counts).play(given)
      counts.sequences++
      progress?.(counts.sequences)
    }),
    { numRuns: runs, seed, endOnFailure: !shrink, unbiased: true },
  )
  return counts
}
