import type { Node } from '../../log/node.ts'
import { estimate } from '../../text/estimate.ts'
import { sum } from '../../text/lists.ts'
import { closedGates } from './gates.ts'
import type { Gate, Gating } from './gates.ts'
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

/** At the ceiling these gates give way, a row at a time, so that what was fetched again goes last. */
const YIELDING: readonly (readonly Gate[])[] = [
  ['recent'],
  ['recent', 'error', 'small'],
  ['recent', 'error', 'small', 'protected'],
]

function stubsFor({ history, config }: Gating, nodes: readonly Node[]): Stub[] {
  return nodes.flatMap(node => {
    const text = stubOf(node, history.credentials, config)
    const gain = (node.tokens - estimate(text) - MIN_GAIN_TOKENS) * history.scale
    return gain > 0 && text.length < node.chars ? [{ node, text, gain }] : []
  })
}

function passing(gating: Gating, waived: readonly Gate[]): Node[] {
  return gating.history.surface.filter(
    node => node.kind === 'result' && closedGates(node, gating).every(gate => waived.includes(gate)),
  )
}

/** Stubs for the results that pass every gate. */
export function ordinaryStubs(gating: Gating): Stub[] {
  return stubsFor(gating, passing(gating, []))
}

/** About the provider's tokens that they would remove, without the work of writing them. */
export function waitingTokens(gating: Gating): number {
  return Math.round(sum(passing(gating, []), node => Math.max(0, node.tokens - STUB_TOKENS)) * gating.history.scale)
}

/** Tokens by which the request is over the ceiling, over the size that a pass aims for, and over the window. */
export type Excess = Readonly<Record<'ceiling' | 'target' | 'window', number>>

/**
 * The ordinary stubs, and as many more as it takes, largest first. Results that the model has not seen go only to fit
 * the window. The newest stay too where stubs cannot reach the ceiling anyway, as under a huge anchored message.
 */
export function pressureStubs(gating: Gating, excess: Excess): Stub[] {
  const { history } = gating
  const stubs = new Map<Node, Stub>()
  let gained = 0
  const take = (nodes: readonly Node[], need: number): void => {
    for (const node of nodes
      .filter(candidate => candidate.tokens > STUB_TOKENS && !stubs.has(candidate))
      .sort((a, b) => b.tokens - a.tokens)) {
      if (gained >= need) return
      for (const stub of stubsFor(gating, [node])) {
        stubs.set(node, stub)
        gained += stub.gain
      }
    }
  }
  take(passing(gating, []), Infinity)
  const all = passing(gating, YIELDING.at(-1)!)
  const reachable = sum(all, node => Math.max(0, node.tokens - STUB_TOKENS)) * history.scale >= excess.ceiling
  const age = reachable ? 1 : IN_USE_STEPS
  for (const waived of YIELDING) {
    take(
      passing(gating, waived).filter(node => history.steps - node.step >= age),
      excess.target,
    )
  }
  take(all, excess.window)
  return [...stubs.values()]
}
