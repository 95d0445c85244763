/** The model judges what is a rule, what has ended and what to keep, by quoting it. Here its quotes are checked. */
import type { Node } from '../log/history.ts'
import { allSaid } from '../log/said.ts'
import { estimate } from '../text/estimate.ts'
import type { Notes } from './guessed.ts'

/** A quote of fewer letters than this could be of anything. A Chinese character counts as `WIDE_LETTERS`. */
const MIN_LETTERS = 6
const WIDE_LETTERS = 2
/** A quote means all of a line if it is this share of it. It means a part if it is less, but this many tokens. */
const WHOLE_SHARE = 0.6
const PART_TOKENS = 4
/** A line within a longer quote must have this many letters, or be most of the quote. It may be there by chance. */
const INNER_LETTERS = 12

/** Where a quote leaves something out: the model's own dots, our clipping, or a credential. */
const GAP = /…|\.{3}|\[credential\]/

/** Letters and digits alone, since models change case, spacing and punctuation as they copy. Numbers stay whole. */
export function lettersOf(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+|(\p{N}+)/gu, (_, digits?: string) => (digits ? `#${digits}#` : ''))
}

/** A quote, ready to be looked for. */
export class Quote {
  readonly text: string
  private readonly pieces: readonly string[]
  private readonly letters: number
  private readonly telling: boolean

  constructor(text: string) {
    this.pieces = text.split(GAP).map(lettersOf).filter(Boolean)
    this.text = text
    const letters = this.pieces.join('')
    this.letters = letters.length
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

  /** How much it means of the line of which these are the `letters`. */
  reach(letters: string): 'whole' | 'part' | undefined {
    if (this.isIn(letters)) {
      const spansIt = letters.startsWith(this.pieces[0]!) && GAP.test(this.text)
      if (spansIt || this.letters >= WHOLE_SHARE * letters.length) return 'whole'
      return estimate(this.text) >= PART_TOKENS ? 'part' : undefined
    }
    const isTelling = letters.length >= Math.max(MIN_LETTERS, Math.min(INNER_LETTERS, WHOLE_SHARE * this.letters))
    return isTelling && this.pieces.some(piece => piece.includes(letters)) ? 'whole' : undefined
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
