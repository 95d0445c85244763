import { z } from 'zod'
import { formatRef, parseRef } from '../conversation/refs.ts'
import { inline, parseJson } from '../text/text.ts'
import type { Notes } from './digest.ts'

export const MAX_REPLY_CHARS = 200_000
const MAX_CANDIDATES = 64
const MAX_ITEMS = 12
const MAX_ITEM_CHARS = 500

const meaningful = (text: string): boolean => /[\p{L}\p{N}]/u.test(text)
const line = z.string().transform(text => inline(text, MAX_ITEM_CHARS))
const list = z
  .union([z.array(line), line.transform(text => [text])])
  .nullish()
  .transform(items => (items ?? []).filter(meaningful).slice(0, MAX_ITEMS))

const Entry = z.object({
  ref: z.string(),
  intent: line.refine(meaningful),
  actions: list,
  decisions: list,
  toolEvidence: list,
  risks: list,
  nextSteps: list,
})

/** The position after the bracket that closes the one at `start`, or -1. */
function closing(text: string, start: number): number {
  let depth = 0
  let quoted = false
  for (let at = start; at < text.length; at++) {
    const char = text[at]
    if (quoted && char === '\\') at++
    else if (char === '"') quoted = !quoted
    else if (!quoted && (char === '[' || char === '{')) depth++
    else if (!quoted && (char === ']' || char === '}') && --depth === 0) return at + 1
  }
  return -1
}

/** Each whole JSON array of objects in `text`. Without any array, a lone object counts as one. */
function candidates(text: string): unknown[][] {
  const opening = /\[\s*\{/.test(text) ? /\[\s*\{/g : /\{\s*"/g
  const found: unknown[][] = []
  for (let tries = 0, match; tries < MAX_CANDIDATES && (match = opening.exec(text)); tries++) {
    const end = closing(text, match.index)
    const value = end < 0 ? undefined : parseJson(text.slice(match.index, end))
    if (value === undefined) continue
    found.push([value].flat())
    opening.lastIndex = end
  }
  return found
}

/**
 * The real entries that a digester's reply holds for `wanted` refs. Others are ignored, and where two
 * arrays answer for one ref the later one counts, since a model drafts and quotes before it answers.
 */
export function parseReply(text: string, wanted: readonly string[]): Map<string, Notes> {
  const notes = new Map<string, Notes>()
  if (text.length > MAX_REPLY_CHARS) return notes
  for (const candidate of candidates(text).flat()) {
    const entry = Entry.safeParse(candidate)
    if (!entry.success) continue
    const { ref: given, ...rest } = entry.data
    const parsed = parseRef(given)
    if (parsed && wanted.includes(formatRef(parsed.ref))) notes.set(formatRef(parsed.ref), rest)
  }
  return notes
}

/** One set of notes for a span that was digested in pieces. */
export function mergeNotes(pieces: readonly Notes[]): Notes {
  const all = (key: Exclude<keyof Notes, 'intent'>): string[] =>
    [...new Set(pieces.flatMap(piece => piece[key]))].slice(-2 * MAX_ITEMS)
  return {
    intent: pieces[0]!.intent,
    actions: all('actions'),
    decisions: all('decisions'),
    toolEvidence: all('toolEvidence'),
    risks: all('risks'),
    nextSteps: pieces.at(-1)!.nextSteps,
  }
}
