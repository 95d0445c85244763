import { describeCall } from '../core/conversation/actions.ts'
import type { History, Node } from '../core/conversation/history.ts'
import { foldBlocker } from '../core/conversation/limits.ts'
import { sum } from '../core/conversation/message.ts'
import type { Halt } from '../core/conversation/problems.ts'
import { resultRef, turnRef } from '../core/conversation/refs.ts'
import { requestSize } from '../core/conversation/situation.ts'
import type { Situation } from '../core/conversation/situation.ts'
import { planFold, stubsAreDue } from '../core/planner.ts'
import { heldBack, ordinaryStubs } from '../core/stub/choose.ts'
import type { Gate } from '../core/stub/gates.ts'
import { isStub } from '../core/stub/text.ts'
import { count } from '../core/text/text.ts'
import { describeBlocker, describeProblem } from './problems.ts'
import { duration, short } from './units.ts'

const LISTED_RESULTS = 8

function listed(results: readonly Node[]): string[] {
  const lines = results.slice(-LISTED_RESULTS).map(({ call, turn, id }) => {
    return `    ${call ? describeCall(call) : 'a result'}, turn ${turn}, ${resultRef(id)}`
  })
  const more = results.length - lines.length
  return more > 0 ? [`    and ${more} before these:`, ...lines] : lines
}

function outOfView({ log, surface }: History): string[] {
  const staying = new Set(surface.map(node => node.index))
  const gone = log.filter(node => !staying.has(node.index))
  const stubs = surface.filter(isStub)
  const lines: string[] = []
  if (gone.length > 0) {
    const folded = surface.some(node => node.kind === 'packet')
    const how = folded ? 'folded into the packet' : 'replaced by a compaction summary'
    lines.push(`  ${count(gone.length, 'message')} ${how}: ${turnRef(gone[0]!.turn, gone.at(-1)!.turn)}`)
  }
  if (stubs.length > 0) lines.push(`  ${count(stubs.length, 'tool result')} shortened to a stub:`, ...listed(stubs))
  if (lines.length === 0) return ['  Nothing. The model sees the whole conversation.']
  return [...lines, '  "/context-diet expand <ref>" shows any of it.']
}

function nextFold(situation: Situation): string {
  const plan = planFold(situation)
  const { activation, tail, ceiling } = situation.limits
  if (plan.action === 'fold') return 'Older history folds at the next step.'
  if (plan.action === 'digest') {
    return 'Older history folds once its digests are written, which happens beside the work.'
  }
  switch (plan.reason) {
    case 'blocked':
      return `Nothing folds, because ${describeBlocker(foldBlocker(situation.config)!)}.`
    case 'inactive': {
      const size = short(requestSize(situation))
      return `No fold yet: the request is ${size} tokens, and folding starts at ${short(activation)}.`
    }
    case 'nothing':
      return `No fold yet: too little is older than the newest ${short(tail)} tokens, which always stay.`
    case 'digests':
      return 'A fold is due, but history goes only once a model has digested it, and that has not succeeded yet.'
    case 'cache':
      return 'A fold is due. Its digests are asked for after the next request, which fills the cache again.'
    case 'locked':
      return 'No fold now: another compaction is under way.'
    case 'price':
      return [
        `A fold would remove about ${short(plan.gain)} tokens, but does not pay yet:`,
        `it is ${Math.floor(100 * plan.progress)}% of the way there.`,
        `At ${short(ceiling)} tokens it happens regardless.`,
      ].join(' ')
  }
}

function nextStubs(situation: Situation, lifetimeMs: number): string[] {
  const ready = ordinaryStubs(situation.history, situation.config, situation.rules)
  if (ready.length === 0) return ['  No tool result is ready for a stub.']
  const what = `${count(ready.length, 'tool result')} (${short(sum(ready, stub => stub.gain))} tokens)`
  const why = 'Until then the provider has them cached, and a rewrite would cost more than it saves'
  const when = stubsAreDue(situation, ready)
    ? 'at the next step'
    : `after a pause of more than ${duration(lifetimeMs)}. ${why}`
  return [`  Stubs for ${what} come ${when}:`, ...listed(ready.map(stub => stub.node))]
}

function resultsThatStay({ history, rules }: Situation): string[] {
  const reasons: [Gate, string][] = [
    ['recent', `within the last ${count(rules.keepTurns, 'assistant message')}`],
    ['error', 'errors'],
    ['exempt', 'from a tool that is never stubbed'],
    ['protected', 'from a tool whose results the model kept fetching again'],
    ['rich', 'not plain text'],
  ]
  const held = heldBack(history, rules)
  return reasons
    .filter(([gate]) => held.has(gate))
    .map(([gate, reason]) => `  Large results that stay because they are ${reason}: ${held.get(gate)}`)
}

function whatGoesNext(situation: Situation, lifetimeMs: number): string[] {
  const heading = ['What goes next', `  ${nextFold(situation)}`]
  if (situation.config.mode === 'off') return [...heading, '  Nothing is stubbed, because mode is off.']
  return [...heading, ...nextStubs(situation, lifetimeMs), ...resultsThatStay(situation)]
}

/** The reply to `show`: what is out of the model's view, what goes next, and why not yet. */
export function describeShow(situation: Situation, halt: Halt | undefined, lifetimeMs: number): string {
  const next = halt ? [`Nothing goes next: ${describeProblem(halt)}.`] : whatGoesNext(situation, lifetimeMs)
  return ['Out of view now', ...outOfView(situation.history), ...next].join('\n')
}
