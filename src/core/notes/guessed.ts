/** The digest of a span that no model has digested, from its text alone. */
import type { Credentials } from '../log/credentials.ts'
import type { Node } from '../log/node.ts'
import { splitSentences } from '../text/stretches.ts'
import { anyOf, inline } from '../text/text.ts'
import type { Lines } from './notes.ts'

const DECISION = anyOf(
  /\b(?:decid|chose|instead of|root cause|the (?:fix|issue|problem) (?:is|was)|we(?:'ll| will) (?:use|keep))/,
  /决定|采用|改为|原因是/,
)

const MAX_DECISIONS = 3
const CHARS = { decision: 200, answer: 400 }
/** How much of a message is read. It is redacted before it is clipped, since nothing recognises half a credential. */
const READ_CHARS = 8000

export function guessedLines(nodes: readonly Node[], credentials: Credentials): Lines {
  const startOf = (node: Node): string => credentials.redactPart(node, 0, READ_CHARS)
  const remarks = nodes.filter(node => node.kind === 'assistant' && node.text !== '')
  const answer = remarks.findLast(node => node.calls.length === 0)
  const sentences = remarks.filter(node => DECISION.test(node.text)).flatMap(node => splitSentences(startOf(node)))
  const decisions = sentences.filter(sentence => DECISION.test(sentence)).slice(-MAX_DECISIONS)
  return {
    // The user's words say it already.
    intent: '',
    actions: answer ? [`answered: ${inline(startOf(answer), CHARS.answer)}`] : [],
    decisions: decisions.map(sentence => inline(sentence, CHARS.decision)),
    toolEvidence: [],
    risks: [],
    nextSteps: [],
  }
}
