/** Rewrites that are made whatever they cost: for what the user has hidden, and for a request of too many bytes. */
import type { History } from '../log/history.ts'
import { STUB_PREFIX, WITHOUT_IMAGES_PREFIX } from '../log/message.ts'
import type { Node } from '../log/node.ts'
import { cite, resultRef } from '../log/refs.ts'
import { citeNode } from '../log/transcript.ts'
import { defang, verbatim } from '../text/text.ts'
import { MARKER_PREFIX } from './fold/build.ts'
import { unitsOf } from './fold/region.ts'

/** A stub for one result, or a marker for a stretch of whole steps. */
export interface Replacement {
  readonly nodes: readonly Node[]
  readonly text: string
}

const HIDDEN_RESULT = `${STUB_PREFIX} the user has hidden this result, or text that it quotes. Do not fetch it again]`
const HIDDEN_HISTORY = `${MARKER_PREFIX} the user has hidden history here]`

/** What takes hidden text out of view. */
export function withoutHidden({ surface, hidden }: History): Replacement[] {
  const replacements: { nodes: Node[]; text: string }[] = []
  let marker: Node[] | undefined
  for (const unit of unitsOf(surface)) {
    if (!hidden.inView.has(unit[0]!)) {
      marker = undefined
      const results = unit.filter(node => hidden.inView.has(node))
      replacements.push(
        ...results.map(node => ({ nodes: [node], text: node.kind === 'result' ? HIDDEN_RESULT : HIDDEN_HISTORY })),
      )
    } else if (marker) {
      marker.push(...unit)
    } else {
      marker = unit
      replacements.push({ nodes: marker, text: HIDDEN_HISTORY })
    }
  }
  return replacements
}

function textAlone(node: Node): string {
  const why = 'are out of view, as the provider refused a request of this size. context_steady_expand shows one again'
  if (node.kind === 'result') {
    return `${STUB_PREFIX} this result's images ${why}] ${cite(resultRef(node.id))}\n${node.text}`
  }
  const isUsers = node.kind === 'words' && node.source === 'user'
  const text = isUsers ? `<user turn=${node.turn}>${verbatim(node.text)}</user>` : defang(node.text)
  return `${WITHOUT_IMAGES_PREFIX} ${why}] ${citeNode(node)}\n${text}`
}

/** The next images to take out of a request of too many bytes. Their messages keep their text. */
export function withoutImages(history: History): Replacement[] {
  const all = history.surface.filter(node => node.images.length > 0 && node.index >= 0 && node.kind !== 'assistant')
  const seen = all.filter(node => history.seen(node))
  // A tool can take a picture again, and the user may not be able to.
  const fromTools = seen.filter(node => node.kind === 'result')
  const olderHalf = all.slice(0, Math.ceil(all.length / 2))
  const going = [fromTools, seen].find(nodes => nodes.length > 0) ?? olderHalf
  return going.map(node => ({ nodes: [node], text: textAlone(node).toWellFormed() }))
}
