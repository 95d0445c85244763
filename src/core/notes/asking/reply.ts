import { formatRef, parseRef } from '../../log/refs.ts'
import { inline } from '../../text/text.ts'
import type { Notes } from '../guessed.ts'
import { findEntries } from './reply-entries.ts'

export const MAX_REPLY_CHARS = 200_000
/** The most lines in a list. Quotes get more, since one that is dropped leaves something false or forgotten. */
const MAX_ITEMS = 12
const MAX_QUOTES = 40
const MAX_ITEM_CHARS = 500

/** The keys of an entry that hold lists. Reading and merging both go by this. */
const LIST_KEYS = ['actions', 'decisions', 'toolEvidence', 'risks', 'nextSteps'] as const
type ListKey = (typeof LIST_KEYS)[number]
/** Those that hold quotes. An empty list there is a judgement, so a key that was left out stays out. */
const QUOTE_KEYS = ['rules', 'closes', 'keep'] as const
type QuoteKey = (typeof QUOTE_KEYS)[number]

const meaningful = (text: string): boolean => /[\p{L}\p{N}]/u.test(text)
const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null

/** One spelling for `nextSteps`, `next_steps`, `Next Steps` and `next-step`. */
function plainKey(key: string): string {
  const letters = key.toLowerCase().replace(/[^a-z]/g, '')
  return letters.replace(/s$/, '')
}

function valuesAt(entry: object, key: string): unknown[] {
  const fields = Object.entries(entry).filter(([given]) => plainKey(given) === plainKey(key))
  return fields.map(([, value]): unknown => value)
}

/** All the text in `value`. A number or a flag says nothing without its key, so it keeps that. */
function textOf(value: unknown): string {
  if (typeof value === 'string' || typeof value === 'number') return String(value)
  if (!isObject(value)) return ''
  if (Array.isArray(value)) return value.map(textOf).filter(meaningful).join(', ')
  const parts = Object.entries(value).map(([key, part]: [string, unknown]) => {
    const text = typeof part === 'boolean' ? String(part) : textOf(part)
    const keyIsContent = /[^a-z_]/i.test(key)
    const needsKey = keyIsContent || typeof part === 'number' || typeof part === 'boolean'
    return needsKey && text ? `${key}: ${text}` : text
  })
  return parts.filter(meaningful).join(' — ')
}

function linesAt(entry: object, key: string, most: number): string[] {
  const items = valuesAt(entry, key).flat(2)
  const lines = items.map(item => inline(textOf(item), MAX_ITEM_CHARS))
  return lines.filter(meaningful).slice(0, most)
}

function listsFrom(list: (key: ListKey) => string[]): Record<ListKey, string[]> {
  return Object.fromEntries(LIST_KEYS.map(key => [key, list(key)])) as Record<ListKey, string[]>
}

function quotesFrom(list: (key: QuoteKey) => string[] | undefined): Pick<Notes, QuoteKey> {
  return Object.fromEntries(QUOTE_KEYS.map(key => [key, list(key)]).filter(([, quotes]) => quotes !== undefined))
}

/**
 * The real entries that a digester's reply holds for `wanted` refs. Others are ignored, and where two
 * answer for one ref the later one counts, since a model drafts and quotes before it answers.
 * A reply whose JSON is cut off gives none. It never throws.
 */
export function parseReply(text: string, wanted: readonly string[]): Map<string, Notes> {
  const notes = new Map<string, Notes>()
  if (text.length > MAX_REPLY_CHARS) return notes
  for (const { value: entry, key } of findEntries(text)) {
    if (!isObject(entry)) continue
    const given = valuesAt(entry, 'ref')[0] ?? key
    const parsed = typeof given === 'string' ? parseRef(given) : undefined
    const ref = parsed && formatRef(parsed.ref)
    const intent = inline(textOf(valuesAt(entry, 'intent')), MAX_ITEM_CHARS)
    if (!ref || !wanted.includes(ref) || !meaningful(intent)) continue
    const quotes = quotesFrom(list => (valuesAt(entry, list).length > 0 ? linesAt(entry, list, MAX_QUOTES) : undefined))
    notes.set(ref, { intent, ...listsFrom(list => linesAt(entry, list, MAX_ITEMS)), ...quotes })
  }
  return notes
}

/** One set of notes for a span that was digested in pieces. */
export function mergeNotes(pieces: readonly Notes[]): Notes {
  const all = (key: ListKey): string[] => [...new Set(pieces.flatMap(piece => piece[key]))].slice(-2 * MAX_ITEMS)
  const quotes = quotesFrom(key => {
    return pieces.some(piece => piece[key]) ? [...new Set(pieces.flatMap(piece => piece[key] ?? []))] : undefined
  })
  return { intent: pieces[0]!.intent, ...listsFrom(all), ...quotes }
}
