/** The coming request, by part. Sizes are in the provider's tokens. */
import { describeCall } from '../log/actions.ts'
import type { History } from '../log/history.ts'
import { isOwnNote, SYSTEM_SOURCE, tokensOf } from '../log/message.ts'
import type { Node } from '../log/node.ts'
import { citeText } from '../log/transcript.ts'
import type { Notebook } from '../notes/items.ts'
import { manifestOf } from '../notes/shown.ts'
import { isStub } from '../policy/stub/text.ts'
import { estimate } from '../text/estimate.ts'
import { preview } from '../text/text.ts'

/** In the order shown. */
const PARTS = ['preamble', 'packet', 'summary', 'words', 'assistant', 'result', 'stub', 'note', 'context'] as const
export type PartName = (typeof PARTS)[number]

const PREVIEW_CHARS = 160

export interface SentMessage {
  /** Its place among the messages of the request. */
  readonly position: number
  readonly turn: number
  readonly tokens: number
  /** Of its text, without thinking or calls. */
  readonly chars: number
  readonly preview: string
  /** Of its original, if it has one. */
  readonly citation: string | null
}

export interface Part {
  readonly name: PartName
  readonly tokens: number
  readonly items: readonly SentMessage[]
}

export interface RequestView {
  readonly tokens: number
  readonly parts: readonly Part[]
  /** One after the other, their texts are the packet. */
  readonly layers: readonly { readonly name: string; readonly text: string; readonly tokens: number }[]
}

function partOf(node: Node): PartName {
  if (isStub(node)) return 'stub'
  if (isOwnNote(node)) return 'note'
  if (node.kind === 'marker') return 'packet'
  if (node.kind === 'fixed') return node.source === SYSTEM_SOURCE ? 'preamble' : 'context'
  return node.kind
}

function previewOf({ call, calls, text }: Node): string {
  const named = call ? [call] : calls
  return preview(
    [...named.map(describeCall), text.slice(0, 4 * PREVIEW_CHARS)].join(' · ').replace(/ · $/, ''),
    PREVIEW_CHARS,
  )
}

function itemOf({ scale }: History, node: Node, position: number): SentMessage {
  const hasOriginal = node.index >= 0 || node.kind === 'summary'
  return {
    position,
    turn: node.turn,
    tokens: Math.round(node.tokens * scale),
    chars: node.text.length,
    preview: previewOf(node),
    citation: hasOriginal ? citeText(node, 0) : null,
  }
}

export function requestView(notebook: Notebook): RequestView {
  const { history } = notebook
  const { surface, header, scale } = history
  const placed = Map.groupBy(surface.entries(), ([, node]) => partOf(node))
  const parts = PARTS.map((name): Part => {
    const own = placed.get(name) ?? []
    const estimated = tokensOf(own.map(([, node]) => node)) + (name === 'preamble' ? header.tokens : 0)
    return { name, tokens: Math.round(estimated * scale), items: own.map(([at, node]) => itemOf(history, node, at)) }
  })
  const packet = surface.findLast(node => node.kind === 'packet')?.text ?? ''
  let end = 0
  const layers = manifestOf(notebook).sections.map(({ name, chars }) => ({
    name,
    text: packet.slice(end, (end += chars)),
  }))
  return {
    tokens: history.size,
    parts: parts.filter(part => part.tokens > 0),
    layers: layers.map(layer => ({ ...layer, tokens: Math.round(estimate(layer.text) * scale) })),
  }
}
