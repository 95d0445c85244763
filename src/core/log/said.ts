import { z } from 'zod'
import { parseJson } from '../text/text.ts'
import { type Action, actionsOf } from './actions.ts'
import type { Carried } from './carried.ts'
import { LATE_ANSWER_SOURCE } from './message.ts'
import type { Node } from './node.ts'
import { shortHash } from './refs.ts'
import { objectiveOf, planFeedback } from './wording.ts'

/** Something that a person said, or a goal or a coordinator in a person's place. */
export interface Said {
  /** It follows from the message's id, and so outlasts a host upgrade. */
  readonly key: string
  readonly node: Node
  readonly speaker: 'user' | 'goal' | 'coordinator'
  readonly text: string
  /** The question that it answers, which is the model's wording and not the user's. */
  readonly asked?: string | undefined
  /** Set for a rule that `continue` has taken over. It is no message of its own. */
  readonly rule?: Carried['rules'][number]
}

type Unkeyed = Omit<Said, 'key'>

const QUESTION_TOOL = 'ask_user_question'
const PLAN_REVIEW_TOOL = 'exit_plan_mode'

const Answer = z.object({ id: z.string(), selected: z.array(z.string()), custom: z.string().optional() })
const Answers = z.object({ answers: z.array(Answer) })
const Questions = z.object({ questions: z.array(z.object({ id: z.string(), question: z.string() })) })
/** The result of a question that nobody answered in time. Its text is the host's. */
const TimedOut = z.object({ pending: z.literal(true) })

function sentBack({ output, failed, node }: Action): Unkeyed[] {
  const feedback = failed && planFeedback(output)
  return feedback ? [{ node, speaker: 'user', text: feedback, asked: 'Approve the plan?' }] : []
}

/** Each answer with its question. Undefined if `reply` is not a list of answers. */
function pairAnswers(node: Node, asking: unknown, reply: unknown): Unkeyed[] | undefined {
  const questions = Questions.safeParse(asking).data?.questions ?? []
  return Answers.safeParse(reply).data?.answers.map(({ id, selected, custom }) => ({
    node,
    speaker: 'user',
    text: (custom ? [...selected, custom] : selected).join('\n'),
    asked: questions.find(question => question.id === id)?.question ?? id,
  }))
}

function answers({ args, output, node }: Action): Unkeyed[] {
  const reply = parseJson(output)
  if (TimedOut.safeParse(reply).success) return []
  const asked = Questions.safeParse(args).data?.questions[0]?.question ?? 'a question'
  return pairAnswers(node, args, reply) ?? [{ node, speaker: 'user', text: output, asked }]
}

function lateAnswers(node: Node): Unkeyed[] {
  const reply = parseJson(node.text)
  const paired = pairAnswers(node, reply, reply)
  if (paired) return paired
  // Questions without answers are all the model's wording.
  return Questions.safeParse(reply).success ? [] : [{ node, speaker: 'user', text: node.text, asked: 'a question' }]
}

function saidInResult(node: Node): Unkeyed[] {
  const tool = node.call?.tool
  if (!node.inner && tool !== QUESTION_TOOL && tool !== PLAN_REVIEW_TOOL) return []
  return actionsOf([node]).flatMap(action => {
    if (action.tool === PLAN_REVIEW_TOOL) return sentBack(action)
    return action.tool === QUESTION_TOOL && !action.failed ? answers(action) : []
  })
}

/** The rules come first, so that a digest which quotes one again means that one. */
function takenOver(node: Node, { rules, words }: Carried): Unkeyed[] {
  const all = [...rules.map(rule => ({ text: rule.text, rule })), ...words]
  return all.map(each => ({ ...each, node, speaker: 'user' }))
}

function spokenIn(node: Node): Unkeyed[] {
  if (node.carried?.binds) return takenOver(node, node.carried)
  if (node.kind === 'result') return saidInResult(node)
  if (node.kind !== 'words') return []
  if (node.source === 'user') return [{ node, speaker: 'user', text: node.text }]
  if (node.source === LATE_ANSWER_SOURCE) return lateAnswers(node)
  if (node.source !== 'goal') return [{ node, speaker: 'coordinator', text: node.text }]
  return [{ node, speaker: 'goal', text: objectiveOf(node.text) ?? node.text }]
}

/** What was said in one message. A result may hold the answers to several questions. */
export function saidIn(node: Node): Said[] {
  const all = spokenIn(node).map((said, at) => ({ ...said, key: shortHash(`${node.id} ${at}`) }))
  return all.filter(said => said.text.trim() !== '')
}
