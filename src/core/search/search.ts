import type { Node } from '../log/node.ts'
import { Refusal } from '../log/refusal.ts'
import { sum } from '../text/lists.ts'
import type { Stretch } from '../text/stretches.ts'
import { termsOf } from '../text/terms.ts'
import { defang } from '../text/text.ts'
import { holds } from './current.ts'
import { type Filters, splitFilters, testOf } from './filters.ts'
import {
  citationOf,
  firstMatch,
  FROM_ELSEWHERE,
  inViewOf,
  marksIn,
  originOf,
  quotedLines,
  snippetOf,
  startingNear,
} from './hits.ts'
import { latestFirst, RIVAL_SHARE } from './latest.ts'
import type { Passage } from './passages.ts'
import { parseQuery } from './query.ts'
import { rank, type Ranked, type Ranking, type Scope } from './rank.ts'
import type { Reach } from './reach.ts'

const MAX_QUERY_CHARS = 500
const MAX_HITS = 20
const DEFAULT_HITS = 8
/** A hit with less than this share of the best score is noise, and every later request would pay for it. */
const WEAKEST_SHARE = 0.25
/** What a passage counts for if the model can see it anyway, and if it is the very talk that led to the search. */
const WORTH = { inView: 0.85, echo: 0.1 }
/** A hit is loose if its terms have less than this share of the query's weight. */
const LOOSE_SHARE = 0.35

const SHORT_WORD = /^[a-z]{1,5}$/

export interface SearchRequest extends Filters {
  readonly query: string
  readonly limit?: number | undefined
}

export interface Hit {
  readonly passage: Passage
  /** The ref and offset at which `snippet` starts. */
  readonly citation: string
  /** Who said it and where, for the model. */
  readonly origin: string
  readonly snippet: string
  readonly marks: readonly Stretch[]
  /** What has since become of what it says. */
  readonly later: readonly string[]
}

export interface Hits {
  readonly hits: readonly Hit[]
  /** Whether further passages match as fully as the best. */
  readonly more: boolean
  readonly loose: boolean
  /** The user's pinned notes that match. They stand in no message. */
  readonly pins: readonly string[]
}

function textOf(query: string): string {
  const text = query.trim().replace(/^["'`“「](.+)["'`”」]$/su, '$1')
  if (text.trim() === '') throw new Refusal({ kind: 'empty-query' })
  return text.trim()
}

const patternOf = (query: string): RegExp =>
  new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+'), 'i')

/** Finds where the very text of a query starts in a passage, or -1. It may run on into the next. */
function exactFinder(query: string, pattern: RegExp): (passage: Passage) => number {
  // Most texts do not hold it at all, and one look at the whole is quicker than one at each passage.
  let last = { text: '', holds: false }
  return ({ text, from, to }) => {
    if (text !== last.text) last = { text, holds: pattern.test(text) }
    const at = last.holds ? text.slice(from, to + query.length).search(pattern) : -1
    return at >= 0 && at < to - from ? from + at : -1
  }
}

/** The first way of reading `text` that finds anything. */
function rankAnyWay(text: string, scope: Scope, holdsExactText: Scope['holdsExactText']): Ranking {
  const query = parseQuery(text)
  // A short word is looked for inside other words only if it stands nowhere by itself.
  const asWord = SHORT_WORD.test(text) ? rank(query, scope) : undefined
  if (asWord?.finalists.length) return asWord
  const usual = rank(query, { ...scope, holdsExactText })
  // The segmenter may have joined two words of one character.
  const characters = text.match(/\p{sc=Han}/gu)
  return usual.finalists.length === 0 && characters ? rank(parseQuery(characters.join(' ')), scope) : usual
}

function isLoose({ weights }: Ranking, shown: readonly Ranked[]): boolean {
  const needed = LOOSE_SHARE * sum(weights.values(), weight => weight)
  return shown.every(({ heldWeight }) => heldWeight <= needed)
}

/** The passages to show, and all that those stand for, copies included. */
function choose(ranking: Ranking, limit: number, inView: ReadonlySet<Node>): [Ranked[], Ranked[]] {
  const isOut = ({ passage }: Ranked): boolean => !inView.has(passage.node)
  const best = ranking.finalists[0]?.score ?? 0
  const strong = latestFirst(ranking, isOut).filter(each => each.score >= WEAKEST_SHARE * best)
  const copies = Map.groupBy(strong, each => snippetOf(each.passage))
  copies.delete('')
  const chosen = [...copies.values()].slice(0, limit)
  const leads = (each: Ranked): number => Number(isOut(each) && each.score >= RIVAL_SHARE * best)
  return [chosen.map(same => same[0]!).sort((a, b) => leads(b) - leads(a)), chosen.flat()]
}

/**
 * The passages that best answer a question or match keywords.
 * @throws a `Refusal` if the query is empty or too long, or a filter makes no sense.
 */
export function findHits(reach: Reach, { query, limit, ...given }: SearchRequest): Hits {
  if (query.length > MAX_QUERY_CHARS) {
    throw new Refusal({ kind: 'long-query', chars: query.length, limit: MAX_QUERY_CHARS })
  }
  const { text: rest, filters } = splitFilters(query)
  const text = textOf(rest)
  const { turn = filters.turn, speaker = filters.speaker, file = filters.file } = given
  const passes = testOf({ turn, speaker, file })
  const pattern = patternOf(text)
  const exactAt = exactFinder(text, pattern)

  const { history } = reach.own
  const inView = inViewOf(history)
  const isEcho = (node: Node): boolean => history.turnOpen && node.turn === history.turn && node.kind !== 'result'
  const worthOf = (node: Node): number => {
    if (!inView.has(node)) return 1
    return isEcho(node) ? WORTH.echo : WORTH.inView
  }
  const ranking = reach.rank(
    scope => rankAnyWay(text, scope, passage => exactAt(passage) >= 0),
    passage => (passes(passage) ? worthOf(passage.node) : 0),
  )
  const [shown, covered] = choose(ranking, Math.min(limit ?? DEFAULT_HITS, MAX_HITS), inView)

  const hits = shown.map((ranked): Hit => {
    const exact = exactAt(ranked.passage)
    const isOutput = ranked.passage.node.kind === 'result'
    const passage = startingNear(ranked.passage, exact < 0 && isOutput ? firstMatch(ranked) : exact)
    const snippet = snippetOf(passage)
    const marks = marksIn(snippet, ranked.terms, pattern)
    const origin = originOf(passage, reach.titleOf(passage.node))
    return { passage, citation: citationOf(passage), origin, snippet, marks, later: reach.laterThan(passage, text) }
  })
  const fullest = ranking.finalists[0]?.heldWeight || NaN
  const more = ranking.finalists.some(each => each.heldWeight >= fullest && !covered.includes(each))
  const notes = reach.own.pins.all.flatMap(pin => pin.note ?? [])
  const pins = notes.filter(note => pattern.test(note) || holds([...ranking.weights.keys()], new Set(termsOf(note))))
  return { hits, more, pins, loose: isLoose(ranking, shown) }
}

/** The hits as the model gets them. */
export function describeForModel({ hits, more, loose, pins }: Hits): string {
  if (hits.length + pins.length === 0) return 'No match.'
  const lines = hits.map(({ citation, origin, snippet, later }) => {
    return [`${citation} ${origin}`, quotedLines(snippet), ...later].join('\n')
  })
  lines.unshift(...pins.map(note => `Pinned by the user\n${quotedLines(defang(note))}`))
  if (loose && hits.length > 0) lines.unshift('Only loose matches: none holds much of the query. Try other words.')
  if (hits.some(hit => hit.passage.node.elsewhere)) lines.unshift(FROM_ELSEWHERE)
  if (more) lines.push('There are more. Add words, or narrow by turn:N-M, speaker: or file:.')
  return lines.join('\n')
}
