/** Keys and tokens that their own characters give away. */
import { rules } from '@secretlint/secretlint-rule-preset-recommend'
import { matchesOf } from './finding.ts'
import type { Finding } from './finding.ts'
import { KnownValues } from './known.ts'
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

/** In a key a digit touches a letter, or two capitals follow a small letter. In most names and paths neither holds. */
const ODD_WORD = /(?:\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]{2}|A[KS]IA)(?<=([\w+./:=-]{2,100}))([\w+./:=-]{0,4000})/g
/** Every key has such a run, if only at the end of an address. Few other words do. */
const LONG_RUN = /[\w+-]{20}/

/** The providers' keys and tokens in `text`. The rules are slow, so they see only the words that could be one. */
export function findKeys(text: string): Finding[] {
  const words = matchesOf(ODD_WORD, text).map(([, start = '', rest = '']) => start + rest)
  const content = words.filter(word => LONG_RUN.test(word)).join('\n')
  if (content === '') return []
  const keys = new KnownValues()
  const context: Parameters<Rule['create']>[0] = {
    createTranslator: () => () => undefined,
    report: ({ range }) => keys.add(content.slice(range[0], range[1]).split('\n')[0]!),
  }
  for (const rule of SCANNERS) rule.create(context, {}).file({ content, ext: '' })
  for (const [key] of matchesOf(OTHER_KEYS, content)) {
    // A class name or a branch may start with `sk-` too.
    const isName = key.startsWith('sk-') && !looksRandom(key) && !/[A-Za-z\d]{20}/.test(key)
    if (!isName) keys.add(key)
  }
  return keys.find(text)
}

/** The body runs to the next row of dashes. It may be cut off, and its lines may be numbered or escaped. */
const PRIVATE_KEY = /-----BEGIN[A-Z ]{0,24}PRIVATE KEY[A-Z ]{0,8}-----((?:[^-]|-(?!----)){0,16000})/g
const BASE64_RUN = /(?<!\\)[A-Za-z\d+/=]{4,}/g
/** The lines of a key's body have 64 characters or more, and only the last is shorter than this. */
const FULL_LINE_CHARS = 40

/** Each line of the body of each private key in `text`. */
export function findPrivateKeys(text: string): Finding[] {
  return matchesOf(PRIVATE_KEY, text).flatMap(({ 0: whole, 1: body = '', index }) => {
    const start = index + whole.length - body.length
    const runs = [...body.matchAll(BASE64_RUN)]
    const isFull = (at: number): boolean => (runs[at]?.[0].length ?? 0) >= FULL_LINE_CHARS
    const isLast = (at: number): boolean => at === runs.length - 1 && (isFull(at - 1) || isFull(at - 2))
    return runs
      .map((run, at) => ({ from: start + run.index, to: start + run.index + run[0].length, distinctive: isFull(at) }))
      .filter((_, at) => isFull(at) || isLast(at))
  })
}
