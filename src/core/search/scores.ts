/** BM25 over passages, in which a passage also gets credit for the terms around it. */
import { sum } from '../text/lists.ts'
import type { Query } from './query.ts'
import type { Shelf } from './shelves.ts'
import type { Postings } from './table.ts'

/** BM25's own two: how soon repeats of a term stop counting, and how much a passage's length counts against it. */
const SATURATION = 0.8
const LENGTH_SHARE = 0.85
/** A passage of fewer terms than this gains nothing more by being short: it seldom answers anything. */
const MIN_LENGTH = 15
/**
 * The credit for a term that a passage lacks and another holds: the one before, which it may answer; the one after;
 * the next on each side; and the call or prompt that led to it. Where it has the term too, it gets `too` of that.
 */
const AROUND = { before: 0.6, after: 0.3, further: 0.25, cause: 0.4, too: 0.1 }

/** BM25's weight for a term that stands in `texts` of `all`. One that stands nowhere is taken to be rare. */
export function rarity(texts: number, all: number): number {
  return Math.log(1 + (all - texts + 0.5) / (Math.max(1, texts) + 0.5))
}

export interface Found {
  readonly term: string
  readonly weight: number
  /** For each shelf. */
  readonly postings: readonly Postings[]
  readonly texts: number
}

export function lookUp(query: Query, shelves: readonly Shelf[]): Found[] {
  const terms = query.terms.map(term => term.text)
  const byShelf = shelves.map(shelf => shelf.table.find(terms))
  const all = sum(shelves, shelf => shelf.table.size)
  return query.terms.flatMap(({ text: term, share, guessed }, at) => {
    const postings = byShelf.map(found => found[at]!)
    const texts = sum(postings, each => each.texts)
    return guessed && texts === 0 ? [] : [{ term, postings, texts, weight: share * rarity(texts, all) }]
  })
}

/** For each passage of a shelf: its score, and the count and weight of the terms that it holds itself. */
export interface Scores {
  readonly scores: Float32Array
  readonly held: Uint8Array
  readonly heldWeight: Float32Array
}

/** @param place - of `shelf` among those that were looked up. */
export function scoresOn(shelf: Shelf, place: number, found: readonly Found[]): Scores {
  const { table } = shelf
  const causes = shelf.causes?.values
  const { size, meanLength } = table
  const scores = new Float32Array(size)
  const held = new Uint8Array(size)
  const heldWeight = new Float32Array(size)
  // Two empty places at each end stand for the neighbours that the first and last passages lack.
  const own = new Float32Array(size + 4)
  for (const { weight, postings } of found) {
    const { texts, counts } = postings[place]!
    if (texts === 0) continue
    own.fill(0)
    for (let at = 0; at < size; at++) {
      const count = counts[at]!
      if (count === 0) continue
      const length = 1 - LENGTH_SHARE + (LENGTH_SHARE * Math.max(MIN_LENGTH, table.lengthOf(at))) / meanLength
      own[at + 2] = (weight * count * (SATURATION + 1)) / (count + SATURATION * length)
      held[at]!++
      heldWeight[at]! += weight
      if (!causes) scores[at]! += own[at + 2]!
    }
    if (!causes) continue
    for (let at = 0; at < size; at++) {
      const near = Math.max(AROUND.before * own[at + 1]!, AROUND.after * own[at + 3]!)
      const around = Math.max(
        near,
        AROUND.further * own[at]!,
        AROUND.further * own[at + 4]!,
        AROUND.cause * own[causes[at]! + 2]!,
      )
      const itself = own[at + 2]!
      scores[at]! += itself > 0 ? Math.max(itself, around) + AROUND.too * around : around
    }
  }
  return { scores, held, heldWeight }
}
