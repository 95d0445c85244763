/** What the user and the assistant said to each other, without the work. */
import { LATE_ANSWER_SOURCE } from '../log/message.ts'
import type { Node } from '../log/node.ts'
import { saidIn } from '../log/said.ts'
import { sum } from '../text/lists.ts'
import { quote } from '../text/text.ts'

const QUESTION_CHARS = 500
const NO_REMARKS = '(Remarks between tool calls are left out. Expand without "only" for those.)\n'

function spoken(node: Node): string[] {
  const { kind, source, text } = node
  if ((kind === 'words' && source !== LATE_ANSWER_SOURCE) || kind === 'assistant') {
    return text === '' ? [] : [`--- ${kind === 'words' ? source : kind}, turn ${node.turn} ---\n`, text, '\n']
  }
  return saidIn(node).flatMap(said => {
    return [`--- user, answering ${quote(said.asked ?? '', QUESTION_CHARS)} ---\n`, said.text, '\n']
  })
}

/**
 * The talk in `nodes`, in segments. Where it is longer than a `page`, the assistant's remarks between its calls go,
 * so that the prompt and the answer still come in one call.
 */
export function talkOf(nodes: readonly Node[], page: number): string[] {
  const all = nodes.flatMap(spoken)
  if (sum(all, segment => segment.length) <= page) return all.length > 0 ? all : ['(Nothing was said.)']
  const lastOfTurn = new Map(
    nodes.filter(node => node.kind === 'assistant' && node.text).map(node => [node.turn, node]),
  )
  const main = nodes.filter(node => node.calls.length === 0 || lastOfTurn.get(node.turn) === node).flatMap(spoken)
  return main.length < all.length ? [NO_REMARKS, ...main] : all
}
