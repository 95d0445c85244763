/**
 * A digest's line may name a thing in other words than the log does, or in another language. It leads to its passages.
 */
import type { Node } from '../log/node.ts'
import type { Item } from '../notes/items.ts'
import { sum } from '../text/lists.ts'
import { termsOf } from '../text/terms.ts'
import type { Ranked, Ranking, Scope } from './rank.ts'
import type { SearchIndex } from './shelves.ts'

/** Only so many of the best lines are followed, and only those with this share of the best score of all. */
const MAX_LINES = 2
const MIN_SCORE_SHARE = 0.6
/** A passage that a line leads to ranks just behind that line. */
const LEAD_SHARE = 0.95

/** The output in the span of `line` that has most of its terms, the rarer the better. With none, the last output. */
function outputBehind({ log }: SearchIndex, { span, text }: Item, worth: Scope['worth']): number | undefined {
  const [from, to] = [log.startOf(span!.from), log.startOf(span!.to)]
  const found = log.table.find([...new Set(termsOf(text))], from, to).filter(postings => postings.texts > 0)
  const outputs = Array.from({ length: to - from }, (_, at) => from + at).filter(at => {
    return log.passage(at).node.kind === 'result' && worth(log.passage(at)) > 0
  })
  const scoreOf = (at: number): number => sum(found, ({ counts, texts }) => (counts[at] ? 1 / texts : 0))
  const best = outputs.reduce<number | undefined>(
    (top, at) => (top === undefined || scoreOf(at) > scoreOf(top) ? at : top),
    undefined,
  )
  if (best !== undefined && scoreOf(best) > 0) return best
  // With no word in common, only a span of one result tells which is meant.
  return new Set(outputs.map(at => log.passage(at).node)).size === 1 ? outputs[0] : undefined
}

/** `ranking`, with the passages behind its best lines that the query's own terms do not reach. */
export function withLeads(ranking: Ranking, indexOf: (node: Node) => SearchIndex, worth: Scope['worth']): Ranking {
  const { finalists } = ranking
  const isStrong = ({ score }: Ranked): boolean => score >= MIN_SCORE_SHARE * finalists[0]!.score
  const lines = finalists.filter(each => each.passage.item && isStrong(each)).slice(0, MAX_LINES)
  const leads = lines.flatMap((line): Ranked[] => {
    const index = indexOf(line.passage.node)
    const { span } = line.passage.item!
    const isOutputOfSpan = ({ passage: { node, item } }: Ranked): boolean => {
      return !item && node.kind === 'result' && node.index >= span!.from && node.index < span!.to
    }
    if (finalists.some(each => each.shelf === index.log && isOutputOfSpan(each) && each.terms.length > 0)) return []
    const at = outputBehind(index, line.passage.item!, worth)
    return at === undefined
      ? []
      : [
          {
            ...line,
            shelf: index.log,
            at,
            passage: index.log.passage(at),
            score: LEAD_SHARE * line.score,
            isLead: true,
          },
        ]
  })
  const isLed = (each: Ranked): boolean => leads.some(lead => lead.shelf === each.shelf && lead.at === each.at)
  return {
    ...ranking,
    finalists: [...finalists.filter(each => !isLed(each)), ...leads].sort((a, b) => b.score - a.score),
  }
}
