import { MIN_PACKET_TOKENS } from '../core/conversation/limits.ts'
import type { FoldBlocker } from '../core/conversation/limits.ts'
import type { Halt, Problem } from '../core/conversation/problems.ts'
import { duration } from './units.ts'

export function describeProblem(problem: Halt | Problem): string {
  switch (problem.kind) {
    case 'unknown-format':
      return `log format ${problem.version} is unknown to this version, so nothing is written`
    case 'host-differs':
      return `the self-check failed on ${problem.finding.name} (${problem.finding.difference}), so nothing is written`
    case 'unreadable-log':
      return 'the log could not be read, so nothing is written'
    case 'steady-loaded':
      return 'dsh-context-steady 0.1 is still loaded, so nothing is written: remove it'
    case 'disabled':
      return 'enabled is false'
    case 'off':
      return '/context-diet off is set for this conversation'
    case 'error':
      return problem.message
    case 'sidecar':
      return `sidecar: ${problem.message}`
    case 'digests':
      return `digests are failing: ${problem.message}`
    case 'unreadable-records':
      return `packet records that are damaged or from a newer version: ${problem.count}`
    case 'diet-loaded':
      return 'dsh-context-diet is still loaded, so stubs are left to it: remove it'
    case 'not-offered':
      return `${problem.name} is not offered: ${problem.why}`
  }
}

export function describeBlocker(key: FoldBlocker): string {
  if (key === 'packet.maxTokens') return `${key} is under ${MIN_PACKET_TOKENS}`
  if (key === 'digest.llm.enabled') return `${key} is false while prune.requireAuthoritativeDigest is true`
  return `${key} is false`
}

const failure = (code: string, message: string): { code: string; message: string } => ({ code, message })

/** Why a side request gave no digest, where the provider itself reported no error. */
export const DIGEST_FAILURES = {
  silent: (ms: number) => failure('TIMEOUT', `the model was silent for ${duration(ms)}`),
  cutOff: () => failure('CUT_OFF', 'the reply used up its room, which digest.llm.maxTokens sets'),
  brokeOff: () => failure('BROKE_OFF', 'the reply broke off'),
  tooLong: (chars: number) => failure('TOO_LONG', `the reply is over ${chars} characters`),
  calledTool: () => failure('NO_DIGEST', 'the model called a tool'),
  oddEnding: (ending: string) => failure('NO_DIGEST', `the reply ended with ${ending}`),
  noEntry: () => failure('BAD_REPLY', 'the reply holds no JSON entry for any span'),
  missingEntry: (turn: number) => failure('BAD_REPLY', `the reply holds no entry for a span of turn ${turn}`),
}
