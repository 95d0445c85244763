import type { History } from '../../log/history.ts'
import type { Node } from '../../log/node.ts'
import type { Said } from '../../log/said.ts'
import { estimate } from '../../text/estimate.ts'
import { splitSentences } from '../../text/stretches.ts'
import { inline } from '../../text/text.ts'

/** A message of up to this many tokens, such as "yes", "option B" or "第二个", means nothing by itself. */
const SHORT_TOKENS = 7
/** The most of one option, and of the question. */
const OPTION_CHARS = 140
const QUESTION_CHARS = 200
/** A question is the one that was put to the user only if it is among the last sentences. */
const CLOSING_SENTENCES = 3
/** So much of the end of an answer is looked through. */
const ANSWER_CHARS = 8000
/** With more items than this, a list is a report and not a choice. */
const MAX_OPTIONS = 6

const OPTION = /^[\s>*#_-]*(?:option|方案|选项)?\s*[(（]?([a-h]|\d{1,2})\s*[*_]*[.):：、）]/i
/** A label stands last or before another. Before a word, as in "wait 2 minutes", it is a part of the sentence. */
const LABEL = /(?<![a-z\d'’])(?:[a-h]|\d{1,2})(?![a-z\d'’]| +(?!and\b|or\b|please\b|then\b)[a-z]{2}| *[分秒天次])/gi

function answerBefore(log: readonly Node[], { index }: Node): Node | undefined {
  let at = index - 1
  while (log[at]?.kind === 'context') at--
  return log[at]?.kind === 'assistant' ? log[at] : undefined
}

/** What a short `reply` refers to in `answer`: the option that it names or else all of them, and the question. */
function referredTo(answer: string, reply: string): string {
  const labels = reply.normalize('NFKC').toLowerCase().match(LABEL) ?? []
  const options = answer.split('\n').filter(line => OPTION.test(line))
  const named = options.filter(line => labels.some(label => label === OPTION.exec(line)![1]!.toLowerCase()))
  const closing = splitSentences(answer).slice(-CLOSING_SENTENCES)
  const question = closing.findLast(sentence => /[?？]/.test(sentence))
  if (named.length === 0 && !question) return ''

  const offered = options.length <= MAX_OPTIONS ? options : []
  const shown = named.length > 0 ? named.slice(-MAX_OPTIONS) : offered
  // "Shall I go ahead?" says as little as the "yes", so the sentence before it comes too.
  const asking = shown.length > 0 ? [question ?? ''] : closing.slice(0, closing.indexOf(question!) + 1).slice(-2)
  const lines = [...shown.map(line => inline(line, OPTION_CHARS)), ...asking.map(text => inline(text, QUESTION_CHARS))]
  return [...new Set(lines)].join(' ').trim()
}

/** The question that `said` answers, if it is too short to stand alone. */
export function questionBefore({ log, credentials }: History, { node, text }: Said): string | undefined {
  const answer = estimate(text) <= SHORT_TOKENS ? answerBefore(log, node) : undefined
  const end = answer?.text.length ?? 0
  return answer && referredTo(credentials.redactPart(answer, Math.max(0, end - ANSWER_CHARS), end), text)
}
