import { stemmer } from 'stemmer'

/** Words that say nothing of what a text is about. */
const STOP_WORDS = new Set(
  `a about after again all also always am an and any are as at be been before being but by can could d did didn do does
  doesn don each earlier every for from get got had has have he her hers him his how i if in into is isn it its just
  let like ll m make may me more must my need never no not now of on only or other our out please re s she should so
  some still t than that the their them then there these they this those to too up us ve very want was wasn we were
  what when where which while who whom whose why will with would yes you your`.split(/\s+/),
)

/** Common verbs and nouns whose forms no stemmer can join, each with its plain form first. */
const PLAIN_FORMS = new Map(
  `begin began begun, break broke broken, bring brought, build built, buy bought, catch caught, child children,
  choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten, feel felt, find found, fly flew,
  give gave given, go went gone, grow grew grown, hide hid hidden, keep kept, know knew known, lose lost, make made,
  mean meant, meet met, pay paid, run ran, say said, see saw seen, sell sold, send sent, speak spoke, spend spent,
  take took taken, teach taught, tell told, think thought, throw threw thrown, win won, write wrote written`
    .split(',')
    .map(line => line.trim().split(' '))
    .flatMap(([plain, ...forms]) => forms.map(form => [form, plain!])),
)

/** Scripts that put no space between words: Thai, kana and Chinese. */
const UNSPACED = String.raw`\u0e00-\u0e7f\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff`
const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`)
const WORD = new RegExp(String.raw`[${UNSPACED}]+|[[\p{L}\p{M}\p{N}_]--[${UNSPACED}]]+`, 'gv')
/** Most text is ASCII, and this is several times faster. */
const ASCII_WORD = /\w+/g
const MAY_HOLD_OTHER_LETTERS = /[\xaa-\u1fff\u2c00-\uffff]/
const PART = /\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\p{N}+/gu

/** A longer word is a hash or encoded data, whose parts mean nothing. */
const MAX_SPLIT_CHARS = 60
const MIN_PART_CHARS = 3

export function wordsOf(text: string): string[] {
  return text.match(MAY_HOLD_OTHER_LETTERS.test(text) ? WORD : ASCII_WORD) ?? []
}

export function isUnspaced(word: string): boolean {
  return STARTS_UNSPACED.test(word)
}

function stemsOf(word: string): string[] {
  const lower = word.toLowerCase()
  const plain = PLAIN_FORMS.get(lower) ?? lower
  return STOP_WORDS.has(plain) ? [] : [stemmer(plain)]
}

/** The terms of one of `wordsOf`: its stem, those of an identifier's parts, or its pairs of characters. */
export function termsOfWord(word: string): string[] {
  if (isUnspaced(word)) {
    return word.length === 1 ? [word] : Array.from({ length: word.length - 1 }, (_, at) => word.slice(at, at + 2))
  }
  // Full-width letters become plain ones, and Latin letters lose their accents.
  const plain = word.normalize('NFKD').replace(/[\u0300-\u036f]/g, '')
  const parts = plain.length <= MAX_SPLIT_CHARS && !/^[\da-f]{7,}$/.test(plain) ? (plain.match(PART) ?? []) : []
  // The parts of a code such as `qq1zz` mean nothing by themselves.
  if (parts.length < 2 || parts.every(part => part.length < MIN_PART_CHARS)) return stemsOf(parts.join('') || plain)
  return [parts.join(''), ...parts].flatMap(stemsOf)
}

/** What a text is about, in order, in a form that does not depend on case, width or inflection. */
export function termsOf(text: string): string[] {
  return wordsOf(text).flatMap(termsOfWord)
}
