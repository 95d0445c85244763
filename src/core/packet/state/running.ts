import { actionsOf, callsOf, describeAction, pick } from '../../conversation/actions.ts'
import type { Action } from '../../conversation/actions.ts'
import type { Node } from '../../conversation/history.ts'
import { cite, resultRef } from '../../conversation/refs.ts'
import { listOffer } from '../material.ts'
import type { Material, Offer } from '../material.ts'

/** How DSH's tools report that work goes on in the background, and how its notices report the end. */
const STARTED = /^(?:started (?:background )?(?:subagent job|job|subagent)|message queued .* subagent) (\S{1,80})\s*$/
const NOTICE = /^background (?:job|subagent) (\S{1,80}) (?!reported)/i
const ENDED = /\[status: (?!running|stopping)\w+[^\]]*\]\s*$|^requested cancellation of job/
const LISTED_AS_ENDED = /^([\w.:-]{1,80}) \[[\w-]+\] (?!running|stopping)\w+ — /gm

/** What is looked at of a result's start and end. */
const EDGE_CHARS = 200

function mayConcern(node: Node): boolean {
  const texts = [node, ...(node.inner ?? [])].map(each => each.text.slice(0, EDGE_CHARS))
  return texts.some(text => STARTED.test(text)) || callsOf(node).some(call => call.tool.startsWith('job_'))
}

function endedBy({ tool, args, output }: Action): string[] {
  if (tool === 'job_list') return [...output.matchAll(LISTED_AS_ENDED)].map(match => match[1]!)
  const id = pick(args, ['job_id'])
  return id && ENDED.test(output.slice(-EDGE_CHARS)) ? [id] : []
}

/** By id, the call that set each job or subagent going that has not been seen to end. */
function stillRunning(log: readonly Node[]): Map<string, Action> {
  const running = new Map<string, Action>()
  for (const node of log) {
    if (node.kind === 'context') running.delete(NOTICE.exec(node.text)?.[1] ?? '')
    if (!node.call || !mayConcern(node)) continue
    for (const action of actionsOf([node.credentials.redactNode(node)])) {
      const started = action.effect || action.failed ? undefined : STARTED.exec(action.output)?.[1]
      if (started) running.set(started, action)
      for (const id of endedBy(action)) running.delete(id)
    }
  }
  return running
}

/** Each with its id, latest first. */
export function jobsLeft({ history, work, closings }: Material): [string, Action][] {
  const left = [...stillRunning(history.log)].filter(([id, action]) => {
    const closed = [id, describeAction(action)].some(name => closings.isClosed(name, action.node.index))
    return !closed && !work.stays(action.node)
  })
  return left.reverse()
}

export function runningWork(material: Material): Offer {
  const lines = jobsLeft(material).map(([id, action]) => {
    return `- ${id}: ${describeAction(action)} in turn ${action.node.turn} ${cite(resultRef(action.node.id))}`
  })
  return listOffer('Jobs and subagents that were started in the background, and not seen to end:', lines)
}
