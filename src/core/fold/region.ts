import type { History, Node } from '../conversation/history.ts'
import { tokensOf } from '../conversation/message.ts'

/** Nodes that stay or go together: one message, or an assistant message through its last result. */
function unitsOf(surface: readonly Node[]): Node[][] {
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

/** The nodes that stay in place however old they are. */
export function anchoredNodes(history: History): Set<Node> {
  const anchored = new Set<Node>()
  const scopes = new Set<string>()
  let answered = false
  for (let at = history.surface.length - 1; at >= 0; at--) {
    const node = history.surface[at]!
    if (node.kind === 'fixed') {
      anchored.add(node)
    } else if (node.scopes.length > 0) {
      if (node.scopes.some(scope => !scopes.has(scope))) anchored.add(node)
      for (const scope of node.scopes) scopes.add(scope)
    } else if (node.kind === 'assistant') {
      if (answered || node.calls.length > 0 || node.text === '') continue
      anchored.add(node)
      answered = true
    } else if (history.turnOpen && node.turn === history.turn && node.index >= 0 && node.kind !== 'result') {
      if (node.opening || node.kind === 'words' || node.source === 'skill-invocation') anchored.add(node)
    }
  }
  return anchored
}

export interface Tail {
  /** Estimated tokens to keep at least. */
  readonly tokens: number
  /** Steps to keep at least, as long as they take no more than half of `limit`. */
  readonly steps: number
  /** The tail stops short of a step that would take it past this. Results not yet seen stay regardless. */
  readonly limit: number
}

/**
 * The stretches of the surface that a fold may replace, in order: what lies before the tail and
 * between anchored nodes. Each holds whole steps, so no call is parted from its result.
 * @param covered - whether a digest stands for a node. One that is not covered stays like an anchored one.
 */
export function foldableRuns(history: History, tail: Tail, covered: (node: Node) => boolean): Node[][] {
  const units = unitsOf(history.surface)
  let cut = units.length
  for (let kept = 0; cut > 0; cut--) {
    const unit = units[cut - 1]!
    if (unit[0]!.kind === 'packet') break
    const tokens = tokensOf(unit)
    const unseen = unit.some(node => history.awaited(node))
    const wanted =
      kept < tail.tokens || (history.steps - unit[0]!.step <= tail.steps && kept + tokens <= tail.limit / 2)
    if (!unseen && (!wanted || kept + tokens > tail.limit)) break
    kept += tokens
  }

  const anchored = anchoredNodes(history)
  const runs: Node[][] = [[]]
  for (const unit of units.slice(0, cut)) {
    if (unit.every(node => !anchored.has(node) && (node.index < 0 || covered(node)))) runs.at(-1)!.push(...unit)
    else runs.push([])
  }
  return runs.filter(run => run.some(node => node.kind !== 'marker') || run.length > 1)
}
