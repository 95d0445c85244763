import type { Node } from '../../log/history.ts'
import { sum } from '../../log/message.ts'
import { cite, resultRef, turnRef } from '../../log/refs.ts'
import type { Said } from '../../log/said.ts'
import { offsetInTurn } from '../../log/transcript.ts'
import { boundary, count, defang, fence, imitates, quote } from '../../text/text.ts'

/** The share of what stays of a clipped message that is from its start. The rest is from its end. */
const START_SHARE = 2 / 3
const QUESTION_CHARS = 1000

/** Only the person's own text may hold our tags, and then inside a fence. An agent wrote the rest. */
export function verbatim({ speaker }: Pick<Said, 'speaker'>, text: string): string {
  if (!imitates(text)) return text
  return speaker === 'user' ? fence(text) : defang(text)
}

function citeFrom({ node, text }: Said, at: number, log: readonly Node[]): string {
  if (node.kind === 'result') return cite(resultRef(node.id))
  return cite(turnRef(node.turn), offsetInTurn(log, node) + (text === node.text ? at : 0))
}

/** The start and end of a message, `chars` in all, and those of `sentences` that stand between them. */
function clipped(said: Said, chars: number, sentences: readonly string[], log: readonly Node[]): string {
  const { text } = said
  const from = boundary(text, Math.floor(chars * START_SHARE))
  const to = boundary(text, Math.max(from, text.length - Math.floor(chars * (1 - START_SHARE))))
  const [start, end] = [text.slice(0, from), text.slice(to)]
  const between = sentences.filter(sentence => !start.includes(sentence) && !end.includes(sentence))
  const inOrder = between.toSorted((a, b) => text.indexOf(a) - text.indexOf(b))
  const note = `[… ${count(to - from, 'character')} clipped ${citeFrom(said, from, log)}. Search reaches them too`
  const lines = [
    verbatim(said, start),
    inOrder.length > 0 ? `${note}. Among them:` : note,
    ...inOrder.map(sentence => verbatim(said, sentence)),
    '…]',
    verbatim(said, end),
  ]
  return lines.join('\n')
}

/** How much of a message to show. */
export interface Form {
  /** About the most characters, besides `sentences`, which stay wherever they stand. */
  readonly chars: number
  readonly sentences: readonly string[]
  /** The turn in which the user withdrew or changed a rule of it. */
  readonly revisedIn?: number | undefined
}

/** A clip of less than this would be no shorter with its note. */
const MIN_CLIPPED_CHARS = 200

export function quoteSaid(said: Said, { chars, sentences, revisedIn }: Form, log: readonly Node[]): string {
  const { node, speaker, asked, text } = said
  const staying = chars + sum(sentences, sentence => sentence.length)
  const body = text.length <= staying + MIN_CLIPPED_CHARS ? verbatim(said, text) : clipped(said, chars, sentences, log)
  const question = asked === undefined ? '' : ` answering=${quote(node.credentials.redact(asked), QUESTION_CHARS)}`
  const revised = revisedIn === undefined ? '' : ` revised_in_turn=${revisedIn}`
  return `<${speaker} turn=${node.turn}${question}${revised}>${body}</${speaker}>`
}
