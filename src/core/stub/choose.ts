import type { Config } from '../config.ts'
import type { History, Node } from '../conversation/history.ts'
import { sum } from '../conversation/message.ts'
import { estimate } from '../text/estimate.ts'
import { closedGates, resultOf } from './gates.ts'
import type { Gate, Rules } from './gates.ts'
import { STUB_TOKENS, stubOf } from './text.ts'

export interface Stub {
  readonly node: Node
  readonly text: string
  /** In the provider's tokens. */
  readonly gain: number
}

/** A stub that gains less than this is left out: its message takes about as much besides its text. */
const MIN_GAIN_TOKENS = 8

/** Results of this many steps are taken to be in use. */
const IN_USE_STEPS = 6

/** Under pressure these gates give way, a row at a time. The others never do. */
const YIELDING: readonly (readonly Gate[])[] = [
  ['protected', 'recent'],
  ['protected', 'recent', 'error', 'small'],
]

function gatesOf(node: Node, rules: Rules): Gate[] {
  return closedGates(resultOf(node, node.call?.tool ?? '', node.step, node.rewritten), rules)
}

function stubsFor(history: History, nodes: readonly Node[], config: Config): Stub[] {
  return nodes.flatMap(node => {
    const text = stubOf(node, config)
    const gain = (node.tokens - estimate(text) - MIN_GAIN_TOKENS) * history.scale
    return gain > 0 && text.length < node.chars ? [{ node, text, gain }] : []
  })
}

function passing(history: History, rules: Rules, waived: readonly Gate[]): Node[] {
  return history.surface.filter(
    node => node.kind === 'result' && gatesOf(node, rules).every(gate => waived.includes(gate)),
  )
}

/** Stubs for the results that pass every gate. */
export function ordinaryStubs(history: History, config: Config, rules: Rules): Stub[] {
  return stubsFor(history, passing(history, rules, []), config)
}

/** How many large results each gate is the first to hold back. */
export function heldBack(history: History, rules: Rules): Map<Gate, number> {
  const counts = new Map<Gate, number>()
  for (const node of history.surface.filter(each => each.kind === 'result')) {
    const gates = gatesOf(node, rules)
    const [first] = gates
    if (!first || gates.includes('small') || gates.includes('rewritten')) continue
    counts.set(first, (counts.get(first) ?? 0) + 1)
  }
  return counts
}

/** Tokens by which the request is over the ceiling, over the size that a pass aims for, and over the window. */
export type Excess = Readonly<Record<'ceiling' | 'target' | 'window', number>>

/**
 * The ordinary stubs, and as many more as it takes, largest first. Results that the model has not seen go only to fit
 * the window. The newest stay too where stubs cannot reach the ceiling anyway, as under a huge anchored message.
 */
export function pressureStubs(history: History, config: Config, rules: Rules, excess: Excess): Stub[] {
  const stubs = new Map<Node, Stub>()
  let gained = 0
  const take = (nodes: readonly Node[], need: number): void => {
    for (const node of nodes
      .filter(candidate => candidate.tokens > STUB_TOKENS && !stubs.has(candidate))
      .sort((a, b) => b.tokens - a.tokens)) {
      if (gained >= need) return
      for (const stub of stubsFor(history, [node], config)) {
        stubs.set(node, stub)
        gained += stub.gain
      }
    }
  }
  take(passing(history, rules, []), Infinity)
  const all = passing(history, rules, YIELDING.at(-1)!)
  const reachable = sum(all, node => Math.max(0, node.tokens - STUB_TOKENS)) * history.scale >= excess.ceiling
  const age = reachable ? 1 : IN_USE_STEPS
  for (const waived of YIELDING) {
    take(
      passing(history, rules, waived).filter(node => history.steps - node.step >= age),
      excess.target,
    )
  }
  take(all, excess.window)
  return [...stubs.values()]
}
