/** Search hits and originals, for people. */
import type { History } from '../core/log/history.ts'
import { dayOf } from '../core/log/node.ts'
import type { Passage } from '../core/search/passages.ts'
import type { Hit, Hits } from '../core/search/search.ts'
import type { OriginalView } from '../core/view/original.ts'
import type { Phrases } from './phrases/catalog.ts'
import type { SearchView } from './shapes.ts'

function speakerOf({ kind, node }: Passage): keyof Phrases['recall']['speakers'] {
  if (kind !== 'text') return kind
  if (node.kind === 'assistant' || node.kind === 'result') return node.kind
  if (node.kind !== 'words') return 'context'
  if (node.source === 'goal') return 'goal'
  return node.source.startsWith('user') ? 'user' : 'coordinator'
}

function describeOrigin({ recall }: Phrases, { passage }: Hit): string {
  const speaker = recall.speakers[speakerOf(passage)]
  const tool = passage.kind === 'text' ? passage.node.call?.tool.slice(0, 60) : undefined
  const { node } = passage
  const where = node.elsewhere ? recall.elsewhere(node.elsewhere.title, dayOf(node)) : ''
  return recall.origin(node.turn, tool ? `${speaker} (${tool})` : speaker) + where
}

/** Whether the request holds the passage word for word: in its own message, or repeated in a packet or a pin. */
function isInView({ surface }: History, { node, text, from, to }: Passage): boolean {
  const words = text.slice(from, to).trim()
  return surface.some(shown => shown === node || (shown.kind !== 'result' && shown.text.includes(words)))
}

/** @param unsearched - remarks on the conversations that could not be searched. */
export function searchView(
  t: Phrases,
  history: History,
  { hits, more, loose }: Hits,
  unsearched: readonly string[],
): SearchView {
  const remarks = [
    hits.length === 0 && t.recall.noMatch,
    hits.length > 0 && loose && t.recall.loose,
    more && t.recall.moreHits,
    ...unsearched,
  ]
  return {
    hits: hits.map(hit => {
      const { citation, snippet, later, passage } = hit
      const inView = passage.kind === 'digest' ? null : isInView(history, passage)
      const pinLength = passage.kind === 'text' && !passage.node.elsewhere ? passage.to - passage.from : null
      return { citation, snippet, later, inView, pinLength, origin: describeOrigin(t, hit) }
    }),
    remarks: remarks.filter(remark => remark !== false),
  }
}

export function describeHits(t: Phrases, { hits, remarks }: SearchView): string {
  const lines = hits.map(({ citation, origin, snippet, later }) =>
    [`${citation} ${origin}`, `| ${snippet}`, ...later].join('\n'),
  )
  return [...lines, ...remarks, hits[0] ? t.recall.howToRead(hits[0].citation) : t.recall.howToFind].join('\n')
}

export function describeOriginal({ recall, common }: Phrases, { ref, text, from, to, length }: OriginalView): string {
  const next = to < length ? recall.nextPage(ref, to) : recall.lastPage
  const position = from > 0 || to < length ? [recall.position(from, to, length)] : []
  return `${text}\n\n${common.sentences([...position, next])}`
}
