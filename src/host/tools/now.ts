import { planFold } from '../../core/policy/planner.ts'
import type { Situation } from '../../core/policy/situation.ts'
import { refusalOf } from '../../core/state/filtered.ts'
import { describeNow } from '../../report/next.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import { describeProblem } from '../../report/problems.ts'
import type { Conversation } from '../conversation.ts'
import type { CommandResult } from '../dsh.ts'
import { digestProblemOf } from '../health.ts'
import { waitFor } from '../loop/deadline.ts'
import { startBatch } from '../loop/rewrite.ts'

/** The reply waits this long for digests, so that it can say for sure. No step waits for them. */
const DIGEST_WAIT_MS = 10_000
const TRIES = 2

/** Has the next step shrink the request, and gets the digests that a fold needs. Only a step may write to the log. */
export async function shrinkNow(t: Phrases, conversation: Conversation, signal: AbortSignal): Promise<CommandResult> {
  const digester = conversation.digester!
  const asked = (): Situation => ({ ...conversation.situation(), asked: 'shrink' })
  const lacksDigests = (): boolean => {
    // Digests that came for an earlier fold may not cover all that can go by now.
    const { digester: status, ...situation } = asked()
    return planFold({ ...situation, digester: { ...status, prepared: false } }).action === 'digest'
  }
  digester.insist(lacksDigests)
  // In the middle of a turn, only a step knows when a batch may start. A bad reply gets one more try, by transcript.
  const deadline = Date.now() + DIGEST_WAIT_MS
  for (let tries = 0; tries < TRIES && !conversation.history.turnOpen && lacksDigests(); tries++) {
    startBatch(conversation, 'in a pause', true)
    if (digester.running) await waitFor(digester.running, deadline - Date.now(), { signal })
    if (!conversation.digestError) break
  }
  const { shrinks, text } = describeNow(t, asked(), conversation.lifetimeMs)
  if (shrinks) digester.ask('shrink')
  const problems = [...refusalOf(conversation.history), ...digestProblemOf(conversation)]
  const notes = problems.map(problem => t.account.attention(describeProblem(t, problem)))
  return { kind: shrinks || problems.length === 0 ? 'success' : 'error', text: [text, ...notes].join('\n') }
}
