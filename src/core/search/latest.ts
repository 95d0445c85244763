/** A conversation corrects itself, and the correction seldom matches a question as well as what it corrects. */
import { isTalk, type Passage } from './passages.ts'
import type { Ranked, Ranking } from './rank.ts'

/** With this share of the best score, a passage answers about as well. */
export const RIVAL_SHARE = 0.5
/** A term names the subject of a passage if it has this share of the weight of a term that stands only once. */
const SUBJECT_SHARE = 0.7

/** Under zero if `a` is the earlier. Between two conversations only the clock can tell. */
export function compareAge(a: Passage, b: Passage): number {
  if (a.node.elsewhere !== b.node.elsewhere) return a.node.time - b.node.time
  return a.node.index - b.node.index || a.from - b.from
}

export function isOfLaterTurn({ node: a }: Passage, { node: b }: Passage): boolean {
  return a.elsewhere === b.elsewhere ? a.turn > b.turn : a.time > b.time
}

/**
 * `finalists`, led by the latest that holds all the terms of the best. Straight after those two comes the last thing
 * that was said on their subject.
 */
export function latestFirst({ finalists, weights, rarest }: Ranking, isOut: (each: Ranked) => boolean): Ranked[] {
  const [best] = finalists
  if (!best) return []
  const sameSort = finalists.filter(each => !each.passage.item === !best.passage.item)
  const inOrder = sameSort.sort((a, b) => compareAge(b.passage, a.passage))
  const holdsAll = ({ terms }: Ranked): boolean => best.terms.every(term => terms.includes(term))
  const alike = inOrder.filter(each => each.score >= RIVAL_SHARE * best.score && holdsAll(each))
  const latest = alike.find(isOut) ?? alike[0]!

  const subjects = best.terms.filter(term => weights.get(term)! >= SUBJECT_SHARE * rarest)
  const isOnSubject = (each: Ranked): boolean =>
    isTalk(each.passage) && each.terms.some(term => subjects.includes(term))
  const lastWord = inOrder.find(each => isOfLaterTurn(each.passage, latest.passage) && isOut(each) && isOnSubject(each))
  // It is as much a hit as what it may correct.
  const corrections = lastWord && lastWord !== best ? [{ ...lastWord, score: latest.score }] : []
  return [...new Set([latest, best, ...corrections, ...finalists.filter(each => each !== lastWord)])]
}
