import type { Span } from '../digest/ledger.ts'
import { lettersOf, Quote } from '../digest/quotes.ts'
import { estimate } from '../text/estimate.ts'

/** What the digests say has been ended, withdrawn or replaced. */
export class Closings {
  /** Latest first. */
  private readonly closings: readonly { readonly quote: Quote; readonly span: Span }[]

  constructor(spans: readonly Span[]) {
    const all = spans.flatMap(span => (span.notes?.closes ?? []).map(text => ({ quote: new Quote(text), span })))
    this.closings = all.reverse()
  }

  get isEmpty(): boolean {
    return this.closings.length === 0
  }

  /**
   * The spans that close `text`, latest first.
   * @param since - its position in the log. Only a span that goes on past that can close it.
   */
  spansClosing(text: string, since: number): Span[] {
    const spans: Span[] = []
    if (this.isEmpty) return spans
    const [letters, tokens] = [lettersOf(text), estimate(text)]
    for (const { quote, span } of this.closings) {
      if (span.to - 1 <= since) break
      if (quote.names(letters, tokens)) spans.push(span)
    }
    return spans
  }

  isClosed(text: string, since: number): boolean {
    return this.spansClosing(text, since).length > 0
  }
}
