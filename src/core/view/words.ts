/** What the model can see of each thing that the person said. */
import { type Said, saidIn } from '../log/said.ts'
import { citeText } from '../log/transcript.ts'
import type { Notebook } from '../notes/items.ts'
import { pinChanges } from '../notes/pins/note.ts'
import { isUsers } from '../notes/pins/passages.ts'
import { manifestOf } from '../notes/shown.ts'
import { preview } from '../text/text.ts'

export type Visibility = 'kept' | 'clipped' | 'out' | 'hidden'

export interface MessageView {
  readonly turn: number
  readonly time: number
  readonly speaker: Said['speaker']
  readonly preview: string
  /** Of the logged message, of which a pin would hold all. */
  readonly chars: number
  readonly visibility: Visibility
  /** Whether it is a message that the user typed here, which `rule` takes. */
  readonly mayBeRule: boolean
  /** Whether `continue` has brought it. It is then a part of one larger message. */
  readonly isCarried: boolean
  readonly citation: string
}

const PREVIEW_CHARS = 240

function visibilityTest(notebook: Notebook): (said: Said) => Visibility {
  const { history, pins } = notebook
  const manifest = manifestOf(notebook)
  const [whole, clipped] = [new Set(manifest.whole), new Set(manifest.clipped)]
  // A message that has only lost its images still has its place. A result that was cut has not.
  const inPlace = new Set(
    history.surface.filter(node => !node.rewritten || node.kind === 'marker').map(node => node.index),
  )
  const { added: unsent } = pinChanges(notebook)
  const pinned = pins.all.filter(pin => !unsent.includes(pin)).flatMap(pin => pin.passages)
  return ({ key, node }) => {
    const pins = pinned.filter(passage => passage.node === node)
    const isPinnedWhole = pins.some(({ from, to }) => from === 0 && to === node.text.length)
    if (inPlace.has(node.index) || whole.has(key) || isPinnedWhole) return 'kept'
    return clipped.has(key) || pins.length > 0 ? 'clipped' : 'out'
  }
}

/** In the order in which they were said. */
export function messagesView(notebook: Notebook): MessageView[] {
  const visibilityOf = visibilityTest(notebook)
  const { work, log } = notebook.history
  const hidden = new Set(log.flatMap(({ original }) => (original ? saidIn(original) : [])))
  return [...work.said, ...hidden]
    .filter(said => !said.rule)
    .sort((a, b) => a.node.index - b.node.index)
    .map(said => ({
      turn: said.node.turn,
      time: said.node.time,
      speaker: said.speaker,
      preview: preview(said.asked ? `${said.asked} ${said.text}` : said.text, PREVIEW_CHARS),
      chars: said.node.text.length,
      visibility: hidden.has(said) ? 'hidden' : visibilityOf(said),
      isCarried: said.node.carried !== undefined,
      mayBeRule: isUsers(said),
      citation: citeText(said.node, 0),
    }))
}
