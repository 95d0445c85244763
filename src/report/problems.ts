import { type Reason, Refusal } from '../core/log/refusal.ts'
import type { FoldBlocker } from '../core/policy/limits.ts'
import type { Halt, Problem } from '../core/state/problems.ts'
import { phraseFor } from './phrases/both.ts'
import { PHRASES, type Phrases } from './phrases/catalog.ts'

export const describeProblem = (t: Phrases, problem: Halt | Problem | FoldBlocker): string =>
  phraseFor(t.problems, problem)

export const haltedBy = (t: Phrases, halt: Halt): Refusal =>
  new Refusal({ kind: 'halted', why: describeProblem(t, halt) })

export const describeRefusal = (t: Phrases, reason: Reason): string => phraseFor(t.refusals, reason)

const failure = (code: string, message: string): { code: string; message: string } => ({ code, message })

/**
 * Why a side request gave no digest, where the provider itself reported no error. It is stored, so it is in English.
 */
export const DIGEST_FAILURES = {
  silent: (ms: number) => failure('TIMEOUT', `the model was silent for ${PHRASES.en.common.duration(ms)}`),
  tooSlow: () => failure('TIMEOUT', 'a step had waited for digest.llm.timeoutMs, and needed the one slot'),
  cutOff: () => failure('CUT_OFF', 'the reply used up its room, which digest.llm.maxTokens sets'),
  brokeOff: () => failure('BROKE_OFF', 'the reply broke off'),
  tooLong: (chars: number) => failure('TOO_LONG', `the reply is over ${chars} characters`),
  looped: () => failure('LOOPED', 'the model went round in circles, and never finished'),
  calledTool: () => failure('NO_DIGEST', 'the model called a tool'),
  oddEnding: (ending: string) => failure('NO_DIGEST', `the reply ended with ${ending}`),
  noEntry: () => failure('BAD_REPLY', 'the reply holds no JSON entry for any span'),
  missingEntry: (turn: number) => failure('BAD_REPLY', `the reply holds no entry for a span of turn ${turn}`),
}
