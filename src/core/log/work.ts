/** What the log itself says of the work, with no model's judgement. It takes in each message once. */
import { actionsOf, callKey, patchOf, pick, resolvePath } from './actions.ts'
import type { Action } from './actions.ts'
import { TOOL_PREFIX } from './message.ts'
import type { Node } from './node.ts'
import { saidIn } from './said.ts'
import type { Said } from './said.ts'
import {
  endedJobs,
  linesShown,
  messagedAgent,
  noticedJob,
  patchStopped,
  planApproved,
  startedJob,
  startedSubagent,
} from './wording.ts'

/** A finished call. Its arguments are parsed again when needed, since keeping them would double their memory. */
export type Done = Pick<Action, 'node' | 'callId'>

export interface FileUse {
  /** Resolved, and as the model last spelled it. */
  readonly file: string
  path: string
  cwd: string
  /** Each call that read or changed it, oldest first. */
  readonly calls: Done[]
  change: (Done & { readonly deleted: boolean }) | undefined
  read: Done | undefined
  /** The ranges of lines that reads have shown. */
  readonly lines: (readonly [first: number, last: number])[]
}

const PLAN_TOOL = /^exit_?plan_?mode$/i
const TODO_TOOL = /^todo_?write$/i

export function actionOf({ node, callId }: Done): Action {
  return actionsOf([node]).findLast(action => action.callId === callId)!
}

export class Work {
  /** All that the user, a goal or a coordinator has said, in order. */
  readonly said: Said[] = []
  /** By resolved path, in the order in which they were last touched. */
  readonly files = new Map<string, FileUse>()
  /** The calls that are neither of a file tool nor listed below. */
  readonly commands: Done[] = []
  readonly plans: Done[] = []
  /** The messages by which `continue` has brought another conversation's work. */
  readonly takenOver: Node[] = []
  todos: Done | undefined
  /** By `callKey`, the calls that the user would not allow, and has not allowed since. */
  readonly refusals = new Map<string, Done>()
  /** By id, the call that set each subagent or job going that has not been seen to end. */
  readonly running = new Map<string, Done>()
  private readonly subagents = new Set<string>()
  private readonly objectives = new Set<string>()
  private taken = 0

  /** @param logsJobs - whether the host logs each job's start and end, so that its wording need not tell. */
  catchUp(log: readonly Node[], logsJobs: boolean): this {
    for (; this.taken < log.length; this.taken++) {
      const node = log[this.taken]!
      for (const said of saidIn(node)) this.takeSaid(said)
      for (const action of actionsOf([node])) this.takeAction(action, logsJobs)
      if (node.carried?.binds) this.takenOver.push(node)
      if (node.source === 'subagent-settled') this.running.delete(node.sender ?? '')
      if (node.source === 'tool-jobs') this.running.delete(noticedJob(node.text) ?? '')
    }
    return this
  }

  /** A goal repeats its objective at every round, and that counts once. */
  private takeSaid(said: Said): void {
    const isGoal = said.speaker === 'goal'
    if (!isGoal || !this.objectives.has(said.text)) this.said.push(said)
    if (isGoal) this.objectives.add(said.text)
  }

  private takeAction(action: Action, logsJobs: boolean): void {
    const { tool, args, output, failed, refused, effect, node, callId } = action
    const done = { node, callId }
    // A call that failed in any other way has been allowed to run.
    if (refused || this.refusals.size > 0) this.refusals.delete(callKey(tool, args))
    if (refused) {
      this.refusals.set(callKey(tool, args), done)
    } else if (PLAN_TOOL.test(tool)) {
      if (!failed && planApproved(output)) this.plans.push(done)
    } else if (TODO_TOOL.test(tool)) {
      if (!failed) this.todos = done
    } else if (effect) {
      if (!failed || patchStopped(output)) this.takeFiles(action)
    } else if (!tool.startsWith(TOOL_PREFIX)) {
      this.commands.push(done)
      this.followJobs(action, logsJobs)
    }
  }

  private takeFiles(action: Action): void {
    const { node, callId, effect, output } = action
    const patched = patchOf(action.tool, action.args).flatMap(({ kind, path, movedTo }) => [
      { path, deleted: kind === 'Delete' || movedTo !== undefined },
      ...(movedTo ? [{ path: movedTo, deleted: false }] : []),
    ])
    // A patch that stopped halfway names the files that it got to.
    const reached = patched.filter(({ path }) => !action.failed || output.includes(path))
    for (const { path, deleted } of patched.length > 0 ? reached : [{ path: action.path!, deleted: false }]) {
      const file = resolvePath(action.cwd, path)
      const use = this.files.get(file) ?? { file, calls: [], lines: [], change: undefined, read: undefined }
      const touched: FileUse = Object.assign(use, { path, cwd: action.cwd })
      this.files.delete(file)
      this.files.set(file, touched)
      touched.calls.push({ node, callId })
      if (effect === 'read') touched.read = { node, callId }
      else touched.change = { node, callId, deleted }
      if (effect === 'read') touched.lines.push(...linesShown(output))
    }
  }

  private followJobs({ tool, args, output, failed, node, callId }: Action, logsJobs: boolean): void {
    if (tool.startsWith('job_')) for (const id of endedJobs(output, pick(args, ['job_id']))) this.running.delete(id)
    if (failed) return
    const subagent = startedSubagent(output)
    if (subagent) this.subagents.add(subagent)
    const messaged = messagedAgent(output) ?? ''
    const started = this.subagents.has(messaged) ? messaged : (subagent ?? (logsJobs ? undefined : startedJob(output)))
    if (started) this.running.set(started, { node, callId })
  }
}
