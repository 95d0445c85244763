import { anyOf } from '../text/text.ts'

/** English and Chinese wording that marks a standing instruction. */
export const RULE = anyOf(
  /\b(?:always|never|from now on|going forward|remember (?:to|that)|whenever|every time|at all times)\b/,
  /\b(?:under no circumstances|(?:a|new|one|house|standing) rule)\b/,
  /\b(?:rules?|important|remember)\s*:/,
  /始终|永远|总是|一律|务必|禁止|绝不|从现在|以后|今后|记住|规则[:：]/,
)

/** Weaker wording, which may be about one task alone. */
export const WISH = anyOf(
  /\b(?:must|do not|don['’]t|avoid|only|prefer|make sure|stop|keep|use|should|instead)\b/,
  /必须|不要|不能|不许|不得|只能|只用|请勿|避免/,
)

/** Past this, a paste is not worth the time that scanning it takes. */
const SCANNED_CHARS = 200_000

/** The sentences of `text` that match the first of `patterns`, then those that match the next. */
export function sentencesLike(text: string, patterns: readonly RegExp[]): string[] {
  const sentences = text.slice(0, SCANNED_CHARS).split(/\n|(?<=[.!?] |[。！？])/)
  return [...new Set(patterns.flatMap(pattern => sentences.filter(sentence => pattern.test(sentence))))]
}
