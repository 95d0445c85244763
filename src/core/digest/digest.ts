import { z } from 'zod'
import { actionsOf, describeAction } from '../conversation/actions.ts'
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
  /** Quotes. `rules` is absent where the model did not judge, and then wording has to stand in. */
  rules: lines.optional(),
  closes: lines.optional(),
  keep: lines.optional(),
})
export type Notes = z.output<typeof Notes>

/** Every string is one line that is safe to put in a packet. */
export interface Digest extends Notes {
  /** Files changed, by folder and name: always from the tool events. */
  readonly files: readonly string[]
}

const DECISION = anyOf(
  /\b(?:decid|chose|instead of|root cause|the (?:fix|issue|problem) (?:is|was)|we(?:'ll| will) (?:use|keep))/,
  /决定|采用|改为|原因是/,
)
const RISK = /\b(?:risk|caveat|warning|breaking|still fail|not (?:yet )?(?:tested|verified))|风险|注意|未验证/i
const NEXT = /\b(?:next steps?|todo|remaining|still need|follow-up)\b|下一步|接下来|还需要/i

/** The most lines of each kind, and characters in each. Together they make a digest about as long as a model's. */
const LINES = { files: 12, commands: 2, decisions: 3, risks: 2, nextSteps: 2 }
const CHARS = { path: 100, intent: 140, sentence: 200, answer: 240, evidence: 120 }
const MIN_SENTENCE_CHARS = 8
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
    changes.map(action => inline(action.path!.split(/[\\/]/).slice(-2).join('/'), CHARS.path)),
    LINES.files,
  )
}

function evidenceOf(nodes: readonly Node[]): string[] {
  const last = redactedActions(nodes).findLast(isCommand)
  return last ? [`${describeAction(last)} → ${quote(last.output.slice(-CHARS.evidence), CHARS.evidence)}`] : []
}

function lastCommands(actions: readonly Action[]): string[] {
  const distinct = new Map(actions.filter(isCommand).map(action => [describeAction(action), action.node]))
  // Only the calls are quoted, so their output need not be scanned.
  const calls = latest([...distinct.values()], LINES.commands).map(node => (node.inner ? node : { ...node, text: '' }))
  return latest(redactedActions(calls).filter(isCommand).map(describeAction), LINES.commands)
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
    .filter(sentence => sentence.trim().length >= MIN_SENTENCE_CHARS)
  const matching = (pattern: RegExp, limit: number): string[] =>
    latest(
      said.filter(sentence => pattern.test(sentence)),
      limit,
    ).map(sentence => line(sentence, CHARS.sentence))
  const answer = nodes.findLast(node => node.kind === 'assistant' && node.calls.length === 0)
  // `hide` can leave part of the running turn without a model's digest, and that turn's prompt is still in view.
  const prompt = nodes.some(node => node.original) ? undefined : nodes.find(node => node.kind === 'words')
  return {
    intent: line(prompt?.text ?? said[0] ?? 'Work on the turn went on.', CHARS.intent),
    actions: [...lastCommands(actions), ...(answer?.text ? [`answered: ${line(answer.text, CHARS.answer)}`] : [])],
    decisions: matching(DECISION, LINES.decisions),
    risks: matching(RISK, LINES.risks),
    nextSteps: matching(NEXT, LINES.nextSteps),
  }
}

/** The digest of a span's `nodes`: from `notes` where a model wrote them, and otherwise from the text alone. */
export function digestOf(nodes: readonly Node[], notes: Notes | undefined): Digest {
  const actions = actionsOf(nodes)
  let evidence = notes?.toolEvidence
  return {
    ...(notes ?? notesOf(nodes, actions)),
    files: filesOf(actions),
    // It quotes output, which has to be scanned for credentials, so that waits until it is asked for.
    get toolEvidence(): string[] {
      return (evidence ??= evidenceOf(nodes))
    },
  }
}
