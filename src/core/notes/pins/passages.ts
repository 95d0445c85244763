/** The text that a pin by ref stands for. It follows from the log alone, so a resume finds the same text. */
import type { History } from '../../log/history.ts'
import { nodesNamed } from '../../log/lookup.ts'
import { isSpeech } from '../../log/message.ts'
import type { Node } from '../../log/node.ts'
import { Refusal } from '../../log/refusal.ts'
import { asWritten, render, textStart } from '../../log/transcript.ts'
import type { TypedCitation } from '../../log/typed-ref.ts'
import { sum } from '../../text/lists.ts'
import { endOfStretch } from '../../text/stretches.ts'
import { boundary } from '../../text/text.ts'

/** A stretch of one message's text. */
export interface Pinned {
  readonly node: Node
  readonly from: number
  readonly to: number
}

/** A message, and where its text starts in the expansion of a ref. */
interface Placed {
  readonly node: Node
  readonly start: number
}

/** With an offset and no length, the rest of the message is meant if it is this short, and else one passage. */
const SHORT_REST_CHARS = 2000

/** What a passage is. Pins in stored logs rest on these, so they never change, whatever search does. */
const PASSAGE_CHARS = 700
const BREAKS = ['\n\n', '\n', '\\n', '。', '. ', ' ']

const whole = (node: Node): Pinned => ({ node, from: 0, to: node.text.length })
const isTalk = (node: Node): boolean => isSpeech(node) || (node.kind === 'assistant' && node.calls.length === 0)

function placeInTranscript(nodes: readonly Node[]): Placed[] {
  let before = 0
  return nodes.map(node => {
    const start = before + textStart(node)
    before += sum(render(asWritten(node)), segment => segment.length)
    return { node, start }
  })
}

function between(placed: readonly Placed[], from: number, to: number): Pinned[] {
  return placed.map(({ node, start }) => {
    const clamp = (at: number): number => boundary(node.text, Math.min(node.text.length, Math.max(0, at - start)))
    return { node, from: clamp(from), to: clamp(to) }
  })
}

function startingAt(placed: readonly Placed[], offset: number): Pinned[] {
  const rest = between(placed, offset, Infinity).find(({ from, to }) => from < to)
  if (!rest) return []
  const isShort = rest.to - rest.from <= SHORT_REST_CHARS
  return [isShort ? rest : { ...rest, to: endOfStretch(rest.node.text, rest.from, PASSAGE_CHARS, BREAKS) }]
}

function stretchesOf(nodes: readonly Node[], { ref, offset, length }: TypedCitation): Pinned[] {
  const placed = ref.kind === 'result' ? nodes.map(node => ({ node, start: 0 })) : placeInTranscript(nodes)
  if (length !== undefined) return between(placed, offset ?? 0, (offset ?? 0) + length)
  if (offset !== undefined) return startingAt(placed, offset)
  return (ref.kind === 'result' ? nodes : nodes.filter(isTalk)).map(whole)
}

/**
 * A result's ref alone means all of it, and a turn's ref alone its prompt and its answer.
 * @throws a `Refusal` if the citation names no text.
 */
export function pinnedBy(history: History, citation: TypedCitation): Pinned[] {
  const { ref, tag } = citation
  if (tag) throw new Refusal({ kind: 'pin-elsewhere' })
  // Where a part begins is in the sidecar until its fold, and so may be lost.
  if (ref.kind === 'part') throw new Refusal({ kind: 'pin-of-part' })
  const nodes = nodesNamed(history, ref)
  if (nodes.length === 0) throw new Refusal({ kind: 'pin-of-nothing' })
  const stretches = stretchesOf(nodes, citation).filter(({ node, from, to }) => node.text.slice(from, to).trim() !== '')
  if (stretches.length === 0) throw new Refusal({ kind: 'pin-without-text' })
  return stretches
}

export const isUsers = ({ node }: Pick<Pinned, 'node'>): boolean => node.kind === 'words' && node.source === 'user'
