import { z } from 'zod'
import { actionsOf, describeAction, describeFailure } from '../conversation/actions.ts'
import type { Node } from '../conversation/history.ts'
import { anyOf, inline, quote } from '../text/text.ts'

const lines = z.array(z.string())

/** The part of a digest that a model writes. */
export const Notes = z.object({
  intent: z.string(),
  actions: lines,
  decisions: lines,
  toolEvidence: lines,
  risks: lines,
  nextSteps: lines,
})
export type Notes = z.output<typeof Notes>

/** Every string is one line that is safe to put in a packet. */
export interface Digest extends Notes {
  /** Files changed, by folder and name, and failed calls: always from the tool events. */
  readonly files: readonly string[]
  readonly failures: readonly string[]
}

const DECISION = anyOf(
  /\b(?:decid|chose|instead of|root cause|the (?:fix|issue|problem) (?:is|was)|we(?:'ll| will) (?:use|keep))/,
  /决定|采用|改为|原因是/,
)
const RISK = /\b(?:risk|caveat|warning|breaking|still fail|not (?:yet )?(?:tested|verified))|风险|注意|未验证/i
const NEXT = /\b(?:next steps?|todo|remaining|still need|follow-up)\b|下一步|接下来|还需要/i

/** The most lines of each kind, and characters in each. Together they make a digest about as long as a model's. */
const LINES = { files: 12, failures: 2, commands: 2, decisions: 3, risks: 2, nextSteps: 2 }
const CHARS = { path: 100, intent: 140, sentence: 200, answer: 240, evidence: 120 }
/** What is scanned of one message, and the least that counts as a sentence. */
const SCANNED_CHARS = 8000
const MIN_SENTENCE_CHARS = 8

function sentences(nodes: readonly Node[]): string[] {
  return nodes
    .filter(node => node.kind === 'assistant')
    .flatMap(node => node.text.slice(0, SCANNED_CHARS).split(/\n+|(?<=[.!?] |[。！？])/))
    .filter(sentence => sentence.trim().length >= MIN_SENTENCE_CHARS)
}

function latest(items: readonly string[], limit: number): string[] {
  return [...new Set(items)].slice(-limit)
}

/** The digest of a span's `nodes`: from `notes` where a model wrote them, and otherwise from the text alone. */
export function digestOf(nodes: readonly Node[], notes: Notes | undefined): Digest {
  const actions = actionsOf(nodes)
  const files = latest(
    actions
      .filter(action => !action.failed && action.effect && action.effect !== 'read')
      .map(action => inline(action.path!.split(/[\\/]/).slice(-2).join('/'), CHARS.path)),
    LINES.files,
  )
  const failures = latest(actions.filter(action => action.failed).map(describeFailure), LINES.failures)
  if (notes) return { ...notes, files, failures }

  const said = sentences(nodes)
  const matching = (pattern: RegExp, limit: number): string[] =>
    latest(
      said.filter(sentence => pattern.test(sentence)),
      limit,
    ).map(sentence => inline(sentence, CHARS.sentence))
  const answer = nodes.findLast(node => node.kind === 'assistant' && node.calls.length === 0)
  const commands = actions.filter(action => !action.effect && !action.failed)
  return {
    intent: inline(
      nodes.find(node => node.kind === 'words')?.text ?? said[0] ?? 'Work on the turn went on.',
      CHARS.intent,
    ),
    actions: [
      ...latest(commands.map(describeAction), LINES.commands),
      ...(answer?.text ? [`answered: ${inline(answer.text, CHARS.answer)}`] : []),
    ],
    decisions: matching(DECISION, LINES.decisions),
    toolEvidence: commands
      .slice(-1)
      .map(action => `${describeAction(action)} → ${quote(action.output.slice(-CHARS.evidence), CHARS.evidence)}`),
    risks: matching(RISK, LINES.risks),
    nextSteps: matching(NEXT, LINES.nextSteps),
    files,
    failures,
  }
}
