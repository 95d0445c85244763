import { describeAction, describeFailure, errorLines, pick } from '../../log/actions.ts'
import type { Action } from '../../log/actions.ts'
import { cite, resultRef } from '../../log/refs.ts'
import { isRefusal } from '../../log/wording.ts'
import { listOffer } from '../material.ts'
import type { Material, Offer } from '../material.ts'
import { PLAN_TOOL } from '../work.ts'

/** The work has moved on from a failure that is older than this many steps. If it matters, a digest has it. */
const FAILURE_STEPS = 40
/** More failures than these are noise. */
const MAX_FAILURES = 4

/** A line that names failures only to say that there were none, or in the name of a test that passed. */
const ALL_WELL = /\b(?:0|no) (?:fail|error)|(?:fail|error)\w*[:=]? *0\b|^\W*(?:ok|pass(?:ed)?)\b|[✓✔]/i
/** The error lines of an output to look through. */
const ERROR_LINES = 5

const commandOf = (action: Action): string | undefined => pick(action.args, ['command'])
const changesFile = ({ effect, failed }: Action): boolean => !failed && (effect === 'edit' || effect === 'write')

/** The first program that a command line runs, past any change of folder and any variables. */
function programOf(command: string): string {
  const stages = command.split(/&&|;|\n/).map(stage => stage.trim().replace(/^(?:\w+=\S*\s+)+/, ''))
  const stage = stages.find(each => !/^(?:cd|set-location|export|set)\b/i.test(each)) ?? ''
  return /^\S*/.exec(stage)![0]
}

/** A pipe hides the exit status, so there the output has to tell. A search that finds nothing reports no error. */
function hasFailed(action: Action, failedBefore: boolean): boolean {
  if (isRefusal(action.output, action.failed)) return false
  const command = commandOf(action)
  if (command === undefined) return action.failed
  const statusHidden = failedBefore && command.includes('|')
  return (action.failed || statusHidden) && errorLines(action.output, ERROR_LINES).some(line => !ALL_WELL.test(line))
}

/**
 * The latest failure of each program or tool. We cannot know what mended one, so it is dropped at any sign that
 * something may have: the program has run well, or a file was changed and then any command ran.
 */
function stillOpen(actions: readonly Action[]): Action[] {
  const open = new Map<string, Action>()
  let changed = false
  for (const action of actions) {
    changed ||= changesFile(action)
    // A file tool that fails is tried again at once, and a plan that is sent back has not failed.
    if (action.effect || PLAN_TOOL.test(action.tool)) continue
    const command = commandOf(action)
    const program = command === undefined ? action.tool : programOf(command)
    const failed = hasFailed(action, open.delete(program))
    if (changed && command !== undefined) {
      open.clear()
      changed = false
    }
    if (failed) open.set(program, action)
  }
  return [...open.values()]
}

/** Latest first. */
export function failuresLeft({ work, closings }: Material): Action[] {
  const recent = work.actions.filter(({ node }) => work.steps - node.step <= FAILURE_STEPS)
  const isClosed = (action: Action): boolean => {
    const names = [commandOf(action) ?? '', describeAction(action), ...errorLines(action.output, 1)]
    return names.some(name => closings.isClosed(name, action.node.index))
  }
  const open = stillOpen(recent).filter(action => !work.stays(action.node) && !isClosed(action))
  return open.slice(-MAX_FAILURES).reverse()
}

export function openFailures(material: Material): Offer {
  const lines = failuresLeft(material).map(action => {
    const { turn, id, index } = action.node
    const edited = material.work.actions.some(later => later.node.index > index && changesFile(later))
    return `- ${describeFailure(action)} in turn ${turn}${edited ? ', before later edits' : ''} ${cite(resultRef(id))}`
  })
  return listOffer('Calls that failed when they were last made:', lines)
}
