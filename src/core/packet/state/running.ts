import { actionsOf, callsOf, describeAction, pick } from '../../log/actions.ts'
import type { Action } from '../../log/actions.ts'
import type { History, Node } from '../../log/history.ts'
import { cite, resultRef } from '../../log/refs.ts'
import { endedJobs, messagedAgent, noticedJob, startedJob, startedSubagent } from '../../log/wording.ts'
import { listOffer } from '../material.ts'
import type { Material, Offer } from '../material.ts'

const isJobTool = (tool: string): boolean => tool.startsWith('job_')

function mayConcern(node: Node): boolean {
  const texts = [node, ...(node.inner ?? [])].map(each => each.text)
  const startsWork = texts.some(text => startedSubagent(text) ?? messagedAgent(text) ?? startedJob(text))
  return startsWork || callsOf(node).some(call => isJobTool(call.tool))
}

const redactedActions = (node: Node): Action[] => actionsOf([node.credentials.redactNode(node)])

/** By id, the call that set each job or subagent going that has not been seen to end. */
function stillRunning({ log, jobs }: History): Map<string, Action> {
  const running = new Map<string, Action>()
  const subagents = new Set<string>()
  const follow = (action: Action): void => {
    const { output } = action
    if (action.effect || action.failed) return
    const subagent = startedSubagent(output)
    if (subagent) subagents.add(subagent)
    const messaged = messagedAgent(output) ?? ''
    const started = subagents.has(messaged) ? messaged : (subagent ?? (jobs ? undefined : startedJob(output)))
    if (started) running.set(started, action)
  }

  for (const node of log) {
    if (node.source === 'subagent-settled') running.delete(node.sender ?? '')
    if (node.source === 'tool-jobs') running.delete(noticedJob(node.text) ?? '')
    if (!node.call || !mayConcern(node)) continue
    for (const action of redactedActions(node)) {
      follow(action)
      const ended = isJobTool(action.tool) ? endedJobs(action.output, pick(action.args, ['job_id'])) : []
      for (const id of ended) running.delete(id)
    }
  }
  for (const [id, callId] of jobs ?? []) {
    const node = log.findLast(each => callsOf(each).some(call => call.id === callId))
    const action = node && redactedActions(node).find(each => each.callId === callId)
    // A command in the foreground is a job too, and one that DSH was killed in is never logged as ended.
    if (action && !action.failed) running.set(id, action)
  }
  return running
}

/** Each with its id, latest first. */
export function jobsLeft({ history, work, closings }: Material): [string, Action][] {
  const left = [...stillRunning(history)].filter(([id, action]) => {
    const closed = [id, describeAction(action)].some(name => closings.isClosed(name, action.node.index))
    return !closed && !work.stays(action.node)
  })
  return left.sort(([, a], [, b]) => b.node.index - a.node.index)
}

export function runningWork(material: Material): Offer {
  const lines = jobsLeft(material).map(([id, action]) => {
    return `- ${id}: ${describeAction(action)} in turn ${action.node.turn} ${cite(resultRef(action.node.id))}`
  })
  return listOffer('Jobs and subagents that were started in the background, and not seen to end:', lines)
}
