import { BATCH_TURNS } from './config.ts'
import { changesFile } from './conversation/actions.ts'
import type { History, Node } from './conversation/history.ts'
import { foldBlocker } from './conversation/limits.ts'
import { isActive, pressure, requestSize } from './conversation/situation.ts'
import type { Situation } from './conversation/situation.ts'
import { tariffOf } from './cost/prices.ts'
import { priceDigestsOf, priceFold } from './fold/price.ts'
import type { FoldPrice } from './fold/price.ts'
import { foldableRuns, tailOf } from './fold/region.ts'
import type { Runs } from './fold/region.ts'
import { ordinaryStubs, pressureStubs } from './stub/choose.ts'
import type { Stub } from './stub/choose.ts'

export type FoldPlan =
  | { readonly action: 'fold'; readonly runs: Runs }
  /** A fold is due, and lacks digests. */
  | { readonly action: 'digest'; readonly urgent: boolean }
  | { readonly action: 'wait'; readonly reason: 'blocked' | 'inactive' | 'nothing' | 'digests' | 'locked' }
  /** `progress` is the share of the fold's price that re-sending has cost so far. */
  | { readonly action: 'wait'; readonly reason: 'price'; readonly progress: number; readonly gain: number }

/** A fold that could be made. */
interface Candidate extends FoldPrice {
  readonly runs: Runs
  /** What the digests that it still needs would cost, or undefined if it has them all. */
  readonly digestCost?: number
}

/** The share of the ceiling that a fold must remove, since each one costs the model some detail. */
const MIN_GAIN_SHARE = 0.17
/** At the ceiling a smaller gain will do, but not one that the next step would use up. */
const MIN_URGENT_GAIN_SHARE = 0.04

/** A fold waits until re-sending has cost this many times its price. A task under way still needs what it has read. */
const PATIENCE = { betweenTurns: 1, midTurn: 1.25, editing: 2.5 }

/** Stubs at the ceiling aim for this share of it, so that they do not rewrite at every step. */
const RELIEF_SHARE = 0.8
/** The share of the window that results not yet seen may fill. */
const WINDOW_SHARE = 0.95
/** From this share of the ceiling on, a fold is near whatever it costs. */
const NEAR_SHARE = 0.8

/** The fold of all that `covered` accepts, if it would remove enough. */
function candidateFold(situation: Situation, urgent: boolean, covered: (node: Node) => boolean): Candidate | undefined {
  const { history, config, limits, route, cold } = situation
  const runs = foldableRuns(history, tailOf(limits, history.scale, urgent), covered)
  if (runs.length === 0) return undefined
  const price = priceFold(history, runs, limits.packet, tariffOf(route, config).price, cold)
  const minGain = (urgent ? MIN_URGENT_GAIN_SHARE : MIN_GAIN_SHARE) * limits.ceiling
  return price.gain >= minGain ? { runs, ...price } : undefined
}

/** Chooses between the `full` fold, which may need digests first, and one of what has been digested already. */
function bestFold(situation: Situation, urgent: boolean, full: Candidate): Candidate {
  const { ledger, config, route, digestsPaused } = situation
  const digested = (node: Node): boolean => ledger.spanOf(node)?.notes !== undefined
  const lacking = full.runs.flat().filter(node => node.index >= 0 && !digested(node))
  if (lacking.length === 0 || !config.digest.llm.enabled) return full
  if (digestsPaused && !config.prune.requireAuthoritativeDigest) return full

  const ready = candidateFold(situation, urgent, digested)
  if (digestsPaused) return ready ?? { ...full, digestCost: 0 }
  const digestCost = priceDigestsOf(situation, lacking)
  if (!ready || urgent) return { ...full, digestCost }
  const costOfKeeping = (full.gain - ready.gain) * tariffOf(route, config).price.miss
  return costOfKeeping < digestCost ? ready : { ...full, digestCost }
}

function isEditing({ surface }: History): boolean {
  const calls = surface.findLast(node => node.kind === 'assistant')?.calls ?? []
  return calls.some(changesFile)
}

function patienceOf(history: History, opensTurn: boolean): number {
  if (opensTurn) return PATIENCE.betweenTurns
  return isEditing(history) ? PATIENCE.editing : PATIENCE.midTurn
}

/**
 * Whether to fold before the coming request.
 * @param opensTurn - whether that request opens a turn.
 */
export function planFold(situation: Situation, opensTurn: boolean = situation.history.betweenTurns): FoldPlan {
  const { history, config, digestsPaused } = situation
  if (foldBlocker(config)) return { action: 'wait', reason: 'blocked' }
  if (history.locked) return { action: 'wait', reason: 'locked' }
  const urgent = pressure(situation) >= 1
  if (!urgent && !isActive(situation)) return { action: 'wait', reason: 'inactive' }

  const full = candidateFold(situation, urgent, () => true)
  if (!full) return { action: 'wait', reason: 'nothing' }
  const { runs, gain, rent, misses, digestCost } = bestFold(situation, urgent, full)

  const price = (misses + (digestCost ?? 0)) * patienceOf(history, opensTurn)
  const due = urgent || rent >= price
  if (!due) return { action: 'wait', reason: 'price', progress: rent / price, gain }
  if (digestCost === undefined) return { action: 'fold', runs }
  return digestsPaused ? { action: 'wait', reason: 'digests' } : { action: 'digest', urgent }
}

/** Whether old results are stubbed at the coming step, though the request is under the ceiling. */
export function stubsAreDue({ cold, forced, config }: Situation): boolean {
  return cold || forced || config.mode === 'always'
}

/** The results to stub before the coming request. Ask after any fold. */
export function planStubs(situation: Situation): Stub[] {
  const { history, config, limits, rules } = situation
  if (config.mode === 'off' || history.locked) return []
  const load = pressure(situation)
  if (load < 1) return stubsAreDue(situation) ? ordinaryStubs(history, config, rules) : []

  const size = requestSize(situation)
  const allowed = size / load
  return pressureStubs(history, config, rules, {
    ceiling: size - allowed,
    target: size - RELIEF_SHARE * allowed,
    window: size - WINDOW_SHARE * limits.window,
  })
}

/**
 * Whether to digest in the background as a turn ends. A batch costs a side request, so it waits until a fold
 * is near, unless `digest.everyTurns` is set below its default, which asks for eager digests.
 */
export function batchIsDue(situation: Situation): boolean {
  const { history, ledger, config, digestsPaused } = situation
  if (!config.digest.llm.enabled || digestsPaused || foldBlocker(config) || !isActive(situation)) return false
  const undigested = history.surface.filter(node => node.index >= 0 && !ledger.spanOf(node)?.notes)
  const { everyTurns } = config.digest
  const batchIsFull = new Set(undigested.map(node => node.turn)).size >= everyTurns
  const eager = everyTurns < BATCH_TURNS
  if (batchIsFull && (eager || pressure(situation) >= NEAR_SHARE)) return true
  return history.turn >= everyTurns && planFold(situation, true).action === 'digest'
}
