/** What the model can see of each thing that the person said, and the rules among it. */
import type { Said } from '../log/said.ts'
import { citeText } from '../log/transcript.ts'
import { itemsOf } from '../notes/items.ts'
import type { Notebook } from '../notes/items.ts'
import { pinChanges } from '../notes/pins/note.ts'
import { keysInPacket, manifestOf } from '../notes/shown.ts'
import { preview } from '../text/text.ts'

export type Visibility = 'kept' | 'clipped' | 'out'

export interface MessageView {
  readonly turn: number
  readonly speaker: Said['speaker']
  readonly preview: string
  /** Of the logged message, of which a pin would hold all. */
  readonly chars: number
  readonly visibility: Visibility
  readonly citation: string
}

export interface RuleView {
  readonly turn: number
  readonly text: string
  /** The later words that ended or changed it. */
  readonly ended: { readonly turn: number; readonly outcome: string } | null
  readonly inView: boolean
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
  return notebook.history.work.said
    .filter(said => !said.rule)
    .map(said => ({
      turn: said.node.turn,
      speaker: said.speaker,
      preview: preview(said.text, PREVIEW_CHARS),
      chars: said.node.text.length,
      visibility: visibilityOf(said),
      citation: citeText(said.node, 0),
    }))
}

export function rulesView(notebook: Notebook): RuleView[] {
  const visibilityOf = visibilityTest(notebook)
  const inPacket = keysInPacket(notebook)
  const rules = itemsOf(notebook).filter(item => item.kind === 'rule')
  return rules.map(({ key, turn, text, closed, said, citation }) => {
    return { turn, text, citation, ended: closed ?? null, inView: inPacket.has(key) || visibilityOf(said!) === 'kept' }
  })
}
