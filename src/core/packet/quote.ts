import type { Node } from '../conversation/history.ts'
import { cite, resultRef, turnRef } from '../conversation/refs.ts'
import { offsetInTurn } from '../recall/transcript.ts'
import { within } from '../text/estimate.ts'
import { boundary, count, defang, fence, imitates, quote } from '../text/text.ts'
import type { Said } from './said.ts'
import { RULE, sentencesLike, WISH } from './wording.ts'

/** The shares of a clipped message's room that its start and its end get. The rest is for the note between them. */
const START_SHARE = 0.5
const END_SHARE = 0.25
const QUESTION_CHARS = 200

/** Only the person's own text may hold our tags, and then inside a fence. An agent wrote the rest. */
function verbatim({ speaker }: Said, text: string): string {
  if (!imitates(text)) return text
  return speaker === 'user' ? fence(text) : defang(text)
}

function tagged({ node, speaker, asked }: Said, body: string): string {
  const question = asked === undefined ? '' : ` answering=${quote(asked, QUESTION_CHARS)}`
  return `<${speaker} turn=${node.turn}${question}>${body}</${speaker}>`
}

function citeFrom({ node, text }: Said, at: number, log: readonly Node[]): string {
  if (node.kind === 'result') return cite(resultRef(node.id))
  return cite(turnRef(node.turn), offsetInTurn(log, node) + (text === node.text ? at : 0))
}

export function quoteWhole(said: Said): string {
  return tagged(said, verbatim(said, said.text))
}

/** The start and end of a message, about `chars` in all, and up to `ruleChars` of the rules that it states between. */
export function quoteClipped(said: Said, chars: number, ruleChars: number, log: readonly Node[]): string {
  const { text } = said
  const from = boundary(text, Math.floor(chars * START_SHARE))
  const to = boundary(text, Math.max(from, text.length - Math.floor(chars * END_SHARE)))
  const [start, end] = [text.slice(0, from), text.slice(to)]
  const clippedRules = sentencesLike(text, [RULE, WISH]).filter(rule => !start.includes(rule) && !end.includes(rule))
  const rules = within(clippedRules, ruleChars, rule => rule.length)
  const note = `[… ${count(to - from, 'character')} clipped ${citeFrom(said, from, log)}`
  const lines = [
    verbatim(said, start),
    rules.length > 0 ? `${note}, among them:` : note,
    ...rules.map(rule => verbatim(said, rule)),
    '…]',
    verbatim(said, end),
  ]
  return tagged(said, lines.join('\n'))
}
