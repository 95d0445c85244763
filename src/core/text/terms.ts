const STOP_WORDS = new Set(
  `about after again all also always and any are been before but can could did does don each every for from get had has
  have how into its just let like make may more must need never not now only other our out please should some still than
  that the their them then there these they this too use very want was were what when where which while who why will
  with would yes you your`.split(/\s+/),
)

/** Words that share this many first letters are taken for forms of one word, in any language that has such forms. */
const STEM_LETTERS = 5
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+|[[\p{L}\p{M}\p{N}]--[\u2e80-\u9fff]]{3,}/gv

/** What a text is about, roughly: the stems of its words, and pairs of characters where words have no spaces. */
export function termsOf(text: string): Set<string> {
  const terms = new Set<string>()
  for (const [word] of text.normalize('NFKC').toLowerCase().matchAll(WORD)) {
    if (/^[\u2e80-\u9fff]/.test(word)) {
      for (let at = 1; at < word.length; at++) terms.add(word.slice(at - 1, at + 1))
    } else if (!STOP_WORDS.has(word)) {
      terms.add(word.replace(/s$/, '').slice(0, STEM_LETTERS))
    }
  }
  return terms
}
