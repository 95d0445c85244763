import type { Span } from '../notes/ledger.ts'
import { lettersOf, Quote } from '../notes/quotes.ts'

export interface Closing {
  readonly quote: Quote
  readonly span: Span
  /** Whether it means all of the text, or a part. */
  readonly whole: boolean
}

/** What the digests say has been ended, withdrawn or replaced. */
export class Closings {
  /** Latest first. */
  private readonly closings: readonly Omit<Closing, 'whole'>[]

  constructor(spans: readonly Span[]) {
    const all = spans.flatMap(span => (span.notes?.closes ?? []).map(text => ({ quote: new Quote(text), span })))
    this.closings = all.reverse()
  }

  get isEmpty(): boolean {
    return this.closings.length === 0
  }

  /**
   * The closings of `text` or of a part of it, latest first.
   * @param since - its position in the log. Only a span that goes on past that can close it.
   */
  of(text: string, since: number): Closing[] {
    const found: Closing[] = []
    if (this.isEmpty) return found
    const letters = lettersOf(text)
    for (const { quote, span } of this.closings) {
      if (span.to - 1 <= since) break
      const reach = quote.reach(letters)
      if (reach) found.push({ quote, span, whole: reach === 'whole' })
    }
    return found
  }

  isClosed(text: string, since: number): boolean {
    return this.of(text, since).some(closing => closing.whole)
  }
}
