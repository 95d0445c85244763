import type { Node } from '../../log/node.ts'
import { exitedBadly } from '../../log/wording.ts'
import type { Situation } from '../situation.ts'

export type Gate = 'recent' | 'small' | 'error' | 'exempt' | 'protected' | 'rich' | 'rewritten'

/** What the gates go by. */
export type Gating = Pick<Situation, 'history' | 'config' | 'refetches'>

/** Every gate that keeps a result from being stubbed, in order. */
export function closedGates(node: Node, { history, config, refetches }: Gating): Gate[] {
  const tool = node.call?.tool ?? ''
  const isFetchedAgain = refetches.tools.get(tool)?.protected || (config.autoProtect && refetches.cameBack(node))
  const closed: Gate[] = []
  if (history.steps - node.step < config.keepTurns) closed.push('recent')
  if (node.chars < config.minChars) closed.push('small')
  if (config.keepErrors && (node.isError || exitedBadly(node.text))) closed.push('error')
  // The answer to a question is the user's own words.
  if (config.neverElide.includes(tool) || tool === 'ask_user_question') closed.push('exempt')
  if (isFetchedAgain) closed.push('protected')
  if (node.rich) closed.push('rich')
  if (node.rewritten) closed.push('rewritten')
  return closed
}

/**
 * Whether a transcript gives only the start and end of a result. A fallback for a bad reply pays for the history a
 * second time, which would cost more than the fold saves. So it abridges what a stub could replace with no digest.
 */
export function isAbridged(situation: Situation, node: Node): boolean {
  if (!situation.digester.isFallback || node.kind !== 'result' || situation.config.mode === 'off') return false
  return closedGates(node, situation).every(gate => gate === 'recent')
}
