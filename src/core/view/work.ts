/** The work that is open, by the same judgement that puts it into a packet. */
import type { Config } from '../config/config.ts'
import { describeAction, describeFailure } from '../log/actions.ts'
import type { Action } from '../log/actions.ts'
import type { History } from '../log/history.ts'
import { cite, resultRef } from '../log/refs.ts'
import type { Ledger } from '../notes/ledger.ts'
import { materialOf } from '../packet/build.ts'
import type { Material } from '../packet/material.ts'
import { openNotes } from '../packet/notes.ts'
import { failuresLeft } from '../packet/state/failures.ts'
import { isDone, openPlan, openTodos } from '../packet/state/plan.ts'
import { jobsLeft } from '../packet/state/running.ts'
import { citeCall } from '../packet/work.ts'
import { preview } from '../text/text.ts'

export interface WorkItem {
  readonly kind: 'plan' | 'todo' | 'job' | 'failure' | 'next'
  readonly text: string
  readonly turn: number
  readonly citation: string
}

const PLAN_CHARS = 600

function fromResult(kind: WorkItem['kind'], { node }: Action, text: string): WorkItem {
  return { kind, text, turn: node.turn, citation: cite(resultRef(node.id)) }
}

function planned(material: Material): WorkItem[] {
  const fromCall = (kind: WorkItem['kind'], action: Action, text: string): WorkItem => {
    return { kind, text, turn: action.node.turn, citation: citeCall(material.work, action) }
  }
  const plan = openPlan(material)
  const list = openTodos(material)
  const todos = list?.todos.filter(todo => !isDone(todo)) ?? []
  return [
    ...(plan ? [fromCall('plan', plan.action, preview(plan.text, PLAN_CHARS))] : []),
    ...todos.map(todo => fromCall('todo', list!.action, todo.content)),
  ]
}

/** Latest first, and each once. */
function leftToDo(material: Material): WorkItem[] {
  const digested = material.ledger.spans.filter(span => span.notes)
  const notes = new Map(digested.flatMap(span => openNotes(material, span, 'nextSteps')).map(note => [note.text, note]))
  const items = [...notes.values()].map(({ text, span }): WorkItem => {
    return { kind: 'next', text, turn: span.turn, citation: cite(span.ref) }
  })
  return items.sort((a, b) => b.turn - a.turn)
}

export function workView(history: History, ledger: Ledger, config: Config): WorkItem[] {
  // With nothing kept, what is still in the request is listed too.
  const material = materialOf(history, ledger, config, [], 0, new Map())
  return [
    ...planned(material),
    ...jobsLeft(material).map(([id, action]) => fromResult('job', action, `${id}: ${describeAction(action)}`)),
    ...failuresLeft(material).map(action => fromResult('failure', action, describeFailure(action))),
    ...leftToDo(material),
  ]
}
