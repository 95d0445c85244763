import { MIN_PACKET_TOKENS } from '../core/policy/limits.ts'
import type { FoldBlocker } from '../core/policy/limits.ts'
import type { Halt, Problem } from '../core/state/problems.ts'
import { PHRASES } from './phrases/catalog.ts'
import type { Phrases } from './phrases/catalog.ts'

export function describeProblem({ problems }: Phrases, problem: Halt | Problem): string {
  switch (problem.kind) {
    case 'unknown-format':
      return problems.unknownFormat(problem.version)
    case 'host-differs':
      return problems.hostDiffers(problem.finding.name, problem.finding.difference!)
    case 'unreadable-log':
      return problems.unreadableLog
    case 'steady-loaded':
      return problems.steadyLoaded
    case 'disabled':
    case 'off':
      return problems[problem.kind]
    case 'error':
    case 'sidecar':
    case 'digests':
      return problems[problem.kind](problem.message)
    case 'unreadable-records':
      return problems.unreadableRecords(problem.count)
    case 'bad-settings':
      return problems.badSettings(problem.keys.join(', '))
    case 'refused':
      return problems.refused(problem.message, problem.suspect)
    case 'diet-loaded':
      return problems.dietLoaded
    case 'not-offered':
      return problems.notOffered(problem.name, problem.why)
  }
}

export function describeBlocker({ problems }: Phrases, key: FoldBlocker): string {
  if (key === 'packet.maxTokens') return problems.packetTooSmall(MIN_PACKET_TOKENS)
  return key === 'digest.llm.enabled' ? problems.noModelDigests : problems.keyIsFalse(key)
}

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
