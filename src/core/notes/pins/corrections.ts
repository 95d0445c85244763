import { LABELS } from '../../packet/notes.ts'
import type { Field } from '../../packet/notes.ts'
/** Which lines of digests the user has corrected. */
import type { Ledger, Span } from '../ledger.ts'
import { lettersOf, Quote } from '../quotes.ts'
import type { Correction, Pin } from './pins.ts'

export interface DigestLine {
  readonly span: Span
  readonly field: Field
  readonly text: string
}

export function digestLines(ledger: Ledger, span: Span): DigestLine[] {
  const digest = ledger.digest(span)
  return (Object.keys(LABELS) as Field[]).flatMap(field => [digest[field]].flat().map(text => ({ span, field, text })))
}

const caseless = (text: string): string => text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim()

/** The lines that a correction names, by the strictest reading of its words that finds any. */
export function linesNamed(ledger: Ledger, { wrong, turn, foldedTo }: Correction): DigestLine[] {
  const folded = ledger.spans.filter(span => span.from < foldedTo)
  const spans = folded.filter(span => turn === undefined || (span.turn <= turn && turn <= span.lastTurn))
  const lines = spans.flatMap(span => digestLines(ledger, span))
  const [words, letters, quote] = [caseless(wrong), lettersOf(wrong), new Quote(wrong)]
  const readings: ((text: string) => boolean)[] = [
    text => caseless(text) === words,
    text => letters !== '' && lettersOf(text) === letters,
    text => caseless(text).includes(words),
    text => quote.isIn(lettersOf(text)),
  ]
  for (const isMeant of readings) {
    const meant = lines.filter(line => isMeant(line.text))
    if (meant.length > 0) return meant
  }
  return []
}

export class Corrections {
  private readonly corrected: readonly (DigestLine & { readonly pin: Pin })[]

  constructor(ledger: Ledger, pins: readonly Pin[]) {
    this.corrected = pins.flatMap(pin => {
      return pin.corrects ? linesNamed(ledger, pin.corrects).map(line => ({ ...line, pin })) : []
    })
  }

  /** The pin that takes the place of this line. */
  of(span: Span, text: string): Pin | undefined {
    return this.corrected.findLast(line => line.span === span && line.text === text)?.pin
  }

  touch(span: Span): boolean {
    return this.corrected.some(line => line.span === span)
  }
}
