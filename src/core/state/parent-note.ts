import { PIN_NOTE_PREFIX, PIN_SOURCE } from '../log/message.ts'
import type { Node } from '../log/node.ts'
import { itemsOf, type Notebook, stateOf } from '../notes/items.ts'
import { pinLines } from '../notes/pins/text.ts'
import { LikelyRules } from '../packet/words/likely-rules.ts'
import { lineCost, within } from '../text/estimate.ts'
import { inline } from '../text/text.ts'

/** What a subagent is told of the user's pins and rules. */

const HEADING =
  `${PIN_NOTE_PREFIX} these are the user's own words, from the conversation that started you. They hold for ` +
  'your work too, and replace any earlier such list. This is no new request.]'
const UNJUDGED = 'The user also said these things there, oldest first. Go by those that bear on your work:'
/** Until a digest has judged a message, its wording decides whether it gets any of this room. */
const UNJUDGED_TOKENS = 500
const SENTENCE_CHARS = 400

export const isFromParent = (node: Node): boolean => node.source === PIN_SOURCE && node.text.startsWith(HEADING)

function unjudgedLines({ history, ledger }: Notebook): string[] {
  const own = history.work.said.filter(said => said.speaker === 'user' && !said.rule)
  const likely = new LikelyRules(own.filter(said => !ledger.isJudged(said.node)))
  const sentences = likely.messages.flatMap(said => likely.sentencesOf(said).toReversed())
  const lines = sentences.map(sentence => `- ${inline(history.credentials.redact(sentence), SENTENCE_CHARS)}`)
  return lines.length > 0 ? [UNJUDGED, ...within(lines, UNJUDGED_TOKENS, lineCost).reverse()] : []
}

/** The subagent may run on another provider, so no credential goes along. */
export function parentNote(parent: Notebook, hadOne: boolean): string | undefined {
  // A rule that a digest has ended comes with the words that ended it, since the digest may have been misled.
  const rules = itemsOf(parent).filter(item => item.said?.speaker === 'user' && !item.closed?.byUser)
  const lines = [
    ...parent.pins.all.flatMap(pin => pinLines(parent, pin)),
    ...rules.map(rule => `The user's rule: ${rule.text}${stateOf(rule)}`),
    ...unjudgedLines(parent),
  ]
  if (lines.length === 0 && !hadOne) return undefined
  // A subagent cannot expand its parent's refs.
  const text = lines.join('\n').replace(/ \[ref: [^\]]*\]$/gm, '')
  return `${HEADING}\n${parent.history.credentials.redact(text) || 'There are none now.'}`.toWellFormed()
}
