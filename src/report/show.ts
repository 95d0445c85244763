import { describeCall } from '../core/conversation/actions.ts'
import type { Node } from '../core/conversation/history.ts'
import { foldBlocker } from '../core/conversation/limits.ts'
import { sum } from '../core/conversation/message.ts'
import { resultRef, turnRef } from '../core/conversation/refs.ts'
import { MINUTE } from '../core/cost/prices.ts'
import { planFold, requestSize } from '../core/planner.ts'
import type { Situation } from '../core/planner.ts'
import { gatesOf, ordinaryStubs } from '../core/stub/choose.ts'
import type { Gate } from '../core/stub/gates.ts'
import { isStub } from '../core/stub/text.ts'
import { count, short } from '../core/text/text.ts'

const LISTED = 8

function listed(nodes: readonly Node[]): string[] {
  const lines = nodes
    .slice(-LISTED)
    .map(node => `    ${node.call ? describeCall(node.call) : 'a result'}, turn ${node.turn}, ${resultRef(node.id)}`)
  return nodes.length > LISTED ? [`    and ${nodes.length - LISTED} before these:`, ...lines] : lines
}

export function duration(ms: number): string {
  const minutes = Math.round(ms / MINUTE)
  return minutes >= 120
    ? count(Math.round(minutes / 60), 'hour')
    : minutes >= 1
      ? count(minutes, 'minute')
      : count(Math.round(ms / 1000), 'second')
}

/** What is out of the model's view now, in plain words. */
export function explainGone({ history }: Situation): string[] {
  const staying = new Set(history.surface.map(node => node.index))
  const gone = history.log.filter(node => !staying.has(node.index))
  const stubs = history.surface.filter(isStub)
  const by = history.surface.some(node => node.kind === 'packet')
    ? 'folded into the packet'
    : 'replaced by a compaction summary'
  const lines = [
    ...(gone.length > 0
      ? [`  ${count(gone.length, 'message')} ${by}: ${turnRef(gone[0]!.turn, gone.at(-1)!.turn)}`]
      : []),
    ...(stubs.length > 0 ? [`  ${count(stubs.length, 'tool result')} shortened to a stub:`, ...listed(stubs)] : []),
  ]
  return [
    'Out of view now',
    ...(lines.length > 0
      ? [...lines, '  "/context-diet expand <ref>" shows any of it.']
      : ['  Nothing. The model sees the whole conversation.']),
  ]
}

function nextFold(situation: Situation): string {
  const plan = planFold(situation)
  const { limits } = situation
  if (plan.action !== 'wait') {
    return `Older history folds at the next step${plan.action === 'digest' ? ', once its digests are written' : ''}.`
  }
  switch (plan.reason) {
    case 'blocked':
      return `Nothing folds, because ${foldBlocker(situation.config)}.`
    case 'inactive':
      return `No fold yet: the request is ${short(requestSize(situation))} tokens, and folding starts at ${short(limits.activation)}.`
    case 'nothing':
      return `No fold yet: too little is older than the newest ${short(limits.tail)} tokens, which always stay.`
    case 'digests':
      return 'A fold is due, but history goes only once a model has digested it, and that has not succeeded yet.'
    case 'locked':
      return 'No fold now: another compaction is under way.'
    case 'price':
      return `A fold would remove about ${short(plan.gain)} tokens, but does not pay yet: it is ${Math.floor(100 * plan.progress)}% of the way there. At ${short(limits.ceiling)} tokens it happens regardless.`
  }
}

function nextStubs(situation: Situation, lifetimeMs: number): string[] {
  const { history, config, rules } = situation
  if (config.mode === 'off') return ['  Nothing is stubbed, because mode is off.']
  const ready = ordinaryStubs(history, config, rules)
  const when =
    situation.cold || situation.forced || config.mode === 'always'
      ? 'at the next step'
      : `after a pause of more than ${duration(lifetimeMs)}. Until then the provider has them cached, and a rewrite would cost more than it saves`
  const reasons: Partial<Record<Gate, string>> = {
    recent: `within the last ${count(rules.keepTurns, 'assistant message')}`,
    error: 'errors',
    exempt: 'from a tool that is never stubbed',
    protected: 'from a tool whose results the model kept fetching again',
    rich: 'not plain text',
  }
  const held = history.surface
    .filter(node => node.kind === 'result')
    .map(node => gatesOf(node, rules))
    .filter(gates => !gates.includes('small') && !gates.includes('rewritten'))
  return [
    ...(ready.length > 0
      ? [
          `  Stubs for ${count(ready.length, 'tool result')} (${short(sum(ready, stub => stub.gain))} tokens) come ${when}:`,
          ...listed(ready.map(stub => stub.node)),
        ]
      : ['  No tool result is ready for a stub.']),
    ...Object.entries(reasons).flatMap(([gate, reason]) => {
      const results = held.filter(gates => gates[0] === gate).length
      return results > 0 ? [`  Large results that stay because they are ${reason}: ${results}`] : []
    }),
  ]
}

/** What goes next, and why not yet. */
export function explainNext(situation: Situation, lifetimeMs: number): string[] {
  return ['What goes next', `  ${nextFold(situation)}`, ...nextStubs(situation, lifetimeMs)]
}
