import { actionsOf } from '../log/actions.ts'
import type { Action } from '../log/actions.ts'
import type { History, Node } from '../log/history.ts'
import type { Call } from '../log/message.ts'
import { cite, turnRef } from '../log/refs.ts'
import { offsetInTurn } from '../log/transcript.ts'
import { isDocument } from './files/paths.ts'

export const PLAN_TOOL = /^exit_?plan_?mode$/i
export const TODO_TOOL = /^todo_?write$/i
export const SKILL_TOOL = /^skill$/i

/** The working set looks this many steps back, so that a fold takes no longer as the log grows. */
const HORIZON_STEPS = 300
/** Documents are followed further back, through at most this many steps and characters of calls and their text. */
const DOCUMENT_HORIZON = { steps: 3000, chars: 1_500_000 }

/** What files hold now, by resolved path: null for one that is gone. A file that the host could not read is absent. */
export type DiskText = ReadonlyMap<string, string | null>

export interface Work {
  readonly log: readonly Node[]
  readonly steps: number
  /** Recent actions, and every earlier one that set a plan or a todo list or loaded a skill, less credentials. */
  readonly actions: readonly Action[]
  /** The recent ones as they were logged, to replay edits on. Nothing of them may be shown unchecked. */
  readonly exactActions: readonly Action[]
  /** Likewise raw: the calls before the horizon that touched a document, or that may have. */
  readonly earlierActions: readonly Action[]
  /** The working directory now. Each action has the one that it was made in. */
  readonly cwd: string
  readonly disk: DiskText
  /** Whether the next request still holds the node. */
  readonly stays: (node: Node) => boolean
}

function earlierActions(log: readonly Node[], steps: number): Action[] {
  const isEarlier = ({ step }: Node): boolean => steps - step > HORIZON_STEPS && steps - step <= DOCUMENT_HORIZON.steps
  const found: Action[][] = []
  let charsLeft = DOCUMENT_HORIZON.chars
  for (const node of log.filter(isEarlier).reverse()) {
    const actions = actionsOf([node]).filter(({ effect, tool, path = '' }) => {
      return !effect || tool === 'apply_patch' || isDocument(path)
    })
    charsLeft -= node.call?.arguments.length ?? 0
    if (actions.some(action => action.effect === 'read')) charsLeft -= node.chars
    if (charsLeft < 0) break
    found.push(actions)
  }
  return found.reverse().flat()
}

/** What the working set is made from, for a surface of which only `kept` remains. */
export function workOf({ log, steps, cwd, credentials }: History, kept: readonly Node[], disk: DiskText): Work {
  const whole = new Set(kept.filter(node => !node.rewritten).map(node => node.index))
  const lasts = (call: Call): boolean => [PLAN_TOOL, TODO_TOOL, SKILL_TOOL].some(tool => tool.test(call.tool))
  const results = log.filter(({ call, inner = [], step }) => {
    return call && (steps - step <= HORIZON_STEPS || lasts(call) || inner.some(each => lasts(each.call)))
  })
  const redacted = results.map(node => credentials.redactNode(node))
  return {
    log,
    steps,
    actions: actionsOf(redacted),
    exactActions: actionsOf(results.filter(({ step }) => steps - step <= HORIZON_STEPS)),
    earlierActions: earlierActions(log, steps),
    cwd,
    disk,
    stays: node => whole.has(node.index),
  }
}

/** The ref of the message that made the call, which holds its arguments. */
export function citeCall({ log }: Work, { node }: Action): string {
  let at = node.index
  while (at > 0 && log[at]!.kind !== 'assistant') at--
  return cite(turnRef(node.turn), offsetInTurn(log, log[at]!))
}
