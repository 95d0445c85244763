import { foldBlocker } from '../core/policy/limits.ts'
import { type FoldPlan, planFold, stubsAreDue } from '../core/policy/planner.ts'
import { requestSize, type Situation } from '../core/policy/situation.ts'
import { ordinaryStubs } from '../core/policy/stub/choose.ts'
import type { Halt } from '../core/state/problems.ts'
import { sum } from '../core/text/lists.ts'
import type { Phrases } from './phrases/catalog.ts'
import { describeProblem } from './problems.ts'
/** What goes out of view next, and why not yet. */

function nextFold(t: Phrases, situation: Situation, plan: FoldPlan): string {
  const { activation, ceiling } = situation.limits
  if (plan.action === 'fold') return t.show.foldsNext
  if (plan.action === 'digest') return t.show.foldsAfterDigests
  switch (plan.reason) {
    case 'blocked':
      return t.show.blocked(describeProblem(t, foldBlocker(situation.config)!))
    case 'inactive':
      return t.show.inactive(requestSize(situation), activation)
    case 'nothing':
      return t.show.tooLittle
    case 'digests':
      return t.show.digestsFailed
    case 'cache':
      return t.show.cacheFirst
    case 'needed':
      return t.show.stillNeeded(ceiling)
    case 'locked':
      return t.show.locked
    case 'price':
      return t.show.doesNotPay(plan.gain, Math.floor(100 * plan.progress), ceiling)
  }
}

function nextStubs(t: Phrases, situation: Situation, lifetimeMs: number): string[] {
  if (situation.config.mode === 'off') return [t.show.modeOff]
  const ready = ordinaryStubs(situation)
  if (ready.length === 0) return [t.show.noStubs]
  const tokens = sum(ready, stub => stub.gain)
  if (stubsAreDue(situation, ready)) return [t.show.stubsNext(ready.length, tokens)]
  return [t.show.stubsAfterPause(ready.length, tokens, t.common.duration(lifetimeMs))]
}

export function describeNext(t: Phrases, situation: Situation, halt: Halt | undefined, lifetimeMs: number): string[] {
  const hiding = situation.history.hidden.inView.size > 0 ? [t.show.hidingNext] : []
  if (halt) return [...hiding, t.show.halted(describeProblem(t, halt))]
  const plan = planFold(situation)
  // A fold takes the old results with it.
  const stubs = plan.action === 'fold' ? [] : nextStubs(t, situation, lifetimeMs)
  return [...hiding, nextFold(t, situation, plan), ...stubs]
}

/** The reply to `now`, for a situation in which it has been asked. `shrinks` is false if nothing can go. */
export function describeNow(t: Phrases, situation: Situation, lifetimeMs: number): { shrinks: boolean; text: string } {
  const { history, config } = situation
  const plan = planFold(situation)
  if (plan.action === 'fold') return { shrinks: true, text: `${t.replies.nowFolds}\n${t.replies.goOn}` }
  const mayStub = config.mode !== 'off' && !history.locked
  const stubs = mayStub ? ordinaryStubs(situation) : []
  const gain = sum(stubs, stub => stub.gain)
  const coming = [
    ...(stubs.length > 0 ? [t.replies.nowStubs(stubs.length, gain)] : []),
    ...(plan.action === 'digest' ? [t.replies.nowDigests] : []),
  ]
  if (coming.length > 0) return { shrinks: true, text: [...coming, t.replies.goOn].join('\n') }
  const isHindered = plan.action === 'wait' && ['blocked', 'locked', 'digests'].includes(plan.reason)
  const whyNoFold = isHindered ? nextFold(t, situation, plan) : t.replies.tooLittleToFold
  const lines = [t.replies.nothingCanGo, whyNoFold, ...(history.locked ? [] : nextStubs(t, situation, lifetimeMs))]
  return { shrinks: false, text: [...lines, t.replies.seeShow].join('\n') }
}
