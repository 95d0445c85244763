import { sum } from '../text/lists.ts'
import { isTalk, readable } from './passages.ts'
import type { Passage } from './passages.ts'
import { pairOf } from './query.ts'
import type { Query } from './query.ts'
import { lookUp, rarity, scoresOn } from './scores.ts'
import type { Found } from './scores.ts'
import type { Shelf } from './shelves.ts'
import { hashesIn, hashOf } from './table.ts'

/** The most that terms gain by standing side by side as they do in the query. */
const PHRASE_BONUS = 0.25
/** Talk says in a sentence what the work takes pages for, so it answers more questions. */
const KIND = { talk: 1, digest: 0.8, output: 0.7, call: 0.6, reasoning: 0.55 }
/** What a passage counts for if the question is about somebody else's words. */
const OTHER_SPEAKER = 0.65
/** What the oldest passage loses. It only breaks ties. */
const AGE_PENALTY = 0.02
/** What the exact text of the query adds, as a share of the weight of all its terms. */
const EXACT_SHARE = 0.5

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
  /** Their weight, or Infinity if it holds the query's exact text. */
  readonly heldWeight: number
  /** Whether a digest's line has led to it. Its terms and score are then that line's. */
  readonly isLead?: boolean
}

export interface Ranking {
  /** Best first. */
  readonly finalists: readonly Ranked[]
  /** By term: how much finding it says. */
  readonly weights: ReadonlyMap<string, number>
  /** The weight of a term that stands in one passage alone. */
  readonly rarest: number
  /** The terms that stand nowhere. */
  readonly absent: readonly string[]
}

export interface Scope {
  readonly shelves: readonly Shelf[]
  /** How much a passage counts, or 0 to leave it out. */
  worth(passage: Passage): number
  readonly holdsExactText?: ((passage: Passage) => boolean) | undefined
}

function weightOf(passage: Passage, { about }: Query): number {
  const { kind, node } = passage
  const ofText = isTalk(passage) ? KIND.talk : KIND.output
  const isByOther = about !== undefined && (node.kind !== about || kind === 'reasoning')
  return (kind === 'text' ? ofText : KIND[kind]) * (isByOther ? OTHER_SPEAKER : 1)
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
  const inOrder = hashesIn(readable(rough.passage), isTalk(rough.passage)).map(hash => byHash.get(hash))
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
  const wholeWeight = sum(found, each => each.weight)
  const scored = shelves.map((shelf, place) => ({ shelf, ...scoresOn(shelf, place, found) }))
  const best = new Best()
  for (const { shelf, scores, held, heldWeight } of scored) {
    for (let at = scores.length - 1; at >= 0; at--) {
      if (!holdsExactText && scores[at]! <= best.floor) continue
      const passage = shelf.passage(at)
      const isExact = holdsExactText?.(passage) ?? false
      if (isExact) heldWeight[at] = Infinity
      const plain = scores[at]! + (isExact ? Math.max(1, EXACT_SHARE * wholeWeight) : 0)
      if (plain <= best.floor) continue
      if (held[at] === 0 && !isExact && (found.length < 2 || !mayAnswer(shelf, at, held))) continue
      const age = 1 - at / scores.length
      const score = plain * weightOf(passage, query) * worth(passage) * (1 - AGE_PENALTY * age)
      if (score > best.floor) best.add({ shelf, at, passage, score, heldWeight: heldWeight[at]! })
    }
  }

  const byHash = new Map(all.map(each => [hashOf(each.term), each]))
  const finalists = best.inOrder().map(rough => refined(rough, query, byHash))
  const passages = sum(shelves, shelf => shelf.table.size)
  return {
    finalists: finalists.sort((a, b) => b.score - a.score),
    weights: new Map(all.map(({ term, weight }) => [term, weight])),
    absent: all.filter(each => each.texts === 0).map(each => each.term),
    rarest: rarity(1, passages),
  }
}
