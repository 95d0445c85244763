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

function sentences(nodes: readonly Node[]): string[] {
  return nodes
    .filter(node => node.kind === 'assistant')
    .flatMap(node => node.text.slice(0, 8000).split(/\n+|(?<=[.!?] |[。！？])/))
    .filter(sentence => sentence.trim().length >= 8)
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
      .map(action => inline(action.path!.split(/[\\/]/).slice(-2).join('/'), 100)),
    12,
  )
  const failures = latest(actions.filter(action => action.failed).map(describeFailure), 2)
  if (notes) return { ...notes, files, failures }

  const said = sentences(nodes)
  const matching = (pattern: RegExp, limit: number): string[] =>
    latest(
      said.filter(sentence => pattern.test(sentence)),
      limit,
    ).map(sentence => inline(sentence, 200))
  const answer = nodes.findLast(node => node.kind === 'assistant' && node.calls.length === 0)
  const commands = actions.filter(action => !action.effect && !action.failed)
  return {
    intent: inline(nodes.find(node => node.kind === 'words')?.text ?? said[0] ?? 'Work on the turn went on.', 140),
    actions: [
      ...latest(commands.map(describeAction), 2),
      ...(answer?.text ? [`answered: ${inline(answer.text, 240)}`] : []),
    ],
    decisions: matching(DECISION, 3),
    toolEvidence: commands
      .slice(-1)
      .map(action => `${describeAction(action)} → ${quote(action.output.slice(-120), 120)}`),
    risks: matching(RISK, 2),
    nextSteps: matching(NEXT, 2),
    files,
    failures,
  }
}
