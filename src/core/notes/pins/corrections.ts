import { isDigestLine, type Span } from '../ledger.ts'
import { lettersOf } from '../quotes.ts'
import type { Correction } from './pins.ts'

/** A line of a digest. */
interface Line {
  readonly kind: string
  readonly text: string
  readonly span?: Span
}

const caseless = (text: string): string => text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim()

/** The lines of digests that a correction names, by the strictest reading of its words that finds any. */
export function linesNamed<Each extends Line>(items: readonly Each[], { wrong, turn, foldedTo }: Correction): Each[] {
  const lines = items.filter(isDigestLine).filter(({ span }) => {
    if (!span || span.from >= foldedTo) return false
    return turn === undefined || (span.turn <= turn && turn <= span.lastTurn)
  })
  const [words, letters] = [caseless(wrong), lettersOf(wrong)]
  const pieces = wrong.split(/…|\.{3}|\[credential\]/).map(lettersOf)
  const readings: ((text: string) => boolean)[] = [
    text => caseless(text) === words,
    text => letters !== '' && lettersOf(text) === letters,
    text => caseless(text).includes(words),
    text => letters !== '' && pieces.every(piece => lettersOf(text).includes(piece)),
  ]
  for (const isMeant of readings) {
    const meant = lines.filter(line => isMeant(line.text))
    if (meant.length > 0) return meant
  }
  return []
}
