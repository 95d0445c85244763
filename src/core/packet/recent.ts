import { sum } from '../log/message.ts'
import { lineCost, within } from '../text/estimate.ts'
import type { Material, Offer } from './material.ts'
import { fieldLines, heading, openNotes } from './notes.ts'
import type { Field } from './notes.ts'

/** In the order in which they claim room. */
const FIELDS: readonly Field[] = ['decisions', 'nextSteps', 'toolEvidence', 'intent', 'risks', 'actions', 'files']

/** What a field's label takes, spread over its lines. */
const LABEL_TOKENS = 3

/** The latest digests in full, less what has been closed since. Each keeps its ref. */
export function recentLayer(material: Material): Offer {
  const { recent } = material
  const headings = recent.map(span => heading(span.turn, span.lastTurn, span.ref))
  const open = FIELDS.flatMap(field => recent.toReversed().flatMap(span => openNotes(material, span, field)))
  return {
    lines(budget) {
      const fitting = within(open, budget - sum(headings, lineCost), note => lineCost(note.text) + LABEL_TOKENS)
      const bySpan = Map.groupBy(fitting, note => note.span)
      return recent.flatMap((span, at) => [headings[at]!, ...fieldLines(material, bySpan.get(span) ?? [])])
    },
  }
}
