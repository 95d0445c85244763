/** Which lines of digests the user has corrected. */
import type { Ledger, Span } from '../digest/ledger.ts'
import { lettersOf, Quote } from '../digest/quotes.ts'
import { LABELS } from '../packet/notes.ts'
import type { Field } from '../packet/notes.ts'
import type { Pin } from './pins.ts'

/** Each line of a span's digest, with its field. */
export function digestLines(ledger: Ledger, span: Span): { readonly field: Field; readonly text: string }[] {
  const digest = ledger.digest(span)
  return (Object.keys(LABELS) as Field[]).flatMap(field => [digest[field]].flat().map(text => ({ field, text })))
}

/** The lines that `wrong` names among the digests up to `turn`: those that it is all of, or else those that hold it. */
export function linesNamed(ledger: Ledger, wrong: string, turn: number): string[] {
  const spans = ledger.spans.filter(span => span.turn <= turn)
  const texts = new Set(spans.flatMap(span => digestLines(ledger, span)).map(line => line.text))
  const lines = [...texts].map(text => ({ text, letters: lettersOf(text) }))
  const wanted = lettersOf(wrong)
  const equal = lines.filter(({ letters }) => letters === wanted && letters !== '')
  const quote = new Quote(wrong)
  return (equal.length > 0 ? equal : lines.filter(({ letters }) => quote.isIn(letters))).map(line => line.text)
}

/** By the text of each corrected line, the pin that takes its place. */
export function correctionsOf(ledger: Ledger, pins: readonly Pin[]): Map<string, Pin> {
  const wrongLines = (pin: Pin): string[] => (pin.corrects ? linesNamed(ledger, pin.corrects, pin.turn) : [])
  return new Map(pins.flatMap(pin => wrongLines(pin).map(text => [text, pin])))
}
