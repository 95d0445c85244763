import { formatRef, parseRef } from '../../log/refs.ts'
import { count, inline } from '../../text/text.ts'
import { LINE_LISTS } from '../notes.ts'
import type { Entry, LineList } from '../notes.ts'
import { findEntries } from './reply-entries.ts'
import { LIMITS } from './task.ts'

export const MAX_REPLY_CHARS = 200_000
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

const lineOf = (value: unknown): string => inline(textOf(value), MAX_REPLY_CHARS)

function listAt(entry: object, key: string): unknown[] {
  return valuesAt(entry, key).flat(2)
}

function linesAt(entry: object, key: string): string[] {
  const lines = listAt(entry, key).map(lineOf).filter(meaningful)
  const over = lines.length - LIMITS.lines
  return over > 0 ? [...lines.slice(0, LIMITS.lines), `(${count(over, 'more line')} of this list cut here)`] : lines
}

export function listsFrom(list: (key: LineList) => string[]): Record<LineList, string[]> {
  return Object.fromEntries(LINE_LISTS.map(key => [key, list(key)])) as Record<LineList, string[]>
}

const textAt = (value: unknown, key: string): string => (isObject(value) ? textOf(valuesAt(value, key)) : '')

function ruleOf(value: unknown): NonNullable<Entry['rules']>[number] {
  return { quote: textAt(value, 'quote') || textOf(value), withdrawnBy: textAt(value, 'withdrawnBy') }
}

/** Models also write `"n12: fixed"`, `"[n12]"` and `{"n12": "fixed"}`. */
function closingOf(value: unknown): Entry['closes'] {
  const given = textAt(value, 'id')
  const [, id, rest = ''] =
    /^\W*n(\d{1,9})\b[\]:：,—–\s-]*([^]*)/i.exec(/^\d+$/.test(given) ? `n${given}` : given || textOf(value)) ?? []
  return id
    ? [{ id: Number(id), outcome: lineOf(textAt(value, 'outcome') || rest), quote: lineOf(textAt(value, 'quote')) }]
    : []
}

/**
 * The real entries that a digester's reply holds for `wanted` refs. Others are ignored, and where two
 * answer for one ref the later one counts, since a model drafts and quotes before it answers.
 * A reply whose JSON is cut off gives none. It never throws.
 */
export function parseReply(text: string, wanted: readonly string[]): Map<string, Entry> {
  const entries = new Map<string, Entry>()
  if (text.length > MAX_REPLY_CHARS) return entries
  for (const { value: entry, key } of findEntries(text)) {
    if (!isObject(entry)) continue
    const given = valuesAt(entry, 'ref')[0] ?? key
    const parsed = typeof given === 'string' ? parseRef(given) : undefined
    const ref = parsed && formatRef(parsed.ref)
    const intent = lineOf(valuesAt(entry, 'intent'))
    if (!ref || !wanted.includes(ref) || !meaningful(intent)) continue
    // An empty list of rules is a judgement, and a missing one is none.
    const rules = listAt(entry, 'rules')
      .map(ruleOf)
      .filter(rule => meaningful(rule.quote))
    entries.set(ref, {
      intent,
      ...listsFrom(list => linesAt(entry, list)),
      rules: valuesAt(entry, 'rules').length > 0 ? rules : undefined,
      closes: listAt(entry, 'closes').flatMap(closingOf),
      keep: linesAt(entry, 'keep'),
      needs: linesAt(entry, 'needs'),
    })
  }
  return entries
}

/** One entry for a span that was digested in pieces. */
export function mergeEntries(pieces: readonly Entry[]): Entry {
  return {
    intent: pieces[0]!.intent,
    ...listsFrom(key => pieces.flatMap(piece => piece[key])),
    rules: pieces.some(piece => piece.rules) ? pieces.flatMap(piece => piece.rules ?? []) : undefined,
    closes: pieces.flatMap(piece => piece.closes),
    keep: pieces.flatMap(piece => piece.keep),
    needs: pieces.at(-1)!.needs,
  }
}
