/** BM25 over passages, in which a passage also gets credit for the terms around it. */
import { sum } from '../../conversation/message.ts'
import { readable } from './passages.ts'
import type { Passage } from './passages.ts'
import { pairOf } from './query.ts'
import type { Query } from './query.ts'
import type { Shelf } from './shelves.ts'
import { hashesIn, hashOf } from './table.ts'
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
/** The most that terms gain by standing side by side as they do in the query. */
const PHRASE_BONUS = 0.25
/** Talk says in a sentence what the work takes pages for, so it answers more questions. */
const KIND = { talk: 1, digest: 0.8, output: 0.7, call: 0.6, reasoning: 0.55 }
/** What a passage counts for if the question is about somebody else's words. */
const OTHER_SPEAKER = 0.65
/** What the oldest passage loses. It only breaks ties. */
const AGE_PENALTY = 0.02
/** With this share of the best score, a passage answers about as well. */
export const RIVAL_SHARE = 0.5

/** A call or prompt with this many of the terms brings its outcome along. */
const MIN_CAUSE_TERMS = 2
/** The most terms that count. A long prompt is known by its rarest. */
const MAX_TERMS = 32
/** The passages that are looked at closely. */
const FINALISTS = 80

export interface Ranked {
  readonly shelf: Shelf
  readonly at: number
  readonly passage: Passage
  readonly score: number
  /** The terms of the query that stand in the passage itself. */
  readonly terms: readonly string[]
}

export interface Ranking {
  /** Best first. */
  readonly finalists: readonly Ranked[]
  /** By term: how much finding it says. */
  readonly weights: ReadonlyMap<string, number>
  /** The weight of a term that stands in one passage alone. */
  readonly rarest: number
  /** The passages that hold every term, or the exact text. */
  readonly fullMatches: number
}

export interface Scope {
  readonly shelves: readonly Shelf[]
  /** How much a passage counts, or 0 to leave it out. */
  worth(passage: Passage, shelf: Shelf): number
  holdsExactText?(passage: Passage): boolean
}

function weightOf({ kind, node }: Passage, { about }: Query): number {
  const isTalk = node.kind === 'words' || node.kind === 'assistant'
  const ofText = isTalk ? KIND.talk : KIND.output
  const isByOther = about !== undefined && (node.kind !== about || kind === 'reasoning')
  return (kind === 'text' ? ofText : KIND[kind]) * (isByOther ? OTHER_SPEAKER : 1)
}

/** BM25's weight for a term that stands in `texts` of `all`. One that stands nowhere is taken to be rare. */
function rarity(texts: number, all: number): number {
  return Math.log(1 + (all - texts + 0.5) / (Math.max(1, texts) + 0.5))
}

interface Found {
  readonly term: string
  readonly weight: number
  /** For each shelf. */
  readonly postings: readonly Postings[]
  readonly texts: number
}

function lookUp(query: Query, shelves: readonly Shelf[]): Found[] {
  const terms = query.terms.map(term => term.text)
  const byShelf = shelves.map(shelf => shelf.table.find(terms))
  const all = sum(shelves, shelf => shelf.table.size)
  return query.terms.flatMap(({ text: term, share, guessed }, at) => {
    const postings = byShelf.map(found => found[at]!)
    const texts = sum(postings, each => each.texts.length)
    return guessed && texts === 0 ? [] : [{ term, postings, texts, weight: share * rarity(texts, all) }]
  })
}

/** Each passage's score, and how many of the terms it holds itself. */
function scoresOn(shelf: Shelf, place: number, found: readonly Found[]): { scores: Float32Array; held: Uint8Array } {
  const { table } = shelf
  const causes = shelf.causes?.values
  const { size, meanLength } = table
  const scores = new Float32Array(size)
  const held = new Uint8Array(size)
  // Two empty places at each end stand for the neighbours that the first and last passages lack.
  const own = new Float32Array(size + 4)
  for (const { weight, postings } of found) {
    const { texts, counts } = postings[place]!
    if (texts.length === 0) continue
    own.fill(0)
    texts.forEach((text, at) => {
      const length = 1 - LENGTH_SHARE + (LENGTH_SHARE * Math.max(MIN_LENGTH, table.lengthOf(text))) / meanLength
      own[text + 2] = (weight * counts[at]! * (SATURATION + 1)) / (counts[at]! + SATURATION * length)
      held[text]!++
    })
    if (!causes) {
      for (const text of texts) scores[text]! += own[text + 2]!
      continue
    }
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
  return { scores, held }
}

/** A passage with no term of its own is a hit only as the reply to a question, or the outcome of a call or prompt. */
function mayAnswer(shelf: Shelf, at: number, held: Uint8Array): boolean {
  if (held[shelf.causes?.values[at] ?? -1]! >= MIN_CAUSE_TERMS) return true
  if (!held[at - 1]) return false
  const { text, from, to, node } = shelf.passage(at - 1)
  return node.kind !== 'result' && node !== shelf.passage(at).node && /[?？]/.test(text.slice(from, to))
}

type Rough = Omit<Ranked, 'terms'>

/** Keeps the best `FINALISTS` of all that it is given. */
class Best {
  floor = 0
  private kept: Rough[] = []

  add(rough: Rough): void {
    this.kept.push(rough)
    if (this.kept.length < 4 * FINALISTS) return
    this.kept = this.inOrder()
    this.floor = this.kept.at(-1)!.score
  }

  inOrder(): Rough[] {
    return this.kept.toSorted((a, b) => b.score - a.score).slice(0, FINALISTS)
  }
}

/** Terms that stand side by side as they do in the query make a name or a phrase, and count again. */
function refined(rough: Rough, { pairs }: Query, byHash: ReadonlyMap<number, Found>): Ranked {
  const inOrder = hashesIn(readable(rough.passage)).map(hash => byHash.get(hash))
  const together = new Map<string, number>()
  inOrder.forEach((second, at) => {
    const first = inOrder[at - 1]
    const pair = first && second && pairOf(first.term, second.term)
    if (pair && pairs.has(pair)) together.set(pair, Math.min(first.weight, second.weight))
  })
  const held = [...new Set(inOrder)].filter(found => found !== undefined)
  const pairsWeight = sum(together.values(), weight => weight)
  const share = pairsWeight > 0 ? Math.min(1, pairsWeight / sum(held, found => found.weight)) : 0
  return { ...rough, terms: held.map(found => found.term), score: rough.score * (1 + PHRASE_BONUS * share) }
}

export function rank(query: Query, { shelves, worth, holdsExactText }: Scope): Ranking {
  const all = lookUp(query, shelves).sort((a, b) => Math.sign(b.texts) - Math.sign(a.texts) || b.weight - a.weight)
  const found = all.slice(0, MAX_TERMS)
  const weights = new Map(all.map(({ term, weight }) => [term, weight]))
  const exactScore = Math.max(1, sum(found, each => each.weight) / 2)
  const best = new Best()
  let fullMatches = 0
  shelves.forEach((shelf, place) => {
    const { scores, held } = scoresOn(shelf, place, found)
    for (let at = scores.length - 1; at >= 0; at--) {
      const holdsAll = held[at]! > 0 && held[at] === found.length
      if (!holdsExactText && scores[at]! <= best.floor) continue
      const passage = shelf.passage(at)
      const isExact = holdsExactText?.(passage) ?? false
      const plain = scores[at]! + (isExact ? exactScore : 0)
      const isFull = holdsAll || isExact
      if (plain <= best.floor && !isFull) continue
      if (held[at] === 0 && !isExact && (found.length < 2 || !mayAnswer(shelf, at, held))) continue
      const age = 1 - at / scores.length
      const score = plain * weightOf(passage, query) * worth(passage, shelf) * (1 - AGE_PENALTY * age)
      if (isFull && score > 0) fullMatches++
      if (score > best.floor) best.add({ shelf, at, passage, score })
    }
  })
  const byHash = new Map(all.map(each => [hashOf(each.term), each]))
  const finalists = best.inOrder().map(rough => refined(rough, query, byHash))
  const rarest = rarity(
    1,
    sum(shelves, shelf => shelf.table.size),
  )
  return { finalists: finalists.sort((a, b) => b.score - a.score), weights, rarest, fullMatches }
}

/** Of the passages that hold the same terms as the best, the latest comes first, since it may correct the others. */
export function latestFirst(finalists: readonly Ranked[], isOut: (each: Ranked) => boolean): Ranked[] {
  const [best] = finalists
  if (!best) return []
  const rivals = finalists.filter(each => each.score >= RIVAL_SHARE * best.score)
  const alike = rivals.filter(each => each.shelf === best.shelf && best.terms.every(term => each.terms.includes(term)))
  const [latest] = alike.sort((a, b) => Number(isOut(b)) - Number(isOut(a)) || b.at - a.at)
  return [...new Set([latest!, ...finalists])]
}
