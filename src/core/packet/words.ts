import { z } from 'zod'
import { actionsOf } from '../conversation/actions.ts'
import type { Action } from '../conversation/actions.ts'
import type { Node } from '../conversation/history.ts'
import { sum } from '../conversation/message.ts'
import { cite, resultRef, turnRef } from '../conversation/refs.ts'
import { offsetInTurn } from '../recall/transcript.ts'
import { estimate, lineCost, within } from '../text/estimate.ts'
import { boundary, count, defang, fence, imitates, parseJson, quote } from '../text/text.ts'

interface Said {
  readonly node: Node
  readonly tag: string
  readonly text: string
  /** The question that it answers, which is the model's wording and not the user's. */
  readonly asked?: string
}

/** A message up to this long is never clipped for its length, unless the budget is very small. */
const WHOLE_CHARS = 2400
/** One up to this long is kept whole if it is the first or the latest, or while the layer is under `LEAN` of its budget. */
const REQUEST_CHARS = 12_000
const LEAN = 0.35
/** A long message is clipped to this once it is no longer among the recent ones. */
const FADED_CHARS = 1000
/** What stays of a message besides its rules, when that is all that fits. */
const TRACE_CHARS = 80
const RECENT = 6

const RULE =
  /\b(?:always|never|from now on|going forward|remember (?:to|that)|whenever|every time|at all times|under no circumstances|(?:a|new|one|house|standing) rule)\b|\b(?:rules?|important|remember)\s*:|始终|永远|总是|一律|务必|禁止|绝不|从现在|以后|今后|记住|规则[:：]/i
const WISH =
  /\b(?:must|do not|don['’]t|avoid|only|prefer|make sure|stop|keep|use|should|instead)\b|必须|不要|不能|不许|不得|只能|只用|请勿|避免/i

const Answers = z.object({
  answers: z.array(z.object({ id: z.string(), selected: z.array(z.string()), custom: z.string().optional() })),
})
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
  return answers.map(({ id, selected, custom }) => ({
    node,
    tag: 'user',
    text: [...selected, ...(custom ? [custom] : [])].join('\n'),
    asked: questions.find(question => question.id === id)?.question ?? id,
  }))
}

function saidIn(node: Node): Said[] {
  if (node.kind === 'result') {
    return node.inner || /^(?:ask_user_question|exit_plan_mode)$/.test(node.call?.tool ?? '')
      ? actionsOf([node]).flatMap(answersIn)
      : []
  }
  if (node.kind !== 'words') return []
  if (node.source !== 'goal') return [{ node, tag: node.source === 'user' ? 'user' : 'coordinator', text: node.text }]
  const objective = parseJson(/^Objective: (".*")$/m.exec(node.text)?.[1] ?? '')
  return [{ node, tag: 'goal', text: typeof objective === 'string' ? objective : node.text }]
}

function sentencesLike(text: string, patterns: readonly RegExp[]): string[] {
  const sentences = text.slice(0, 200_000).split(/\n|(?<=[.!?] |[。！？])/)
  return [...new Set(patterns.flatMap(pattern => sentences.filter(sentence => pattern.test(sentence))))]
}

/** Only the person's own text may hold our tags, and then inside a fence. An agent wrote the rest. */
function verbatim({ tag }: Said, text: string): string {
  return !imitates(text) ? text : tag === 'user' ? fence(text) : defang(text)
}

/** The start and end of a message, about `chars` in all, and up to `ruleChars` of the sentences that reach into the gap and state a rule. */
function clip(said: Said, chars: number, ruleChars: number, log: readonly Node[]): string {
  const { node, text } = said
  const from = boundary(text, Math.floor(chars * 0.5))
  const to = boundary(text, Math.max(from, text.length - Math.floor(chars * 0.25)))
  const [start, end] = [text.slice(0, from), text.slice(to)]
  const rules = within(
    sentencesLike(text, [RULE, WISH]).filter(rule => !start.includes(rule) && !end.includes(rule)),
    ruleChars,
    rule => rule.length,
  )
  const where =
    node.kind === 'result'
      ? cite(resultRef(node.id))
      : cite(turnRef(node.turn), offsetInTurn(log, node) + (text === node.text ? from : 0))
  return [
    verbatim(said, start),
    `[… ${count(to - from, 'character')} clipped ${where}${rules.length > 0 ? ', among them:' : ''}`,
    ...rules.map(rule => verbatim(said, rule)),
    '…]',
    verbatim(said, end),
  ].join('\n')
}

function wrap({ node, tag, asked }: Said, body: string): string {
  return `<${tag} turn=${node.turn}${asked === undefined ? '' : ` answering=${quote(asked, 200)}`}>${body}</${tag}>`
}

/** Under pressure messages keep their place in this order. */
const RANKS = ['task', 'rule', 'wish', 'recent', 'other', 'repeat'] as const

interface Entry {
  readonly said: Said
  readonly at: number
  readonly rank: (typeof RANKS)[number]
  /** The longest that it may be before it is clipped. */
  readonly chars: number
  line: string
}

function entriesOf(all: readonly Said[], budget: number): Entry[] {
  const earlier = new Set<string>()
  const isNew = (text: string): boolean => earlier.size < earlier.add(text).size
  return all.map((said, at) => {
    const sample = said.text.slice(0, WHOLE_CHARS)
    const chars = Math.min(
      WHOLE_CHARS,
      Math.max(120, Math.floor((sample.length * budget) / 4 / Math.max(1, estimate(sample)))),
    )
    const fresh = isNew(said.text) || said.asked !== undefined
    // A pasted log says the same with other numbers each time, and that is one rule at most.
    const states = (pattern: RegExp): boolean =>
      fresh &&
      pattern.test(sample) &&
      isNew(`${pattern.source}${sentencesLike(sample, [pattern]).join().replace(/\d+/g, '')}`)
    const age = all.length - at
    const rank =
      at === 0 || said.tag === 'goal' || age <= 3
        ? 'task'
        : states(RULE)
          ? 'rule'
          : states(WISH) || (fresh && at < RECENT)
            ? 'wish'
            : age <= RECENT
              ? 'recent'
              : fresh
                ? 'other'
                : 'repeat'
    return { said, at, rank, chars, line: '' }
  })
}

/**
 * What the user, a goal or a coordinator said in the `gone` nodes, verbatim and in order.
 * Under pressure the first request, the latest ones and standing instructions outlast chatter, and long messages go before short ones.
 */
export function wordsLayer(gone: readonly Node[], log: readonly Node[], budget: number): string[] {
  const goals = new Set<string>()
  const entries = entriesOf(
    gone
      .flatMap(saidIn)
      .filter(({ tag, text }) => text.trim() !== '' && (tag !== 'goal' || (!goals.has(text) && goals.add(text)))),
    budget,
  )
  const size = ({ said, chars }: Entry): number => Math.min(chars, said.text.length)
  const ranked = entries.toSorted(
    (a, b) => RANKS.indexOf(a.rank) - RANKS.indexOf(b.rank) || size(a) - size(b) || b.at - a.at,
  )

  let used = 30
  const offer = (entry: Entry, body: string, limit: number): void => {
    const line = wrap(entry.said, body)
    const extra = lineCost(line) - (entry.line ? lineCost(entry.line) : 0)
    if (used + extra > limit) return
    entry.line = line
    used += extra
  }
  const offerUsual = (entry: Entry): void => {
    const { said, at, chars } = entry
    if (used + size(entry) / 8 > budget && !entry.line) return
    const clipped = at === 0 || entries.length - at <= RECENT ? chars : Math.min(chars, FADED_CHARS)
    offer(entry, said.text.length <= chars ? verbatim(said, said.text) : clip(said, clipped, chars / 2, log), budget)
  }

  // The first request comes before all else, and every rule gets its place before any gets its context.
  const rules = ranked.filter(entry => entry.rank === 'rule')
  for (const entry of entries.slice(0, 1)) offerUsual(entry)
  for (const entry of rules.filter(({ said }) => said.text.length <= 4 * TRACE_CHARS)) {
    offer(entry, verbatim(entry.said, entry.said.text), budget * 0.7)
  }
  for (const entry of ranked.filter(({ rank }) => rank === 'task')) offerUsual(entry)
  for (const entry of rules) {
    if (!entry.line && used < budget && entry.said.text.length > 4 * TRACE_CHARS)
      offer(entry, clip(entry.said, TRACE_CHARS, entry.chars, log), budget)
  }
  for (const entry of ranked) offerUsual(entry)
  for (const entry of ranked.filter(
    ({ said, chars, line }) => line && said.text.length > chars && said.text.length <= REQUEST_CHARS,
  )) {
    offer(
      entry,
      verbatim(entry.said, entry.said.text),
      entry.at === 0 || entry === entries.at(-1) ? budget : LEAN * budget,
    )
  }

  const omitted = sum(entries, entry => Number(entry.line === ''))
  return [
    ...entries.map(entry => entry.line).filter(Boolean),
    ...(omitted > 0 ? [`(${count(omitted, 'more message')} did not fit. Search finds them.)`] : []),
  ]
}
