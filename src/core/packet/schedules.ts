import { z } from 'zod'
import { actionsOf, callsOf } from '../log/actions.ts'
import type { Node } from '../log/node.ts'
import { citeNode } from '../log/transcript.ts'
import { remindersIn } from '../log/wording.ts'
import { inline, parseJson, quote } from '../text/text.ts'
import { listOffer } from './material.ts'
import type { Material, Offer } from './material.ts'

/** What DSH's `schedule_` tools answer with. */
const Stored = z.object({ id: z.string(), prompt: z.string(), scheduledAt: z.string(), kind: z.string() })
const Deleted = z.object({ id: z.string(), deleted: z.literal(true) })
const FIRES_ONCE = ['after', 'at']

const PROMPT_CHARS = 2000
const TIME_CHARS = 40

interface Schedule {
  readonly prompt: string
  readonly state: 'is due' | 'fired'
  readonly time: string
  readonly repeats: boolean
  /** The latest message about it. */
  readonly node: Node
}

const isScheduleTool = ({ tool }: { readonly tool: string }): boolean => tool.startsWith('schedule_')

function takeResult(schedules: Map<string, Schedule>, node: Node, result: unknown): void {
  schedules.delete(Deleted.safeParse(result).data?.id ?? '')
  // A list holds all that are still to come. The person may have deleted others in DSH.
  const listed = z.array(Stored).safeParse(result).data
  for (const [id, { state, repeats }] of listed ? schedules : []) {
    if (state === 'is due' || repeats) schedules.delete(id)
  }
  for (const { id, prompt, scheduledAt, kind } of listed ?? z.array(Stored).safeParse([result]).data ?? []) {
    schedules.set(id, { prompt, state: 'is due', time: scheduledAt, repeats: !FIRES_ONCE.includes(kind), node })
  }
}

/** The schedules that have fired or are still to, latest first. */
export function schedulesSet({ history: { log, credentials }, isOutOfView }: Material): Offer {
  const schedules = new Map<string, Schedule>()
  for (const node of log) {
    const reminders = node.source === 'schedule' ? remindersIn(node.text) : []
    for (const { schedule_id: id, reminder_prompt: prompt, occurrence_at: time } of reminders) {
      schedules.set(id, { prompt, state: 'fired', time, repeats: schedules.get(id)?.repeats ?? false, node })
    }
    const actions = callsOf(node).some(isScheduleTool) ? actionsOf([node]).filter(isScheduleTool) : []
    for (const { output } of actions) takeResult(schedules, node, parseJson(output))
  }
  const gone = [...schedules]
    .map(([id, schedule]) => ({ id, ...schedule, turn: schedule.node.turn }))
    .filter(({ node }) => isOutOfView(node))
  const latestFirst = gone.sort((a, b) => b.node.index - a.node.index)
  return listOffer(
    'Schedules, each with the message that it sends:',
    'schedule',
    latestFirst,
    ({ id, prompt, state, time, repeats, node }) => {
      const when = `${state} at ${inline(time, TIME_CHARS)}${repeats ? ' and repeats' : ''}, as of turn ${node.turn}`
      return `- ${inline(id, 80)} ${when}: ${quote(credentials.redact(prompt), PROMPT_CHARS)} ${citeNode(node)}`
    },
  )
}
