import type { Messages, Node } from './node.ts'
import { resultRef } from './refs.ts'
import type { Ref } from './refs.ts'
import { Refusal } from './refusal.ts'

/**
 * The messages of a range of turns, or the one tool result or summary that a ref names. Only the ledger knows parts.
 */
export function nodesNamed({ log, summaries }: Messages, ref: Ref): Node[] {
  if (ref.kind === 'turns') return log.filter(node => node.turn >= ref.first && node.turn <= ref.last)
  const isNamed = ({ id }: Node): boolean => resultRef(id) === ref.text
  return [log.findLast(node => node.kind === 'result' && isNamed(node)) ?? summaries.find(isNamed) ?? []].flat()
}

export function unknownRef({ log }: Messages, given: string): Refusal {
  const turns = log.length > 0 ? ([log[0]!.turn, log.at(-1)!.turn] as const) : undefined
  return new Refusal({ kind: 'unknown-ref', given, turns })
}
