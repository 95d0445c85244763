/** Search hits and originals, for people. */
import type { History } from '../core/log/history.ts'
import { dayOf } from '../core/log/node.ts'
import { quotedLines } from '../core/search/hits.ts'
import { isRepeated, squeezed, viewOf } from '../core/search/in-view.ts'
import { type Passage, readable } from '../core/search/passages.ts'
import type { Hits } from '../core/search/search.ts'
import { openingsIn } from '../core/view/opening.ts'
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

function describeSpeaker({ recall }: Phrases, passage: Passage): string {
  const speaker = recall.speakers[speakerOf(passage)]
  const tool = passage.kind === 'text' ? passage.node.call?.tool.slice(0, 60) : undefined
  return tool ? `${speaker} (${tool})` : speaker
}

/** @param unsearched - remarks on the conversations that could not be searched. */
export function searchView(
  t: Phrases,
  history: History,
  { hits, pins, more, loose }: Hits,
  unsearched: readonly string[],
): SearchView {
  const remarks = [
    hits.length + pins.length === 0 && t.recall.noMatch,
    hits.length > 0 && loose && t.recall.loose,
    more && t.recall.moreHits,
  ]
  const [view, sourceOf] = [viewOf(history), openingsIn(history.log)]
  return {
    hits: hits.map(({ passage, ...hit }) => {
      const { node, kind, from, to } = passage
      const speaker = describeSpeaker(t, passage)
      const where = node.elsewhere ? t.recall.elsewhere(node.elsewhere.title, dayOf(node)) : ''
      // The request may repeat a passage but for the very line that matches, as when a file has been edited.
      const lineAt = (at: number): string => hit.snippet.slice(hit.snippet.lastIndexOf('\n', at) + 1).split('\n')[0]!
      const isShown = hit.marks.every(mark => view.includes(squeezed(lineAt(mark.from))))
      return {
        ...hit,
        speaker,
        origin: t.recall.origin(node.turn, speaker) + where,
        source: node.elsewhere ? { start: '', time: node.time } : sourceOf(node.turn),
        elsewhere: node.elsewhere?.title ?? null,
        isCode: kind === 'call' || (kind === 'text' && node.kind === 'result'),
        inView:
          (kind !== 'digest' && history.surface.includes(node)) || (isShown && isRepeated(readable(passage), view)),
        pinLength: kind === 'text' && !node.elsewhere ? to - from : null,
      }
    }),
    pins,
    remarks: [...remarks.filter(remark => remark !== false), ...unsearched],
  }
}

export function describeHits(t: Phrases, { hits, pins, remarks }: SearchView): string {
  const pinned = pins.flatMap(note => [t.recall.pinned, quotedLines(note)])
  const lines = hits.flatMap(({ citation, origin, snippet, later }) => [
    `${citation} ${origin}`,
    quotedLines(snippet),
    ...later,
  ])
  return [...pinned, ...lines, ...remarks, hits[0] ? t.recall.howToRead(hits[0].citation) : t.recall.howToFind].join(
    '\n',
  )
}

export function describeOriginal({ recall, common }: Phrases, { ref, text, from, to, length }: OriginalView): string {
  const next = to < length ? recall.nextPage(ref, to) : recall.lastPage
  const position = from > 0 || to < length ? [recall.position(from, to, length)] : []
  return `${text}\n\n${common.sentences([...position, next])}`
}
