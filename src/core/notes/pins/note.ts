/** Between two folds, a change of pins reaches the model in a note. It is appended, so the cache holds. */
import { PIN_NOTE_PREFIX, PIN_SOURCE } from '../../log/message.ts'
import type { Node } from '../../log/node.ts'
import { lineCost, within } from '../../text/estimate.ts'
import { quote } from '../../text/text.ts'
import { isOpen, type Item, itemsOf, type Notebook } from '../items.ts'
import type { Pin } from './pins.ts'
import { pinLines, PINS_TITLE } from './text.ts'

const START_CHARS = 100
/** The most that rules take when they are repeated. The latest claim it first. */
const RULES_TOKENS = 4000
const EARLIER_RULES = 'The user gave these rules before the summary above. Whatever they have said since prevails:'

export interface PinChanges {
  /** Pins that the model cannot see. */
  readonly added: readonly Pin[]
  /** The numbers of pins that are gone, and that it still takes to be in force. */
  readonly removed: readonly number[]
}

/** The numbers after `label` in the first line of a note, which is ours alone. */
function listedIn(note: Node, label: 'added' | 'removed'): number[] {
  const [heading = ''] = note.text.split('\n', 1)
  const list = new RegExp(`${label} ([\\d, ]+)`).exec(heading)?.[1]
  return list?.split(',').map(Number) ?? []
}

/** How the pins in force differ from those in the model's view. */
export function pinChanges({ history: { surface }, pins }: Notebook): PinChanges {
  if (pins.made === 0) return { added: [], removed: [] }
  const notes = surface.filter(node => node.source === PIN_SOURCE)
  const inForceAt = (kind: Node['kind']): number[] => {
    return surface.flatMap(node => (node.kind === kind ? pins.inForceAt(node) : [])).map(pin => pin.number)
  }
  const shown = new Set([
    ...inForceAt('packet'),
    ...inForceAt('context'),
    ...notes.flatMap(note => listedIn(note, 'added')),
  ])
  const believed = new Set([...shown, ...inForceAt('summary')])
  const settled = new Set([...pins.all.map(pin => pin.number), ...notes.flatMap(note => listedIn(note, 'removed'))])
  return {
    added: pins.all.filter(pin => !shown.has(pin.number)),
    removed: [...believed].filter(number => !settled.has(number)),
  }
}

function verdictOn({ history }: Notebook, { kind, text, closed }: Item): string {
  const verdict = closed ? 'has ended this, so it no longer holds' : 'says that this holds'
  return `The user ${verdict}${kind === 'rule' && !closed ? ' as a rule' : ''}: "${history.credentials.redact(text)}"`
}

/** The user may have withdrawn one since the last digest, so these lines do not say that it holds. */
function lostRules(notebook: Notebook): string[] {
  const { history, pins } = notebook
  if (!pins.verdicts.rulesAreLost) return []
  const isLost = (item: Item): boolean =>
    item.said?.speaker === 'user' && isOpen(item) && !history.surface.includes(item.node)
  const rules = itemsOf(notebook).filter(isLost)
  const lines = rules.map(({ turn, text }) => `- Turn ${turn}: "${history.credentials.redact(text)}"`)
  return lines.length > 0 ? [EARLIER_RULES, ...within(lines.reverse(), RULES_TOKENS, lineCost).reverse()] : []
}

/** The note that brings the model's view up to date, if it needs one. */
export function pinNote(notebook: Notebook): string | undefined {
  const { added, removed } = pinChanges(notebook)
  const changes = [
    ...(added.length > 0 ? [`added ${added.map(pin => pin.number).join(', ')}`] : []),
    ...(removed.length > 0 ? [`removed ${removed.join(', ')}`] : []),
  ]
  const { untold } = notebook.pins.verdicts
  const judged = untold.size > 0 ? itemsOf(notebook).filter(item => untold.has(item.key)) : []
  if (judged.length > 0) changes.push('what holds has changed')
  const repeated = lostRules(notebook)
  if (repeated.length > 0) changes.push('earlier rules')
  if (changes.length === 0) return undefined
  // The message that brought a pin from another conversation gave it no number.
  const brought = notebook.history.work.takenOver.flatMap(node => notebook.pins.inForceAt(node))
  const startOf = (number: number): string => {
    const note = brought.find(pin => pin.number === number)?.note
    return note === undefined ? '' : `, ${quote(note, START_CHARS)}`
  }
  const lines = [
    `${PIN_NOTE_PREFIX} ${changes.join('; ')}. This is no new request: go on with the work.]`,
    ...removed.map(number => `The user has removed pin ${number}${startOf(number)}, so it no longer holds as a pin.`),
    ...repeated,
    ...judged.map(item => verdictOn(notebook, item)),
    ...(added.length > 0 ? [PINS_TITLE] : []),
    ...added.flatMap(pin => pinLines(notebook, pin)),
  ]
  return lines.join('\n').toWellFormed()
}
