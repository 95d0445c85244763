import { z } from 'zod'
import { actionsOf, describeAction, describeFailure } from '../conversation/actions.ts'
import type { Action } from '../conversation/actions.ts'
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

/** How much of one message is searched for decisions, risks and next steps, in characters. */
const SCANNED_CHARS = 8000
/** A quote is redacted with this many characters after it, which is room for a credential that it would cut. */
const MARGIN_CHARS = 500

/** The start of `text`, less a word that the cut would split: nothing would recognise half a credential. */
function startOf(text: string, chars: number): string {
  if (text.length <= chars) return text
  let end = chars
  while (end > 0 && /[!-~]/.test(text[end]!)) end--
  return text.slice(0, end > 0 ? end : chars)
}

function sentencesIn({ text }: Node): string[] {
  return startOf(text, SCANNED_CHARS).split(/\n+|(?<=[.!?] |[。！？])/)
}

function latest<Item>(items: readonly Item[], limit: number): Item[] {
  return [...new Set(items)].slice(-limit)
}

function redactedActions(nodes: readonly Node[]): Action[] {
  return actionsOf(nodes.map(node => node.credentials.redactNode(node)))
}

function isCommand({ effect, failed }: Action): boolean {
  return !effect && !failed
}

function filesOf(actions: readonly Action[]): string[] {
  const changes = actions.filter(action => !action.failed && action.effect && action.effect !== 'read')
  return latest(
    changes.map(action => inline(action.path!.split(/[\\/]/).slice(-2).join('/'), 100)),
    12,
  )
}

function failuresOf(nodes: readonly Node[]): string[] {
  return latest(
    redactedActions(nodes)
      .filter(action => action.failed)
      .map(describeFailure),
    2,
  )
}

function evidenceOf(nodes: readonly Node[]): string[] {
  const last = redactedActions(nodes).findLast(isCommand)
  return last ? [`${describeAction(last)} → ${quote(last.output.slice(-120), 120)}`] : []
}

function lastCommands(actions: readonly Action[]): string[] {
  const distinct = new Map(actions.filter(isCommand).map(action => [describeAction(action), action.node]))
  // Only the calls are quoted, so their output need not be scanned.
  const calls = latest([...distinct.values()], 2).map(node => (node.inner ? node : { ...node, text: '' }))
  return latest(redactedActions(calls).filter(isCommand).map(describeAction), 2)
}

/** What the text alone says of a span. */
function notesOf(nodes: readonly Node[], actions: readonly Action[]): Omit<Notes, 'toolEvidence'> {
  const line = (text: string, chars: number): string => {
    const start = startOf(text, chars + MARGIN_CHARS)
    return inline(nodes[0]?.credentials.redact(start) ?? start, chars)
  }
  const said = nodes
    .filter(node => node.kind === 'assistant')
    .flatMap(sentencesIn)
    .filter(sentence => sentence.trim().length >= 8)
  const matching = (pattern: RegExp, limit: number): string[] =>
    latest(
      said.filter(sentence => pattern.test(sentence)),
      limit,
    ).map(sentence => line(sentence, 200))
  const answer = nodes.findLast(node => node.kind === 'assistant' && node.calls.length === 0)
  return {
    intent: line(nodes.find(node => node.kind === 'words')?.text ?? said[0] ?? 'Work on the turn went on.', 140),
    actions: [...lastCommands(actions), ...(answer?.text ? [`answered: ${line(answer.text, 240)}`] : [])],
    decisions: matching(DECISION, 3),
    risks: matching(RISK, 2),
    nextSteps: matching(NEXT, 2),
  }
}

/** The digest of a span's `nodes`: from `notes` where a model wrote them, and otherwise from the text alone. */
export function digestOf(nodes: readonly Node[], notes: Notes | undefined): Digest {
  const actions = actionsOf(nodes)
  return {
    ...(notes ?? notesOf(nodes, actions)),
    files: filesOf(actions),
    // These quote output, which has to be scanned for credentials. Only the latest digests are asked for them.
    get toolEvidence(): string[] {
      return notes?.toolEvidence ?? evidenceOf(nodes)
    },
    get failures(): string[] {
      return failuresOf(nodes)
    },
  }
}
