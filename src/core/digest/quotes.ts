/** The model judges what is a rule, what has ended and what to keep, by quoting it. Here its quotes are checked. */
import type { Node } from '../conversation/history.ts'
import { allSaid } from '../conversation/said.ts'
import { estimate } from '../text/estimate.ts'
import type { Notes } from './digest.ts'

/** A quote of fewer letters than this could be of anything. A Chinese character counts as `WIDE_LETTERS`. */
const MIN_LETTERS = 6
const WIDE_LETTERS = 2
/** A quote names a line if it is this long in tokens, or this share of the line. Less may mean only a part of it. */
const NAMING_TOKENS = 6
const NAMING_SHARE = 0.4

/** Where a quote leaves something out: the model's own dots, our clipping, or a credential. */
const GAP = /…|\.{3}|\[credential\]/

/** Letters and digits alone, since models change case, spacing and punctuation as they copy. */
export function lettersOf(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '')
}

/** A quote, ready to be looked for. */
export class Quote {
  private readonly pieces: readonly string[]
  private readonly tokens: number
  private readonly telling: boolean

  constructor(text: string) {
    this.pieces = text.split(GAP).map(lettersOf).filter(Boolean)
    this.tokens = estimate(text)
    const letters = this.pieces.join('')
    this.telling = letters.replace(/[^\0-\u2e7f]/g, 'x'.repeat(WIDE_LETTERS)).length >= MIN_LETTERS
  }

  /** Whether it stands in the text of which these are the `letters`. */
  isIn(letters: string): boolean {
    let at = 0
    for (const piece of this.pieces) {
      const found = letters.indexOf(piece, at)
      if (found < 0) return false
      at = found + piece.length
    }
    return this.telling
  }

  /** Whether it quotes enough of a line to mean all of it, or the line and more. */
  names(letters: string, tokens: number): boolean {
    if (this.isIn(letters)) return this.tokens >= Math.min(NAMING_TOKENS, NAMING_SHARE * tokens)
    return letters.length >= MIN_LETTERS && this.pieces.some(piece => piece.includes(letters))
  }
}

function foundIn(quotes: readonly string[], texts: readonly string[]): string[] {
  const letters = quotes.length > 0 ? texts.map(lettersOf) : []
  return quotes.filter(text => {
    const quote = new Quote(text)
    return letters.some(each => quote.isIn(each))
  })
}

/** `notes` without the rules that nobody said in the span's `nodes`, and the answers that were not given there. */
export function checked(notes: Notes, nodes: readonly Node[]): Notes {
  const { rules, keep } = notes
  const said = allSaid(nodes).map(each => each.text)
  const answers = nodes.filter(node => node.kind === 'assistant').map(node => node.text)
  return { ...notes, ...(rules && { rules: foundIn(rules, said) }), ...(keep && { keep: foundIn(keep, answers) }) }
}
