import { cite, resultRef } from '../log/refs.ts'
import type { Material, Offer } from './material.ts'
import { passageLines } from './passages.ts'

/** The latest summary of each other compactor that no longer stands on the surface. */
export function carriedSummaries({ history, kept }: Material): Offer {
  const latest = new Map(history.summaries.map(node => [node.source, node]))
  const passages = [...latest.values()]
    .filter(node => !kept.includes(node) && !node.original)
    .map(node => ({
      title: `Summary from an earlier compaction, as of turn ${node.turn} ${cite(resultRef(node.id))}`,
      text: history.credentials.redact(node.text),
    }))
  return { lines: budget => passages.flatMap(passage => passageLines(passage, budget / passages.length)) }
}
