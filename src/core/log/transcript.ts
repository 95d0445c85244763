import { sum } from '../text/lists.ts'
import { inline } from '../text/text.ts'
import { isSpeech } from './message.ts'
import type { Node } from './node.ts'
import { cite, resultRef, shortHash, turnRef } from './refs.ts'

export function speaker(node: Node): string {
  if (node.kind === 'assistant') return 'assistant'
  if (node.kind === 'result') {
    return `${node.isError ? 'error from' : 'result of'} ${inline(node.call?.tool ?? 'a tool', 60)}`
  }
  return isSpeech(node) ? node.source : `context from ${inline(node.source, 60)}`
}

/**
 * A message as readable text, in segments that share the log's strings. The first names the speaker.
 * Offsets in refs count these characters, so a change here is a change of stored format.
 */
export function render(node: Node): string[] {
  // Text from a tool or a plugin ends in a tag that it cannot know, so a speaker line inside it is plainly its own.
  const isData = node.kind === 'result' || (node.kind === 'context' && !isSpeech(node))
  const tag = isData ? ` #${shortHash(node.id).slice(0, 6)}` : ''
  const segments = [`--- ${speaker(node)}${tag} ---\n`]
  if (node.reasoning) segments.push('(reasoning)\n', node.reasoning, '\n(end of reasoning)\n')
  if (node.text) segments.push(node.text, '\n')
  for (const call of node.calls) segments.push(`(call ${call.tool}) `, call.arguments, '\n')
  return tag ? [...segments, `--- end${tag} ---\n`] : segments
}

/** The message as it was, even if it is hidden now. Offsets count that, so hiding moves none. */
export function asWritten(node: Node): Node {
  return node.original ?? node
}

/** Where the message's own text starts in `render(node)`, after its speaker and its thinking. */
export function textStart(node: Node): number {
  const segments = render(node)
  return segments.slice(0, segments.lastIndexOf(node.text)).join('').length
}

/** Where `render(node)` names each of the node's images. */
export function imageOffsets(node: Node): number[] {
  if (node.images.length === 0) return []
  const start = textStart(node)
  return node.images.map(image => start + image.at)
}

/** The ref and offset of the character `at` in the text of `node`. */
export function citeText(node: Node, at: number): string {
  if (node.kind === 'result' || node.kind === 'summary') return cite(resultRef(node.id), at)
  return cite(turnRef(node.turn), node.start + textStart(node) + at)
}

/** The same for all of its text. */
export function citeNode(node: Node): string {
  return node.kind === 'result' || node.kind === 'summary' ? cite(resultRef(node.id)) : citeText(node, 0)
}

/** The ref and offset of the call that `result` answers, which holds its arguments. */
export function citeCall(log: readonly Node[], result: Node): string {
  let at = result.index
  while (at > 0 && log[at]!.kind !== 'assistant') at--
  const caller = asWritten(log[at]!)
  // Each call is three segments, and they come last.
  const fromEnd = 3 * (caller.calls.length - caller.calls.findIndex(call => call.id === result.callId))
  return cite(turnRef(caller.turn), caller.start + sum(render(caller).slice(0, -fromEnd), segment => segment.length))
}
