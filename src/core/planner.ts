import { BATCH_TURNS } from './config.ts'
import type { Config } from './config.ts'
import type { History, Node } from './conversation/history.ts'
import { foldBlocker, TAIL_STEPS } from './conversation/limits.ts'
import type { Limits } from './conversation/limits.ts'
import { sameRoute, sum, tokensOf } from './conversation/message.ts'
import type { Route } from './conversation/message.ts'
import { digestRoute, tariffOf } from './cost/prices.ts'
import { PART_TOKENS } from './digest/ledger.ts'
import type { Ledger } from './digest/ledger.ts'
import { withheldStep } from './digest/request.ts'
import { priceDigest, priceFold } from './fold/price.ts'
import { foldableRuns } from './fold/region.ts'
import { ordinaryStubs, pressureStubs } from './stub/choose.ts'
import type { Stub } from './stub/choose.ts'
import type { Rules } from './stub/gates.ts'

/** All that a decision depends on. */
export interface Situation {
  readonly history: History
  readonly ledger: Ledger
  /** With this conversation's own settings applied. */
  readonly config: Config
  readonly limits: Limits
  /** The request size at which native compaction would start. */
  readonly nativeStart: number
  readonly rules: Rules
  /** The route of the coming request. */
  readonly route: Route
  /** Estimated tokens of the messages that the coming step adds. */
  readonly incoming: number
  readonly cold: boolean
  /** Whether the user asked for a stub pass. */
  readonly forced: boolean
  /** Whether no digest may be asked for now. */
  readonly digestsPaused: boolean
}

export type FoldPlan =
  | { readonly action: 'fold'; readonly runs: readonly (readonly Node[])[] }
  /** A fold is due, and lacks digests. */
  | { readonly action: 'digest'; readonly urgent: boolean }
  | { readonly action: 'wait'; readonly reason: 'blocked' | 'inactive' | 'nothing' | 'digests' | 'locked' }
  /** `progress` is the share of the fold's price that re-sending has cost so far. */
  | { readonly action: 'wait'; readonly reason: 'price'; readonly progress: number; readonly gain: number }

/** Room under the ceiling for the error of the estimate, and for context that the host adds after us. */
const MARGIN = 0.03
const UNMEASURED_MARGIN = 0.15
/** A fold must shrink the request by this share of the ceiling. Each one costs the user a wait and the model some detail. */
const MIN_GAIN = { urgent: 0.04, paying: 0.17 }
/** In the middle of a task a fold waits until re-sending has cost this many times its price, and longer while the model writes files from what it read. */
const PATIENCE = { midTurn: 1.25, writing: 2.5 }
/** Hard pressure stubs down to this share of the ceiling, so that it does not rewrite at every step. */
const RELIEF = 0.8
/** Results not yet seen may fill this share of the window. */
const WINDOW_SHARE = 0.95
/** From this share of the ceiling on, a fold is near whatever it costs. */
const NEAR = 0.8

/** The size of the coming request, in the provider's tokens. */
export function requestSize({ history, incoming }: Pick<Situation, 'history' | 'incoming'>): number {
  return Math.round(history.size + incoming * history.scale)
}

export function isActive(situation: Situation): boolean {
  return (
    situation.history.foldStep > 0 ||
    Math.max(situation.history.peak, requestSize(situation)) >= situation.limits.activation
  )
}

function unmeasured({ history, incoming }: Situation): number {
  return (incoming + sum(history.surface, node => (history.seen(node) ? 0 : node.tokens))) * history.scale
}

/** The request as a share of what it may be: 1 is the ceiling, or just short of where native compaction would start. */
function pressure(situation: Situation): number {
  const { history, limits, incoming } = situation
  // The host goes by reported usage, or by four characters a token where that gives more.
  const hostEstimate = history.header.chars / 4 + incoming + sum(history.surface, node => node.chars / 4 + 12)
  return Math.max(
    (requestSize(situation) + UNMEASURED_MARGIN * unmeasured(situation)) / (limits.ceiling * (1 - MARGIN)),
    Math.max(hostEstimate, requestSize(situation)) / (situation.nativeStart * (1 - MARGIN)),
  )
}

/** What it would cost to digest every span that has no model digest. */
function digestPrice(situation: Situation, lacking: readonly Node[]): number {
  const { history, config, route, cold } = situation
  const spans = new Set(lacking.map(node => node.turn)).size + Math.floor(tokensOf(lacking) / PART_TOKENS)
  const side = digestRoute(history.route ?? route, config)
  const { price } = tariffOf(side, config)
  if (!sameRoute(side, history.route)) return priceDigest(spans, 0, tokensOf(lacking) * history.scale, price)
  const miss =
    cold && sameRoute(route, history.route)
      ? history.size
      : withheldStep(history)
        ? 0
        : unmeasured({ ...situation, incoming: 0 })
  return priceDigest(spans, history.size - miss, miss, price)
}

function isWriting({ surface }: History): boolean {
  return (
    surface
      .findLast(node => node.kind === 'assistant')
      ?.calls.some(call => /^(?:multi)?(?:edit|write)|patch/i.test(call.tool)) === true
  )
}

/**
 * Whether to fold before the coming request.
 * @param between - whether that request opens a turn.
 */
export function planFold(situation: Situation, between: boolean = situation.history.betweenTurns): FoldPlan {
  const { history, ledger, config, limits, cold } = situation
  if (foldBlocker(config)) return { action: 'wait', reason: 'blocked' }
  if (history.locked) return { action: 'wait', reason: 'locked' }
  const urgent = pressure(situation) >= 1
  if (!urgent && !isActive(situation)) return { action: 'wait', reason: 'inactive' }

  const tail = {
    tokens: limits.tail / history.scale,
    steps: TAIL_STEPS,
    limit: Math.max(limits.ceiling / 3, urgent ? 0 : 2 * limits.tail) / history.scale,
  }
  const { price } = tariffOf(situation.route, config)
  const option = (
    covered: (node: Node) => boolean,
  ): { runs: Node[][]; gain: number; rent: number; misses: number } | undefined => {
    const runs = foldableRuns(history, tail, covered)
    const priced = runs.length > 0 ? priceFold(history, runs, limits.packet, price, cold) : undefined
    return priced && priced.gain >= (urgent ? MIN_GAIN.urgent : MIN_GAIN.paying) * limits.ceiling
      ? { runs, ...priced }
      : undefined
  }
  const full = option(() => true)
  if (!full) return { action: 'wait', reason: 'nothing' }

  const authoritative = (node: Node): boolean => ledger.spanOf(node)?.notes !== undefined
  const lacking = config.digest.llm.enabled
    ? full.runs.flat().filter(node => node.index >= 0 && !authoritative(node))
    : []
  const asking = lacking.length > 0 && !situation.digestsPaused
  const digestCost = asking ? digestPrice(situation, lacking) : 0
  const ready =
    lacking.length === 0 || (!asking && !config.prune.requireAuthoritativeDigest) ? full : option(authoritative)

  // Digests that are already paid for are used alone when what they leave costs less to keep than to digest.
  const enough = ready && (!asking || (!urgent && (full.gain - ready.gain) * price.miss < digestCost))
  const best = enough ? ready : full
  const cost =
    (best.misses + (enough ? 0 : digestCost)) * (between ? 1 : isWriting(history) ? PATIENCE.writing : PATIENCE.midTurn)
  if (!urgent && best.rent < cost) {
    return { action: 'wait', reason: 'price', progress: best.rent / cost, gain: best.gain }
  }
  if (enough) return { action: 'fold', runs: ready.runs }
  return asking ? { action: 'digest', urgent } : { action: 'wait', reason: 'digests' }
}

/** The results to stub before the coming request. Ask after any fold. */
export function planStubs(situation: Situation): Stub[] {
  const { history, config, limits, rules } = situation
  if (!config.enabled || config.mode === 'off' || history.locked) return []
  const size = requestSize(situation)
  const load = pressure(situation)
  if (load >= 1) {
    return pressureStubs(history, config, rules, {
      ceiling: size * (1 - 1 / load),
      target: size * (1 - RELIEF / load),
      window: size - limits.window * WINDOW_SHARE,
    })
  }
  return situation.cold || situation.forced || config.mode === 'always' ? ordinaryStubs(history, config, rules) : []
}

/**
 * Whether to digest in the background as a turn ends. A batch costs a side request, so it waits until a fold
 * is near, unless `digest.everyTurns` is set below its default, which asks for eager digests.
 */
export function batchIsDue(situation: Situation): boolean {
  const { history, ledger, config } = situation
  if (!config.digest.llm.enabled || situation.digestsPaused || foldBlocker(config) || !isActive(situation)) return false
  const turns = new Set(
    history.surface.filter(node => node.index >= 0 && !ledger.spanOf(node)?.notes).map(node => node.turn),
  )
  const { everyTurns } = config.digest
  if (turns.size >= everyTurns && (everyTurns < BATCH_TURNS || pressure(situation) >= NEAR)) return true
  return history.turn >= everyTurns && planFold(situation, true).action === 'digest'
}
