import { asArguments, pick } from '../../log/actions.ts'
import type { Action } from '../../log/actions.ts'
import { planApproved } from '../../log/wording.ts'
import { inline } from '../../text/text.ts'
import { listOffer } from '../material.ts'
import type { Material, Offer } from '../material.ts'
import { passageLines } from '../passages.ts'
import { citeCall, PLAN_TOOL, TODO_TOOL } from '../work.ts'

const STATUS_CHARS = 20
const ITEM_CHARS = 300
const STEP = /^(?:#+ *)?(?:\d+[.、)]|- \[ \]|(?:step|phase|步骤|阶段) *\d|第.{1,2}[步阶])/gim
/** A plan whose steps cannot be counted is taken to have this many. */
const USUAL_STEPS = 3

const NOTHING: Offer = { lines: () => [] }

interface Todo {
  readonly status: string
  readonly content: string
}

function lastPlan({ work }: Material): Action | undefined {
  return work.actions.findLast(({ tool, failed, output }) => PLAN_TOOL.test(tool) && !failed && planApproved(output))
}

function todosOf({ args }: Action): Todo[] {
  return (Array.isArray(args.todos) ? args.todos.map(asArguments) : []).map(todo => ({
    status: inline(pick(todo, ['status']) ?? '', STATUS_CHARS),
    content: inline(pick(todo, ['content']) ?? '', ITEM_CHARS),
  }))
}

export const isDone = (todo: Todo): boolean => todo.status === 'completed'
const planTitle = ({ node }: Action): string => `Plan, approved in turn ${node.turn}`
const todoTitle = ({ node }: Action): string => `Todo list as of turn ${node.turn}`

/** Where in the log a digest says that the plan ended, if one does. */
function planClosedAt({ closings }: Material, plan: Action): number | undefined {
  // A quote of one of its steps means only that step.
  const [title = ''] = (pick(plan.args, ['plan']) ?? '').trim().split('\n')
  return [planTitle(plan), title].flatMap(name => closings.of(name, plan.node.index))[0]?.span.to
}

/** Whether the first todo list after the plan has since been ticked off. A shorter list may be about one step of it. */
function planIsTickedOff({ work }: Material, plan: Action): boolean {
  const later = work.actions.filter(({ tool, failed, node }) => {
    return TODO_TOOL.test(tool) && !failed && node.index > plan.node.index
  })
  const steps = (pick(plan.args, ['plan']) ?? '').match(STEP)?.length ?? USUAL_STEPS
  return later.map(todosOf).some(todos => todos.length >= steps && todos.every(isDone))
}

/** The latest approved plan, unless it has been finished or called off, or stays in view. */
export function openPlan(material: Material): { readonly action: Action; readonly text: string } | undefined {
  const action = lastPlan(material)
  const text = action && pick(action.args, ['plan'])
  if (!text || material.work.stays(action.node)) return undefined
  const ended = planClosedAt(material, action) !== undefined || planIsTickedOff(material, action)
  return ended ? undefined : { action, text }
}

export function planInForce(material: Material): Offer {
  const plan = openPlan(material)
  if (!plan) return NOTHING
  const { action, text } = plan
  const title = `${planTitle(action)} ${citeCall(material.work, action)}. Later turns may have finished or changed it.`
  return { lines: budget => passageLines({ title, text }, budget), essential: budget => budget }
}

/** The latest todo list, while it has an open item. It goes with the plan that it was made for. */
export function openTodos(material: Material): { readonly action: Action; readonly todos: Todo[] } | undefined {
  const { work, closings } = material
  const action = work.actions.findLast(({ tool, failed }) => TODO_TOOL.test(tool) && !failed)
  if (!action || work.stays(action.node)) return undefined
  const since = action.node.index
  const plan = lastPlan(material)
  const forClosedPlan = plan !== undefined && since > plan.node.index && since < (planClosedAt(material, plan) ?? 0)
  if (forClosedPlan || closings.isClosed(todoTitle(action), since)) return undefined

  const todos = todosOf(action).filter(todo => isDone(todo) || !closings.isClosed(todo.content, since))
  return todos.every(isDone) ? undefined : { action, todos }
}

export function todoList(material: Material): Offer {
  const list = openTodos(material)
  if (!list) return NOTHING
  const openFirst = list.todos.toSorted((a, b) => Number(isDone(a)) - Number(isDone(b)))
  const lines = openFirst.map(({ status, content }) => `- (${status}) ${content}`)
  return listOffer(`${todoTitle(list.action)} ${citeCall(material.work, list.action)}`, lines)
}
