import type { History } from '../../log/history.ts'
import type { Node } from '../../log/node.ts'
import type { Said } from '../../log/said.ts'
import { citeText } from '../../log/transcript.ts'
import { sum } from '../../text/lists.ts'
import { answering, boundary, count, defang, verbatim } from '../../text/text.ts'
import type { Line } from '../material.ts'
import { questionBefore } from './question.ts'

/** The share of what stays of a clipped message that is from its start. The rest is from its end. */
const START_SHARE = 2 / 3
/** A clip of less than this would be no shorter with its note. */
const MIN_CLIPPED_CHARS = 200

/** The start and end of `text`, `chars` in all, and those of `sentences` that stand between them. */
function clipped(
  node: Node,
  text: string,
  chars: number,
  sentences: readonly string[],
  safe: (text: string) => string,
): string {
  const from = boundary(text, Math.floor(chars * START_SHARE))
  const to = boundary(text, Math.max(from, text.length - Math.floor(chars * (1 - START_SHARE))))
  const [start, end] = [text.slice(0, from), text.slice(to)]
  const between = sentences.filter(
    sentence => !start.includes(sentence) && !end.includes(sentence) && text.includes(sentence),
  )
  const citation = citeText(node, text === node.text ? from : 0)
  const note = `[… ${count(to - from, 'character')} clipped ${citation}. Search reaches them too`
  return [safe(start), between.length > 0 ? `${note}. Among them:` : note, ...between.map(safe), '…]', safe(end)].join(
    '\n',
  )
}

/**
 * A message with about `chars` of its text, at most.
 * @param staying - gives the sentences that stay wherever they stand.
 */
export function quoteSaid(history: History, said: Said, chars: number, staying: () => readonly string[]): Line {
  const { key, node, speaker } = said
  // A model may have written what a goal or a coordinator says, so only the user's words stay exactly as they are.
  const text = speaker === 'user' ? said.text : history.credentials.redact(said.text)
  const safe = speaker === 'user' ? verbatim : defang
  const sentences = text.length > chars ? staying() : []
  const isWhole = text.length <= chars + sum(sentences, sentence => sentence.length) + MIN_CLIPPED_CHARS
  const asked = node.carried ? said.asked : (said.asked ?? questionBefore(history, said))
  const question = answering(asked && history.credentials.redact(asked))
  const body = isWhole ? safe(text) : clipped(node, text, chars, sentences, safe)
  const origin = node.carried ? ' from="the earlier conversation"' : ''
  const line = `<${speaker} turn=${node.turn}${origin}${question}>${body}</${speaker}>`
  return { key, clipped: !isWhole, text: line, words: { text: isWhole ? text : body, asked } }
}
