import type { Config } from '../config.ts'
import type { Message } from '../conversation/message.ts'
import { exitedBadly } from '../conversation/wording.ts'

/** What the gates need to know of a tool result. */
export interface Result {
  readonly tool: string
  /** Assistant messages up to and including the one that called it. */
  readonly step: number
  readonly chars: number
  readonly failed: boolean
  readonly rich: boolean
  readonly rewritten: boolean
}

export interface Rules extends Pick<Config, 'keepTurns' | 'minChars' | 'keepErrors' | 'neverElide'> {
  readonly steps: number
  /** Tools whose stubs the model keeps fetching again. */
  readonly protectedTools: readonly string[]
}

export type Gate = 'recent' | 'small' | 'error' | 'exempt' | 'protected' | 'rich' | 'rewritten'

export function resultOf(message: Message, tool: string, step: number, rewritten: boolean): Result {
  return {
    tool,
    step,
    chars: message.chars,
    failed: message.isError || exitedBadly(message.text),
    rich: message.rich,
    rewritten,
  }
}

/** Every gate that keeps a result from being stubbed, in order. */
export function closedGates(result: Result, rules: Rules): Gate[] {
  const closed: Gate[] = []
  if (rules.steps - result.step < rules.keepTurns) closed.push('recent')
  if (result.chars < rules.minChars) closed.push('small')
  if (rules.keepErrors && result.failed) closed.push('error')
  // The answer to a question is the user's own words.
  if (rules.neverElide.includes(result.tool) || result.tool === 'ask_user_question') closed.push('exempt')
  if (rules.protectedTools.includes(result.tool)) closed.push('protected')
  if (result.rich) closed.push('rich')
  if (result.rewritten) closed.push('rewritten')
  return closed
}
