import { COMMAND, MAX_COMMAND_CHARS } from '../core/conversation/command.ts'
import type { Settings } from '../core/conversation/command.ts'
import type { Halt } from '../core/conversation/problems.ts'
import { count } from '../core/text/text.ts'
import { describeProblem } from './problems.ts'

const FORMS = [
  'show | on | off | now | keep <1-500> | ttl <1-1440> | mode <cold|always> | args <on|off>',
  'search <query> | expand <ref> | doctor',
]
const USAGE = `Usage: /${COMMAND} [${FORMS.join(' | ')}]`

/** What the command says when its words do not depend on the conversation. */
export const REPLIES = {
  description: 'Show or steer what is kept out of the context',
  hint: 'show | on | off | now | keep N | ttl N | mode cold|always | search … | expand … | doctor',
  now: 'One stub pass runs at the next step, even if the cache is warm.',
  args: [
    'Nothing changed. DSH cannot rewrite the arguments of a call in place, so stubs leave them alone.',
    'A fold removes them with the rest of the step.',
  ].join(' '),
  disabled: 'context-diet: enabled is false in the profile, and a command cannot override that.',
}

export function describeBadInput(input: string): string {
  return input.length > MAX_COMMAND_CHARS ? `The limit is ${MAX_COMMAND_CHARS} characters. ${USAGE}` : USAGE
}

export function describeNoPass(halt: Halt | undefined): string {
  return `context-diet: no pass can run: ${halt ? describeProblem(halt) : 'mode is off'}.`
}

function effectOf({ off, keepTurns, cacheTtlMinutes: minutes, mode }: Settings): string {
  if (keepTurns !== undefined) return `Results of the last ${count(keepTurns, 'assistant message')} stay whole`
  if (minutes !== undefined) return `The cache counts as cold after ${count(Number(minutes), 'minute')}`
  if (mode === 'always') return 'Stubs come at every step, which costs more on a provider with a cache,'
  if (mode === 'cold') return 'Stubs wait for a cold cache'
  return off ? 'Nothing more is rewritten' : 'Rewriting is on'
}

export function describeSetting(settings: Settings): string {
  return `${effectOf(settings)} in this conversation.`
}
