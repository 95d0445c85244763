import type { History } from '../../log/history.ts'
import { tokensOf } from '../../log/message.ts'
import type { Node } from '../../log/node.ts'
import { TAIL_STEPS } from '../limits.ts'
import type { Limits } from '../limits.ts'
import { anchoredNodes } from './anchors.ts'

/** Stretches of the surface, in order. Each holds whole steps, so no call is parted from its result. */
export type Runs = readonly (readonly Node[])[]

/** The newest history, which a fold leaves. Sizes are in estimated tokens. */
export interface Tail {
  /** Tokens to keep at least. */
  readonly tokens: number
  /** The tail stops short of an older step that would take it past this. Results not yet seen stay regardless. */
  readonly limit: number
  /** The latest `TAIL_STEPS` steps stay as long as they fit in this. */
  readonly recentLimit: number
}

/** The share of the ceiling that the tail may take there, so that a large `tailTokens` cannot prevent a fold. */
const MAX_TAIL_SHARE = 1 / 3
/** The tail may grow to this many times its size, since it is made of whole steps. */
const OVERSHOOT_FACTOR = 2
/** The share of the ceiling that the latest steps may take. Large ones are dear to send anew. */
const RECENT_STEPS_SHARE = 1 / 6

/** @param urgent - whether the request is at the ceiling. */
export function tailOf(limits: Limits, scale: number, urgent: boolean): Tail {
  const limit = Math.min(OVERSHOOT_FACTOR * limits.tail, urgent ? MAX_TAIL_SHARE * limits.ceiling : Infinity)
  const recentLimit = (RECENT_STEPS_SHARE * limits.ceiling) / scale
  return { tokens: limits.tail / scale, limit: limit / scale, recentLimit }
}

/** Nodes that stay or go together: one message, or an assistant message through its last result. */
export function unitsOf(surface: readonly Node[]): Node[][] {
  const units: Node[][] = []
  let caller = -1
  for (const node of surface) {
    if (node.kind === 'result' && caller >= 0) {
      units[caller]!.push(...units.splice(caller + 1).flat(), node)
      continue
    }
    if (node.kind === 'assistant') caller = node.calls.length > 0 ? units.length : -1
    units.push([node])
  }
  return units
}

function beforeTail(history: History, units: readonly Node[][], tail: Tail): Node[][] {
  let cut = units.length
  for (let kept = 0; cut > 0; cut--) {
    const unit = units[cut - 1]!
    if (unit[0]!.kind === 'packet') break
    const withUnit = kept + tokensOf(unit)
    const unseen = unit.some(node => history.awaited(node))
    const recent = history.steps - unit[0]!.step <= TAIL_STEPS && withUnit <= tail.recentLimit
    const fills = kept < tail.tokens && withUnit <= tail.limit
    if (!unseen && !recent && !fills) break
    kept = withUnit
  }
  return units.slice(0, cut)
}

/**
 * What a fold may replace: all that lies before the tail and between anchored nodes.
 * @param covered - whether a digest stands for a node. One that is not covered stays like an anchored one.
 */
export function foldableRuns(history: History, tail: Tail, covered: (node: Node) => boolean): Node[][] {
  const anchored = anchoredNodes(history)
  const mayGo = (node: Node): boolean => !anchored.has(node) && (node.index < 0 || covered(node))
  const runs: Node[][] = [[]]
  for (const unit of beforeTail(history, unitsOf(history.surface), tail)) {
    if (unit.every(mayGo)) runs.at(-1)!.push(...unit)
    else runs.push([])
  }
  // A lone marker would only be replaced by another.
  return runs.filter(run => run.length > 1 || run.some(node => node.kind !== 'marker'))
}
