/** The coming request, by part. Sizes are in the provider's tokens. */
import { isOwnNote, SYSTEM_SOURCE, tokensOf } from '../log/message.ts'
import type { Node } from '../log/node.ts'
import type { Notebook } from '../notes/items.ts'
import { manifestOf } from '../notes/shown.ts'
import { isStub } from '../policy/stub/text.ts'
import { estimate } from '../text/estimate.ts'

/** In the order shown. */
const PARTS = ['preamble', 'packet', 'summary', 'words', 'assistant', 'result', 'stub', 'note', 'context'] as const
export type PartName = (typeof PARTS)[number]

export interface Part {
  readonly name: PartName
  readonly tokens: number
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

export function requestView(notebook: Notebook): RequestView {
  const { history } = notebook
  const { surface, header, scale } = history
  const placed = Map.groupBy(surface, partOf)
  const parts = PARTS.map((name): Part => {
    const estimated = tokensOf(placed.get(name) ?? []) + (name === 'preamble' ? header.tokens : 0)
    return { name, tokens: Math.round(estimated * scale) }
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
