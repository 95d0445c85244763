/** Keys and tokens that their own characters give away. */
import { rules } from '@secretlint/secretlint-rule-preset-recommend'
import type { Finding } from './finding.ts'
import { looksRandom } from './values.ts'

/** What we use of a secretlint rule. Its own runner is asynchronous, but the rules are not. */
interface Rule {
  readonly meta: { readonly id: string; readonly type: string }
  create(
    context: { createTranslator(): () => void; report(problem: { readonly range: readonly number[] }): void },
    options: object,
  ): { file(source: { readonly content: string; readonly ext: string }): unknown }
}

/** `gcp` reads files. The others need more than one word, or report more than the credential, so we have our own. */
const UNFIT_RULE = /-(?:gcp|aws|privatekey|basicauth|database-connection-string)$/
const SCANNERS = (rules as readonly Rule[]).filter(({ meta }) => meta.type === 'scanner' && !UNFIT_RULE.test(meta.id))

/** What secretlint lacks: the `sk-` keys of DeepSeek and most other model providers, AWS ids, Google's keys, JWTs. */
const OTHER_SHAPES = [
  /(?:sk-|xai-|pypi-|whsec_|AIza|GOCSPX-|ya29\.)[\w-]{20,}/,
  /A[KS]IA[A-Z\d]{16}\b/,
  /eyJ[\w-]{8,}\.eyJ[\w.-]{16,}/,
]
const OTHER_KEYS = new RegExp(`(?<![\\w-])(?:${OTHER_SHAPES.map(shape => shape.source).join('|')})`, 'g')

/** Every key has a run of this many characters. Few other words do, so the rules see little of a text. */
const MIN_RUN_CHARS = 20
/** How far a key may start before its run, as a webhook's address does, and how long it may be, in characters. */
const LEAD_CHARS = 80
const MAX_KEY_CHARS = 4000

const IN_RUN = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w+-]/.test(String.fromCharCode(code))))
const IN_KEY = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w+./:=-]/.test(String.fromCharCode(code))))
/** In a key a digit touches a letter, or two capitals follow a small letter. In most names and paths neither holds. */
const UNLIKE_A_NAME = /\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]{2}|A[KS]IA/

interface Word {
  readonly from: number
  readonly text: string
}

function holds(table: Uint8Array, text: string, at: number): boolean {
  const code = text.charCodeAt(at)
  return code < table.length && table[code] === 1
}

/** The words that are long enough to hold a key. It looks back from a run's length ahead, and so skips most text. */
function longWords(text: string): Word[] {
  const words: Word[] = []
  for (let start = 0; start + MIN_RUN_CHARS <= text.length;) {
    let at = start + MIN_RUN_CHARS - 1
    while (at >= start && holds(IN_RUN, text, at)) at--
    if (at >= start) {
      start = at + 1
      continue
    }
    let [from, to] = [start, start + MIN_RUN_CHARS]
    while (from > Math.max(0, start - LEAD_CHARS) && holds(IN_KEY, text, from - 1)) from--
    while (to < Math.min(text.length, start + MAX_KEY_CHARS) && holds(IN_KEY, text, to)) to++
    words.push({ from, text: text.slice(from, to) })
    start = to
  }
  return words
}

function rangesIn(content: string): (readonly number[])[] {
  const ranges: (readonly number[])[] = []
  const context: Parameters<Rule['create']>[0] = {
    createTranslator: () => () => undefined,
    report: ({ range }) => void ranges.push(range),
  }
  for (const rule of SCANNERS) rule.create(context, {}).file({ content, ext: '' })
  for (const { 0: key, index } of content.matchAll(OTHER_KEYS)) {
    // A class name or a branch may start with `sk-` too.
    const isName = key.startsWith('sk-') && !looksRandom(key) && !/[A-Za-z\d]{20}/.test(key)
    if (!isName) ranges.push([index, index + key.length])
  }
  return ranges
}

/** The providers' keys and tokens in `text`. */
export function findKeys(text: string): Finding[] {
  const words = longWords(text).filter(word => UNLIKE_A_NAME.test(word.text))
  if (words.length === 0) return []

  // The rules run once, on all words, each on a line of its own.
  const wordAt = new Map<number, Word>()
  let content = ''
  for (const word of words) {
    wordAt.set(content.length, word)
    content += `${word.text}\n`
  }
  return rangesIn(content).map(([from = 0, to = 0]) => {
    const lineStart = content.lastIndexOf('\n', from) + 1
    const shift = wordAt.get(lineStart)!.from - lineStart
    return { from: from + shift, to: Math.min(to, content.indexOf('\n', from)) + shift, distinctive: true }
  })
}

/** The body runs to the next row of dashes. It may be cut off, and its lines may be numbered or escaped. */
const PRIVATE_KEY = /-----BEGIN[A-Z ]{0,24}PRIVATE KEY[A-Z ]{0,8}-----((?:[^-]|-(?!----)){0,16000})/g
const BASE64_RUN = /(?<!\\)[A-Za-z\d+/=]{4,}/g
/** The lines of a key's body have 64 characters or more, and only the last is shorter than this. */
const FULL_LINE_CHARS = 40

/** Each line of the body of each private key in `text`. */
export function findPrivateKeys(text: string): Finding[] {
  if (!text.includes('PRIVATE KEY')) return []
  return [...text.matchAll(PRIVATE_KEY)].flatMap(({ 0: whole, 1: body = '', index }) => {
    const start = index + whole.length - body.length
    const runs = [...body.matchAll(BASE64_RUN)]
    const isFull = (at: number): boolean => (runs[at]?.[0].length ?? 0) >= FULL_LINE_CHARS
    const isLast = (at: number): boolean => at === runs.length - 1 && (isFull(at - 1) || isFull(at - 2))
    return runs
      .map((run, at) => ({ from: start + run.index, to: start + run.index + run[0].length, distinctive: isFull(at) }))
      .filter((_, at) => isFull(at) || isLast(at))
  })
}
