import { asArguments, describeFailure, errorLines, pick, subjectOf } from '../conversation/actions.ts'
import type { Action } from '../conversation/actions.ts'
import type { Node } from '../conversation/history.ts'
import { sum } from '../conversation/message.ts'
import { cite, resultRef, turnRef } from '../conversation/refs.ts'
import { offsetInTurn } from '../recall/transcript.ts'
import { estimate, lineCost, within } from '../text/estimate.ts'
import { defang, fence, head, inline } from '../text/text.ts'
import { citeCall, PLAN_TOOL, SKILL_TOOL, TODO_TOOL } from './work.ts'
import type { Work } from './work.ts'

/** A failure older than this many steps is no longer taken to be open. */
const FAILURE_STEPS = 40
/** More failures than these are noise. */
const MAX_FAILURES = 4
/** What a section's heading and fence take. */
const FRAME_TOKENS = 40
/** Less of a plan than this says nothing, and only its ref is given. */
const MIN_PLAN_CHARS = 80

function section(title: string, lines: readonly string[], budget: number): string[] {
  const kept = within(lines, budget - lineCost(title), lineCost)
  return kept.length > 0 ? [title, ...kept] : []
}

function lastUse(work: Work, tool: RegExp): Action | undefined {
  const action = work.actions.findLast(candidate => tool.test(candidate.tool) && !candidate.failed)
  return action && !work.stays(action.node) ? action : undefined
}

function plan(work: Work, budget: number): string[] {
  const action = lastUse(work, PLAN_TOOL)
  const text = action && pick(action.args, ['plan'])
  if (!text) return []
  const chars = Math.floor(text.length * Math.min(1, (budget - FRAME_TOKENS) / estimate(text)))
  return [
    `Plan, approved in turn ${action.node.turn} ${citeCall(work, action)}`,
    ...(chars >= Math.min(MIN_PLAN_CHARS, text.length) ? [fence(defang(head(text, chars)))] : []),
  ]
}

function todos(work: Work, budget: number): string[] {
  const action = lastUse(work, TODO_TOOL)
  if (!Array.isArray(action?.args.todos)) return []
  const lines = action.args.todos
    .map(asArguments)
    .map(todo => `- (${inline(pick(todo, ['status']) ?? '', 20)}) ${inline(pick(todo, ['content']) ?? '', 240)}`)
  const open = lines.filter(line => !line.startsWith('- (completed)'))
  return section(
    `Todo list ${citeCall(work, action)}`,
    sum(lines, lineCost) < budget - FRAME_TOKENS ? lines : open,
    budget,
  )
}

function skills({ log, actions, stays }: Work, budget: number): string[] {
  const loaded = new Map<string, Node>()
  for (const node of log) {
    if (node.source === 'skill-invocation') {
      loaded.set(/name="([^"\n]+)"/.exec(node.text.slice(0, 300))?.[1] ?? 'a skill', node)
    }
  }
  for (const { tool, args, failed, node } of actions) {
    if (SKILL_TOOL.test(tool) && !failed) loaded.set(subjectOf(args), node)
  }
  const gone = [...loaded].filter(([, node]) => !stays(node)).reverse()
  const lines = gone.map(([name, node]) => {
    const ref = node.kind === 'result' ? cite(resultRef(node.id)) : cite(turnRef(node.turn), offsetInTurn(log, node))
    return `- ${inline(name, 80)} ${ref}`
  })
  return section('Skills loaded earlier. Their text is gone: expand one before you rely on it.', lines, budget)
}

function failures({ actions, steps, stays }: Work, budget: number): string[] {
  const open = new Map<string, Action>()
  for (const action of actions.filter(({ node }) => steps - node.step <= FAILURE_STEPS)) {
    // A command run again through a pipe is the same command, but the pipe hides its exit status.
    const [subject, ...piped] = subjectOf(action.args).split(/\||2>&1/)
    const key = action.effect ? `${action.effect} ${action.file}` : `${action.tool} ${subject!.trim()}`
    const again = open.delete(key)
    if (action.failed || (again && piped.length > 0 && errorLines(action.output, 1).length > 0)) open.set(key, action)
  }
  const lines = [...open.values()]
    .filter(({ node }) => !stays(node))
    .reverse()
    .slice(0, MAX_FAILURES)
  return section(
    'Failed, and not seen to succeed since:',
    lines.map(action => `- ${describeFailure(action)} ${cite(resultRef(action.node.id))}`),
    budget,
  )
}

/** Where the work stands: skills, todo list, failures and plan. Each but the last may take half of what is left. */
export function workState(work: Work, budget: number): string[] {
  const lines: string[] = []
  for (const part of [skills, todos, failures]) lines.push(...part(work, (budget - sum(lines, lineCost)) / 2))
  return [...lines, ...plan(work, budget - sum(lines, lineCost))]
}
