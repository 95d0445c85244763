import type { Node } from '../conversation/history.ts'
import { estimate, lineCost } from '../text/estimate.ts'
import { count } from '../text/text.ts'
import { quoteClipped, quoteWhole } from './quote.ts'
import { allSaid } from './said.ts'
import type { Said } from './said.ts'
import { RULE, sentencesLike, WISH } from './wording.ts'

/** A message up to this long is not clipped, unless it would take more than `MESSAGE_SHARE` of the budget. */
const WHOLE_CHARS = 2400
const MESSAGE_SHARE = 0.25
const MIN_CHARS = 120
/** One up to this long stays whole if it is the first or the latest, or while the layer is small. */
const REQUEST_CHARS = 12_000
const SMALL_LAYER_SHARE = 0.35
/** A long message is clipped to this once it is no longer among the recent ones. */
const FADED_CHARS = 1000
/** A message that states a rule stays whole up to this long. Of a longer one, `TRACE_CHARS` stay beside its rules. */
const SHORT_RULE_CHARS = 320
const TRACE_CHARS = 80
/** The share of the budget that short rules may take before the current task gets room. */
const RULES_SHARE = 0.7
/** The latest messages that count as the current task, and as recent. */
const TASK_MESSAGES = 3
const RECENT_MESSAGES = 6
/** Room for the line that says how many did not fit. */
const NOTE_TOKENS = 30
const MOST_CHARS_PER_TOKEN = 8

/** Under pressure messages keep their place in this order. */
const RANKS = ['task', 'rule', 'wish', 'recent', 'other', 'repeat'] as const

interface Entry {
  readonly said: Said
  /** Its place from the start and from the end, both from 0. */
  readonly at: number
  readonly age: number
  readonly rank: (typeof RANKS)[number]
  /** The longest that it may be before it is clipped. */
  readonly maxChars: number
}

function maxCharsOf({ text }: Said, budget: number): number {
  const sample = text.slice(0, WHOLE_CHARS)
  const fitting = Math.floor((sample.length * budget * MESSAGE_SHARE) / Math.max(1, estimate(sample)))
  return Math.min(WHOLE_CHARS, Math.max(MIN_CHARS, fitting))
}

function entriesOf(all: readonly Said[], budget: number): Entry[] {
  const met = new Set<string>()
  const isNew = (text: string): boolean => met.size < met.add(text).size
  const statesAnew = (said: Said, wording: RegExp): boolean => {
    const sample = said.text.slice(0, WHOLE_CHARS)
    if (!wording.test(sample)) return false
    // A pasted log says the same with other numbers each time, and that is one rule at most.
    return isNew(wording.source + sentencesLike(sample, [wording]).join().replace(/\d+/g, ''))
  }
  const rankOf = (said: Said, at: number, age: number): Entry['rank'] => {
    const fresh = isNew(said.text) || said.asked !== undefined
    if (at === 0 || said.speaker === 'goal' || age < TASK_MESSAGES) return 'task'
    if (fresh && statesAnew(said, RULE)) return 'rule'
    if (fresh && (statesAnew(said, WISH) || at < RECENT_MESSAGES)) return 'wish'
    if (age < RECENT_MESSAGES) return 'recent'
    return fresh ? 'other' : 'repeat'
  }
  return all.map((said, at) => {
    const age = all.length - 1 - at
    return { said, at, age, rank: rankOf(said, at, age), maxChars: maxCharsOf(said, budget) }
  })
}

/** By rank, then the shorter first, then the later. */
function byClaim(a: Entry, b: Entry): number {
  const size = ({ said, maxChars }: Entry): number => Math.min(maxChars, said.text.length)
  return RANKS.indexOf(a.rank) - RANKS.indexOf(b.rank) || size(a) - size(b) || b.at - a.at
}

function usualQuote({ said, at, age, maxChars }: Entry, log: readonly Node[]): string {
  if (said.text.length <= maxChars) return quoteWhole(said)
  const faded = at > 0 && age >= RECENT_MESSAGES
  return quoteClipped(said, faded ? Math.min(maxChars, FADED_CHARS) : maxChars, maxChars / 2, log)
}

/** The quotes chosen so far. A later offer for the same message takes the place of the earlier one. */
class Chosen {
  readonly quotes = new Map<Entry, string>()
  private used = NOTE_TOKENS

  /** A quick check, which saves clipping messages once the layer is full. */
  mayFit(entry: Entry, limit: number): boolean {
    const leastTokens = Math.min(entry.maxChars, entry.said.text.length) / MOST_CHARS_PER_TOKEN
    return this.quotes.has(entry) || this.used + leastTokens <= limit
  }

  offer(entry: Entry, quote: string, limit: number): void {
    const before = this.quotes.get(entry)
    const extra = lineCost(quote) - (before ? lineCost(before) : 0)
    if (this.used + extra > limit) return
    this.quotes.set(entry, quote)
    this.used += extra
  }
}

function choose(entries: readonly Entry[], log: readonly Node[], budget: number): Map<Entry, string> {
  const chosen = new Chosen()
  const ranked = entries.toSorted(byClaim)
  const offerUsual = (entry: Entry): void => {
    if (chosen.mayFit(entry, budget)) chosen.offer(entry, usualQuote(entry, log), budget)
  }
  const tasks = ranked.filter(entry => entry.rank === 'task')
  const rules = ranked.filter(entry => entry.rank === 'rule')
  const isShort = (entry: Entry): boolean => entry.said.text.length <= SHORT_RULE_CHARS

  // What must not be lost comes first, in its shortest form.
  entries.slice(0, 1).forEach(offerUsual)
  for (const rule of rules.filter(isShort)) chosen.offer(rule, quoteWhole(rule.said), RULES_SHARE * budget)
  tasks.forEach(offerUsual)
  for (const rule of rules.filter(entry => !isShort(entry) && !chosen.quotes.has(entry))) {
    chosen.offer(rule, quoteClipped(rule.said, TRACE_CHARS, rule.maxChars, log), budget)
  }

  // Then every message gets its usual form, and what room is left makes clipped ones whole.
  ranked.forEach(offerUsual)
  for (const entry of ranked.filter(entry => chosen.quotes.has(entry))) {
    const { said, at, age, maxChars } = entry
    if (said.text.length <= maxChars || said.text.length > REQUEST_CHARS) continue
    chosen.offer(entry, quoteWhole(said), at === 0 || age === 0 ? budget : SMALL_LAYER_SHARE * budget)
  }
  return chosen.quotes
}

/**
 * What the user, a goal or a coordinator said in the `gone` nodes, verbatim and in order. Under pressure the first
 * request, the latest ones and standing instructions outlast chatter, and long messages go before short ones.
 */
export function wordsLayer(gone: readonly Node[], log: readonly Node[], budget: number): string[] {
  const entries = entriesOf(allSaid(gone), budget)
  const quotes = choose(entries, log, budget)
  const lines = entries.flatMap(entry => quotes.get(entry) ?? [])
  const omitted = entries.length - lines.length
  return omitted > 0 ? [...lines, `(${count(omitted, 'more message')} did not fit. Search finds them.)`] : lines
}
