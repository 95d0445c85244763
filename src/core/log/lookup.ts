import type { Messages, Node } from './node.ts'
import { type Ref, resultRef, turnRef } from './refs.ts'
import { Refusal } from './refusal.ts'

/**
 * The messages of a range of turns, or the one tool result or summary that a ref names. Only the ledger knows parts.
 */
export function nodesNamed({ log, summaries }: Pick<Messages, 'log' | 'summaries'>, ref: Ref): Node[] {
  if (ref.kind === 'turns') return log.filter(node => node.turn >= ref.first && node.turn <= ref.last)
  const isNamed = ({ id }: Node): boolean => resultRef(id) === ref.text
  return [log.findLast(node => node.kind === 'result' && isNamed(node)) ?? summaries.find(isNamed) ?? []].flat()
}

const GIVEN_CHARS = 80

export function unknownRef({ log }: Pick<Messages, 'log'>, typed: string): Refusal {
  if (log.length === 0) return new Refusal({ kind: 'no-messages' })
  const given = JSON.stringify(typed.slice(0, GIVEN_CHARS).toWellFormed())
  return new Refusal({ kind: 'unknown-ref', given, first: turnRef(log[0]!.turn), last: turnRef(log.at(-1)!.turn) })
}
