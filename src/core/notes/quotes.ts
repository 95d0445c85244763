/** Finds what a model has quoted among what was said. */
import type { Said } from '../log/said.ts'
import { HIDDEN } from '../text/credentials/finding.ts'
import { sum } from '../text/lists.ts'
import { splitSentences } from '../text/stretches.ts'
import { LIMITS } from './asking/task.ts'
import type { Words } from './notes.ts'

/** A quote that is a little off must have this share of its letters in one sentence, word by word. */
const NEAR_SHARE = 0.7
/** Latin words, and pairs of characters where a script has no spaces. */
const PIECE = /\p{sc=Han}{1,2}|[[\p{L}\p{N}]--\p{sc=Han}]+/gv

/** Letters and digits alone, since models change case, spacing and punctuation as they copy. Numbers stay whole. */
export function lettersOf(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+|(\p{N}+)/gu, (_, digits?: string) => (digits ? `#${digits}#` : ''))
}

interface Sentence extends Words {
  readonly letters: string
}

/** Things that were said, in which to look for quotes. They are split into sentences once, when first needed. */
export class Quotable {
  private readonly all: readonly Said[]
  private split: Sentence[] | undefined

  constructor(all: readonly Said[]) {
    this.all = all
  }

  private get sentences(): Sentence[] {
    return (this.split ??= this.all.flatMap(({ key, text }) => {
      let to = 0
      return splitSentences(text).map(sentence => {
        const from = text.indexOf(sentence.trim(), to)
        to = from + sentence.trim().length
        return { said: key, from, to, letters: lettersOf(sentence) }
      })
    }))
  }

  /**
   * The whole sentences that `quote` means. A part of one could say the opposite: "use Redis" of "Do not use Redis".
   */
  find(quote: string): Words | undefined {
    const [first, ...others] = splitSentences(quote.slice(0, LIMITS.lineChars)).flatMap(
      each => this.nearest(each) ?? [],
    )
    if (!first) return undefined
    const follows = ({ said, from, to }: Words): boolean =>
      said === first.said && to > first.to && from - first.to <= quote.length
    return { said: first.said, from: first.from, to: others.findLast(follows)?.to ?? first.to }
  }

  /** Just the words of `quote` within `sentence`, if they stand there as they are. */
  narrow(sentence: Words, quote: string): Words {
    const { text } = this.all.find(said => said.key === sentence.said)!
    const words = quote.trim().replace(/\p{P}+$/u, '')
    const at = text.slice(sentence.from, sentence.to).toLowerCase().indexOf(words.toLowerCase())
    return at < 0 ? sentence : { ...sentence, from: sentence.from + at, to: sentence.from + at + words.length }
  }

  private nearest(quote: string): Sentence | undefined {
    const pieces = (quote.replaceAll(HIDDEN, ' ').match(PIECE) ?? []).map(lettersOf)
    const letters = pieces.join('')
    if (letters === '') return undefined
    const same = this.sentences.find(sentence => sentence.letters === letters)
    const holder = same ?? this.sentences.find(sentence => sentence.letters.includes(letters))
    if (holder) return holder
    let best: Sentence | undefined
    let most = NEAR_SHARE * letters.length
    for (const sentence of this.sentences) {
      const held = sum(pieces, piece => (sentence.letters.includes(piece) ? piece.length : 0))
      if (held > most) [best, most] = [sentence, held]
    }
    return best
  }
}
