import { z } from 'zod'
import { actionsOf } from '../actions.ts'
import type { Action } from '../actions.ts'
import { estimate, lineCost, within } from '../estimate.ts'
import type { Node } from '../history.ts'
import { sum } from '../message.ts'
import { offsetInTurn } from '../recall/transcript.ts'
import { cite, resultRef, turnRef } from '../refs.ts'
import { boundary, count, fence, imitates, parseJson, quote } from '../text.ts'

interface Said {
  readonly node: Node
  readonly tag: string
  readonly text: string
  /** The question that it answers, which is the model's wording and not the user's. */
  readonly asked?: string
}

/** A message up to this long is kept whole or not at all, unless the budget is very small. */
const WHOLE_CHARS = 2400
/** The first and the latest request are kept whole up to this, if there is room left. */
const REQUEST_CHARS = 12_000
/** Any other long message is clipped to this once it is no longer among the recent ones. */
const FADED_CHARS = 1000
const RECENT = 6

const RULE = /\b(?:always|never|from now on|going forward|rule|remember|important|whenever|every time|at all times|under no circumstances)\b|始终|永远|总是|一律|务必|禁止|绝不|从现在|以后|今后|记住|规则/i
const WISH = /\b(?:must|do not|don['’]t|avoid|only|prefer|make sure|stop|keep|use|should|instead)\b|必须|不要|不能|不许|不得|只能|只用|请勿|避免/i

const Answers = z.object({ answers: z.array(z.object({ id: z.string(), selected: z.array(z.string()), custom: z.string().optional() })) })
const Questions = z.object({ questions: z.array(z.object({ id: z.string(), question: z.string() })) })

function answersIn({ tool, args, output, failed, node }: Action): Said[] {
  if (tool === 'exit_plan_mode') {
    const feedback = failed && /their feedback: (.+)/s.exec(output)?.[1]
    return feedback ? [{ node, tag: 'user', text: feedback, asked: 'Approve the plan?' }] : []
  }
  if (tool !== 'ask_user_question' || failed) return []
  const questions = Questions.safeParse(args).data?.questions ?? []
  const answers = Answers.safeParse(parseJson(output)).data?.answers
  if (!answers) return [{ node, tag: 'user', text: output, asked: questions[0]?.question ?? 'a question' }]
  return answers.map(({ id, selected, custom }) =>
    ({ node, tag: 'user', text: [...selected, ...custom ? [custom] : []].join('\n'), asked: questions.find(question => question.id === id)?.question ?? id }))
}

function saidIn(node: Node): Said[] {
  if (node.kind === 'result') return node.inner || /^(?:ask_user_question|exit_plan_mode)$/.test(node.call?.tool ?? '') ? actionsOf([node]).flatMap(answersIn) : []
  if (node.kind !== 'words') return []
  if (node.source !== 'goal') return [{ node, tag: node.source === 'user' ? 'user' : 'coordinator', text: node.text }]
  const objective = parseJson(/^Objective: (".*")$/m.exec(node.text)?.[1] ?? '')
  return [{ node, tag: 'goal', text: typeof objective === 'string' ? objective : node.text }]
}

/** The start and end of a long message, and the sentences between them that state a rule. */
function clip({ node, text }: Said, chars: number, log: readonly Node[]): string {
  const from = boundary(text, Math.floor(chars * 0.5))
  const to = boundary(text, text.length - Math.floor(chars * 0.25))
  const sentences = text.slice(from, Math.min(to, from + 200_000)).split(/\n|(?<=[.!?] |[。！？])/)
  const rules = within(new Set([RULE, WISH].flatMap(pattern => sentences.filter(sentence => pattern.test(sentence)))), chars / 2, rule => rule.length)
  const where = node.kind === 'result' ? cite(resultRef(node.id)) : cite(turnRef(node.turn), offsetInTurn(log, node) + from)
  return [
    verbatim(text.slice(0, from)),
    `[… ${count(to - from, 'character')} clipped ${where}${rules.length > 0 ? ', among them:' : ''}`,
    ...rules.map(verbatim),
    '…]',
    verbatim(text.slice(to)),
  ].join('\n')
}

function verbatim(text: string): string {
  return imitates(text) ? fence(text) : text
}

function wrap({ node, tag, asked }: Said, body: string): string {
  return `<${tag} turn=${node.turn}${asked === undefined ? '' : ` answering=${quote(asked, 200)}`}>${body}</${tag}>`
}

/**
 * What the user, a goal or a coordinator said in the `gone` nodes, verbatim and in order.
 * Under pressure the first request and standing instructions outlast chatter, and long messages go before short ones.
 */
export function wordsLayer(gone: readonly Node[], log: readonly Node[], budget: number): string[] {
  const goals = new Set<string>()
  const all = gone.flatMap(saidIn).filter(({ tag, text }) => text.trim() !== '' && (tag !== 'goal' || (!goals.has(text) && goals.add(text))))
  const earlier = new Set<string>()
  const entries = all.map((said, at) => {
    const { text } = said
    const sample = text.slice(0, WHOLE_CHARS)
    const chars = Math.min(WHOLE_CHARS, Math.max(120, Math.floor(sample.length * budget / 3 / Math.max(1, estimate(sample)))))
    const repeat = earlier.has(text) && said.asked === undefined
    earlier.add(text)
    const rank = [at === 0 || said.tag === 'goal', !repeat && RULE.test(sample), at >= all.length - 2, !repeat && (at < RECENT || WISH.test(sample)), at >= all.length - RECENT, !repeat, true].indexOf(true)
    const whole = text.length <= chars
    return { said, at, rank, whole, size: Math.min(chars, text.length), chars: at === 0 || at >= all.length - RECENT ? chars : Math.min(chars, FADED_CHARS), line: '' }
  })

  let left = budget - 30
  for (const entry of entries.toSorted((a, b) => a.rank - b.rank || a.size - b.size || b.at - a.at)) {
    if (entry.size / 8 > left) continue
    const line = wrap(entry.said, entry.whole ? verbatim(entry.said.text) : clip(entry.said, entry.chars, log))
    if (lineCost(line) > left) continue
    entry.line = line
    left -= lineCost(line)
  }
  for (const entry of [entries[0], entries.at(-1)]) {
    if (!entry?.line || entry.whole || entry.said.text.length > REQUEST_CHARS) continue
    const line = wrap(entry.said, verbatim(entry.said.text))
    const extra = lineCost(line) - lineCost(entry.line)
    if (extra > left) continue
    entry.line = line
    left -= extra
  }

  const omitted = sum(entries, entry => Number(entry.line === ''))
  return [
    ...entries.map(entry => entry.line).filter(Boolean),
    ...omitted > 0 ? [`(${count(omitted, 'more message')} did not fit. Search finds them.)`] : [],
  ]
}
