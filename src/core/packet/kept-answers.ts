import type { Node } from '../log/history.ts'
import { sum } from '../log/message.ts'
import { citeNode } from '../log/transcript.ts'
import type { Span } from '../notes/ledger.ts'
import { lettersOf, Quote } from '../notes/quotes.ts'
import { lineCost } from '../text/estimate.ts'
import type { Material, Offer } from './material.ts'
import { passageLines } from './passages.ts'
import type { Passage } from './passages.ts'

/** Every request pays for these, so only the latest stay whole, and some before them by their opening words. */
const WHOLE_ANSWERS = 4
const LISTED_ANSWERS = 12

interface Kept {
  readonly node: Node
  readonly opening: string
}

function keptIn({ ledger, closings }: Material, span: Span): Kept[] {
  const openings = span.notes?.keep ?? []
  const answers = openings.length > 0 ? ledger.nodesOf(span).filter(node => node.kind === 'assistant') : []
  const kept = openings.flatMap(opening => {
    const quote = new Quote(opening)
    const node = answers.findLast(answer => quote.isIn(lettersOf(answer.text)))
    return node && !closings.isClosed(opening, span.to - 1) ? [{ node, opening }] : []
  })
  return [...new Map(kept.map(each => [each.node, each])).values()]
}

/** The answers that a digest marked as ones that the user may point back to, verbatim and in order. */
export function keptAnswers(material: Material): Offer {
  const { older, recent, kept, history } = material
  const spans = [...older, ...recent].filter(span => span.notes?.keep?.length).slice(-LISTED_ANSWERS)
  const gone = spans.flatMap(span => keptIn(material, span)).filter(({ node }) => !kept.includes(node))
  const passages = gone.reverse().map(({ node, opening }, age): Passage => {
    const ref = citeNode(history.log, node)
    const title = `Your answer in turn ${node.turn} ${ref}`
    if (age >= WHOLE_ANSWERS) return { title: `${title}, which begins:`, text: history.credentials.redact(opening) }
    return { title, text: history.credentials.redact(node.text) }
  })
  return {
    lines(budget) {
      let lines: string[] = []
      for (const passage of passages) lines = [...passageLines(passage, budget - sum(lines, lineCost)), ...lines]
      return lines
    },
  }
}
