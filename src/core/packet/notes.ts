/** The lines of digests, as both the checkpoint and the recent digests show them. */
import { cite, turnRef } from '../log/refs.ts'
import type { Span } from '../notes/ledger.ts'
import type { Material } from './material.ts'

/** In the order shown. The labels say "then", since only a later digest can tell that a line no longer holds. */
export const LABELS = {
  intent: 'aim',
  decisions: 'decided',
  toolEvidence: 'found',
  actions: 'did',
  files: 'changed',
  risks: 'risks then',
  nextSteps: 'left to do then',
} as const

export type Field = keyof typeof LABELS

export interface Note {
  readonly span: Span
  readonly field: Field
  readonly text: string
}

/** What was done stays done. The rest can be closed. */
export const CLOSABLE: ReadonlySet<Field> = new Set(['decisions', 'toolEvidence', 'risks', 'nextSteps'])

/** The lines of one field that no later digest has closed, and no pin corrected. One that is closed in part says so. */
export function openNotes({ ledger, closings, corrections }: Material, span: Span, field: Field): Note[] {
  return [ledger.digest(span)[field]].flat().flatMap(text => {
    if (corrections.of(span, text)) return []
    const closed = CLOSABLE.has(field) ? closings.of(text, span.to - 1) : []
    if (closed.some(closing => closing.whole)) return []
    const parts = closed.map(closing => ` (no longer so since turn ${closing.span.lastTurn}: "${closing.quote.text}")`)
    return [{ span, field, text: text + parts.join('') }]
  })
}

export function heading(first: number, last: number, ref: string = turnRef(first, last)): string {
  return `${first === last ? `Turn ${first}` : `Turns ${first}-${last}`} ${cite(ref)}`
}

/** A line for each field that `notes` have. A digest may be older than our knowledge of a credential. */
export function fieldLines({ history }: Material, notes: readonly Note[]): string[] {
  const byField = Map.groupBy(notes, note => note.field)
  return Object.entries(LABELS).flatMap(([field, label]) => {
    const texts = byField.get(field as Field)?.map(note => note.text)
    return texts ? [history.credentials.redact(`  ${label}: ${texts.join('; ')}`)] : []
  })
}
