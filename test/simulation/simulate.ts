import * as fc from 'fast-check'
import { sequence } from './actions.ts'
import { sequence as workspaceSequence } from './workspace/actions.ts'
import { World as WorkspaceWorld } from './workspace/world.ts'
import { World } from './world.ts'

/** By name, each simulation and how many sequences it plays unless told. */
export const SIMULATIONS = {
  conversation: { sequence, World, runs: 1000 },
  workspace: { sequence: workspaceSequence, World: WorkspaceWorld, runs: 300 },
}

/**
 * Plays `runs` sequences from `seed`.
 * @returns how often each thing happened.
 * @throws with the first sequence that breaks a promise, shrunk if `shrink`.
 */
export async function simulate({ name = 'conversation', runs, seed, shrink = false, progress }) {
  const simulation = SIMULATIONS[name]
  const counts = { sequences: 0 }
  const count = (what, by = 1) => {
    counts[what] = (counts[what] ?? 0) + by
  }
  await fc.assert(
    fc.asyncProperty(simulation.sequence, async given => {
      await new simulation.World(count).play(given)
      counts.sequences++
      progress?.(counts.sequences)
    }),
    { numRuns: runs, seed, endOnFailure: !shrink, unbiased: true },
  )
  return counts
}
