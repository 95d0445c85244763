import { RECALL_SOURCE } from '../log/message.ts'
import type { Node } from '../log/node.ts'
import { type Opening, openingsIn } from './opening.ts'

/** A passage that automatic recall has given to the model. */
export interface RecalledView {
  /** The message that it went with. */
  readonly prompt: Opening
  readonly text: string
  readonly citation: string
  readonly source: Opening
  /** The title of the conversation and the passage's date, if it is another. */
  readonly elsewhere: string | null
  readonly day: string | null
}

/** The log holds nothing of a note but its text, in which a passage is its ref, its `originOf`, and a quoted line. */
const PASSAGE = /^(\[ref: [^\]]+\]) turn (\d+), .*?(?:, in the conversation (".*") on (\S*))?\n\| (.*)/gm

/** Latest first. */
export function recalledView(log: readonly Node[]): RecalledView[] {
  const sourceOf = openingsIn(log)
  const notes = log.filter(node => node.source === RECALL_SOURCE && !node.original).reverse()
  return notes.flatMap(note =>
    [...note.text.matchAll(PASSAGE)].map(([, citation, turn, title, day, text]) => ({
      prompt: sourceOf(note.turn),
      text: text!,
      citation: citation!,
      source: title ? { start: '', time: 0 } : sourceOf(Number(turn)),
      elsewhere: title ? (JSON.parse(title) as string) : null,
      day: day ?? null,
    })),
  )
}
