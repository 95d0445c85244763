import { BATCH_TURNS } from '../config/config.ts'
import { tokensOf } from '../log/message.ts'
import type { Node } from '../log/node.ts'
import { sum } from '../text/lists.ts'
import { priceRewrite } from './cost/caches.ts'
import { type FoldPrice, priceDigestsOf, priceFold, sideRequestIsCold } from './fold/price.ts'
import { foldableRuns, type Runs, tailOf } from './fold/region.ts'
import { foldBlocker } from './limits.ts'
import { isActive, nativeIsDue, pressure, requestSize, type Situation } from './situation.ts'
import { ordinaryStubs, pressureStubs, type Stub } from './stub/choose.ts'

export type FoldPlan =
  | { readonly action: 'fold'; readonly runs: Runs }
  /** A fold is due, and its digests are to be asked for or are on their way. Only an `urgent` one holds the step. */
  | { readonly action: 'digest'; readonly urgent: boolean }
  | {
      readonly action: 'wait'
      readonly reason: 'blocked' | 'inactive' | 'nothing' | 'digests' | 'locked' | 'cache' | 'needed'
    }
  /** `progress` is the share of the fold's price that re-sending has cost so far. */
  | { readonly action: 'wait'; readonly reason: 'price'; readonly progress: number; readonly gain: number }

/** A fold that could be made. */
interface Candidate extends FoldPrice {
  readonly runs: Runs
}

/** The share of the ceiling that a fold must remove, since each one costs the model some detail. */
const MIN_GAIN_SHARE = 0.14
/** At the ceiling, or with its digests paid for, a smaller gain will do, but not one that a step would use up. */
const MIN_URGENT_GAIN_SHARE = 0.04

/** A fold that the user asks for need only remove this many tokens, or that smaller share if it is less. */
const MIN_ASKED_GAIN_TOKENS = 2000

/** Under the ceiling no fold is made of which more than this share is expected back. */
const MAX_BACK_SHARE = 1 / 2

/** Re-fetched text has piled up when a fold that leaves it gains less than this share of one that takes it. */
const MIN_SPARING_SHARE = 3 / 4
/** A fold is due once re-sending has cost this share of its price, since each step costs more than the last. */
const DUE_SHARE = 0.7

/** The share of the ceiling that is left for the work to grow into while a digest is written: at least, and at most. */
const LEAD_SHARE = { least: 0.1, most: 0.4 }
/** It is this many times the expected growth, since one large result can be worth many steps. */
const LEAD_FACTOR = 2

/** A message that would take more than this share of a packet cannot be whole in it beside everything else. */
const LARGE_MESSAGE_SHARE = 0.75

/** Rewrites at the ceiling aim for this share of it, so that they do not rewrite at every step. */
const RELIEF_SHARE = 0.8
/** Where they cannot get there, they wait until a pass removes this share of the ceiling. */
const MIN_PASS_SHARE = 0.1
/** The share of the window that results not yet seen may fill. */
const WINDOW_SHARE = 0.95

/**
 * A message too large for any packet stays as it is, until the ceiling forces it out. Even then it stays for the turn
 * after its own, which is when people ask about what they pasted, unless the window cannot hold it.
 */
function staysRaw(situation: Situation, node: Node, urgent: boolean): boolean {
  const { history, limits } = situation
  if (node.kind !== 'words' || node.tokens <= LARGE_MESSAGE_SHARE * limits.packet) return false
  if (!urgent) return true
  const windowHoldsIt = !nativeIsDue(situation) && requestSize(situation) < WINDOW_SHARE * limits.window
  return history.turn - node.turn <= 1 && windowHoldsIt
}

/** The fold of all that `covered` accepts, if there is any. */
function candidateFold(situation: Situation, urgent: boolean, covered: (node: Node) => boolean): Candidate | undefined {
  const { history, limits } = situation
  const foldable = (node: Node): boolean => covered(node) && !staysRaw(situation, node, urgent)
  const runs = foldableRuns(history, tailOf(limits, history.scale, urgent), foldable)
  return runs.length > 0 ? { runs, ...priceFold(situation, runs) } : undefined
}

/**
 * Whether a fold near the ceiling leaves what the model has fetched again. At the ceiling that goes only if it must.
 * Under it, it goes once it has piled up, since each fold that left it would pay for it anew and gain little.
 */
function sparesRefetched(situation: Situation, urgent: boolean): boolean {
  const sparingGain = candidateFold(situation, urgent, node => !situation.refetches.cameBack(node))?.gain ?? 0
  if (urgent) {
    const size = requestSize(situation)
    return size - sparingGain <= (RELIEF_SHARE * size) / pressure(situation)
  }
  const whole = candidateFold(situation, urgent, () => true)
  const isStillNeeded = whole !== undefined && whole.back > MAX_BACK_SHARE * whole.gain
  return isStillNeeded || sparingGain >= MIN_SPARING_SHARE * (whole?.gain ?? 0)
}

/** Whether the request would reach the ceiling before a digest that is asked for any later could arrive. */
function ceilingIsNear(situation: Situation): boolean {
  const { history, limits, digester } = situation
  const { stepMs, stepTokens } = history.traffic
  const growth = (digester.habits.ms / stepMs) * stepTokens * history.scale
  const lead = Math.min(LEAD_SHARE.most, Math.max(LEAD_SHARE.least, (LEAD_FACTOR * growth) / limits.ceiling))
  return pressure(situation) >= 1 - lead
}

/** Whether a node may go as things stand: by a model's digest, or where none can be had, by a deterministic one. */
function mayGo({ config, ledger, digester }: Situation, node: Node): boolean {
  const noModelDigests = !config.digest.llm.enabled || digester.state === 'paused'
  if (noModelDigests && !config.prune.requireAuthoritativeDigest) return true
  return node.index < 0 || ledger.spanOf(node)?.notes !== undefined
}

/** The fold that the user has asked for, whatever it costs, if one would remove enough. */
function askedFold(situation: Situation): FoldPlan | undefined {
  const { limits, digester } = situation
  const leastGain = Math.min(MIN_ASKED_GAIN_TOKENS, MIN_URGENT_GAIN_SHARE * limits.ceiling)
  const full = candidateFold(situation, false, () => true)
  if (!full || full.gain < leastGain) return undefined
  const lacksDigests = full.runs.flat().some(node => !mayGo(situation, node))
  const mayGetThem = digester.state === 'running' || (digester.state === 'idle' && !digester.prepared)
  if (lacksDigests && mayGetThem) return { action: 'digest', urgent: false }
  const ready = candidateFold(situation, false, node => mayGo(situation, node))
  if (ready && ready.gain >= leastGain) return { action: 'fold', runs: ready.runs }
  return { action: 'wait', reason: 'digests' }
}

/** Whether to fold before the coming request. */
export function planFold(situation: Situation): FoldPlan {
  const { history, config, limits, digester } = situation
  if (foldBlocker(config)) return { action: 'wait', reason: 'blocked' }
  if (history.locked) return { action: 'wait', reason: 'locked' }
  const urgent = pressure(situation) >= 1
  const asked = situation.asked && !urgent ? askedFold(situation) : undefined
  if (asked) return asked
  const near = ceilingIsNear(situation)
  if (!near && requestSize(situation) < limits.activation) return { action: 'wait', reason: 'inactive' }
  const gains = (fold: Candidate, share: number): boolean => fold.gain >= share * limits.ceiling
  const staysOut = (fold: Candidate): boolean => urgent || fold.back <= MAX_BACK_SHARE * fold.gain
  // Digests that came quickly make the ceiling seem less near than when they were asked for.
  const wasNear = digester.prepared && pressure(situation) >= 1 - LEAD_SHARE.most
  const spares = (near || wasNear) && sparesRefetched(situation, urgent)
  const isWanted = (node: Node): boolean => !spares || !situation.refetches.cameBack(node)

  // First what can go now. Digests that were written for a fold are paid for, and each step makes it dearer.
  const ready = candidateFold(situation, urgent, node => isWanted(node) && mayGo(situation, node))
  if (ready && staysOut(ready)) {
    const isPrepared = (urgent || digester.prepared) && gains(ready, MIN_URGENT_GAIN_SHARE)
    const isDue = gains(ready, MIN_GAIN_SHARE) && (near || ready.rent >= ready.misses * DUE_SHARE)
    if (isPrepared || isDue) return { action: 'fold', runs: ready.runs }
  }

  // Then whether to get digests for the rest.
  const full = candidateFold(situation, urgent, isWanted)
  if (!full || !gains(full, urgent ? MIN_URGENT_GAIN_SHARE : MIN_GAIN_SHARE)) {
    return { action: 'wait', reason: 'nothing' }
  }
  if (digester.state === 'running') return { action: 'digest', urgent }
  const lacking = full.runs.flat().filter(node => !mayGo(situation, node))
  // Near the ceiling such history is digested all the same, so that no step has to wait there.
  const isWorthPreparing = near && tokensOf(lacking) * history.scale >= MIN_GAIN_SHARE * limits.ceiling
  if (!staysOut(full) && !isWorthPreparing) return { action: 'wait', reason: 'needed' }
  const price = (full.misses + priceDigestsOf(situation, lacking)) * DUE_SHARE
  if (!near && full.rent < price) {
    return { action: 'wait', reason: 'price', progress: full.rent / price, gain: full.gain }
  }
  if (digester.state === 'paused') return { action: 'wait', reason: 'digests' }
  // The coming request fills the cache again. A side request beside it would pay for the conversation a second time.
  if (!urgent && sideRequestIsCold(situation)) return { action: 'wait', reason: 'cache' }
  return { action: 'digest', urgent }
}

/** Whether `stubs` are written at the coming step, though the request is under the ceiling. */
export function stubsAreDue({ history, caches, asked, config }: Situation, stubs: readonly Stub[]): boolean {
  if (asked === 'shrink' || config.mode === 'always') return true
  const [first] = stubs
  if (!first || !caches.cold) return false
  const gain = sum(stubs, stub => stub.gain)
  return priceRewrite(history, caches, first.node, gain) <= 0
}

function stubsAtCeiling(situation: Situation): Stub[] {
  const { limits } = situation
  const size = requestSize(situation)
  const allowed = size / pressure(situation)
  const excess = {
    ceiling: size - allowed,
    target: size - RELIEF_SHARE * allowed,
    window: size - WINDOW_SHARE * limits.window,
  }
  const stubs = pressureStubs(situation, excess)
  const worthTheCache = sum(stubs, stub => stub.gain) >= MIN_PASS_SHARE * limits.ceiling
  return worthTheCache || excess.window > 0 || nativeIsDue(situation) ? stubs : []
}

/** The results to stub before the coming request. Ask after any fold. */
export function planStubs(situation: Situation): Stub[] {
  const { history, config, caches, asked } = situation
  if (config.mode === 'off' || history.locked) return []
  const pressed = pressure(situation) >= 1 ? stubsAtCeiling(situation) : []
  if (pressed.length > 0) return pressed
  // An ordinary step must not pay for making stubs that it will not write.
  if (!caches.cold && asked !== 'shrink' && config.mode !== 'always') return []
  const stubs = ordinaryStubs(situation)
  return stubsAreDue(situation, stubs) ? stubs : []
}

/**
 * Why to start a batch as a turn ends, if at all: for a fold that the next turn would want, or because
 * `digest.everyTurns` is set below its default, which asks for eager digests.
 */
export function batchAtTurnEnd(situation: Situation): 'for a fold' | 'eager' | undefined {
  const { history, ledger, config, digester } = situation
  const { everyTurns, llm } = config.digest
  if (!llm.enabled || digester.state !== 'idle' || foldBlocker(config)) return undefined
  const active = isActive(situation)
  // With one slot, this pause is the only chance before the ceiling.
  const mayFoldNext = situation.asked !== undefined || (active && (history.turn >= everyTurns || digester.oneSlot))
  if (mayFoldNext && planFold(situation).action === 'digest') return 'for a fold'
  if (!active || everyTurns >= BATCH_TURNS) return undefined
  const undigested = history.surface.filter(node => node.index >= 0 && !ledger.spanOf(node)?.notes)
  return new Set(undigested.map(node => node.turn)).size >= everyTurns ? 'eager' : undefined
}
