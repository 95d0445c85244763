/** Whether a prompt is about a passage, or only happens to share words with it. */
import { sum } from '../../text/lists.ts'
import { termsOf } from '../../text/terms.ts'
import { anyOf } from '../../text/text.ts'
import type { Ranked, Ranking } from '../rank.ts'

const LOOKS_BACK = anyOf(
  /\b(?:did|was|were|had)(?:n['’]t)?\b[^.!]*\?|^\W*(?:wh\w+|how)\b[^.!]*\b(?:did|was|were|had)\b/,
  /\b(?:earlier|remind me|remember(?! to)|recall|you (?:said|mentioned|suggested|proposed|found|wrote|gave))\b/,
  /之前|以前|刚才|前面|上次|当时|那次|记得|来着|[你我][说提给让]|[过了].*[?？]/,
)
const ASKS = /[?？]|^\W*(?:wh(?:at|en|ere|ich|o|y)|how)\b|什么|哪|多少/i
/** A question in form only. */
const REQUESTS = /\b(?:can|could|shall|should|will|would) (?:we|you)\b|能不能|可不可以|帮我/i

const ABOUT_US = /\b(?:I|my|we|our|your?|earlier|that|those)\b|[你我]|之前|刚才|前面|上次/i
/** Something that the assistant once wrote out, named as known to both. */
const POINTS_AT =
  /\b(?:the|that|those|your) (?:\w+ )?(outline|draft|proposal|options|list|summary|table|itinerary)\b|(大纲|提纲|草稿|清单)/i

/** What a passage must hold of a prompt. */
interface Bar {
  /** Its share of the weight of the prompt's terms. */
  readonly share: number
  readonly terms: number
  /** Its weight, where 1 is that of a term that stands in a single passage. */
  readonly rarity: number
}

/** People ask in other words than the answer's, and give orders in words that any conversation holds. */
export const BARS = {
  lookingBack: { share: 0.12, terms: 1, rarity: 0.3 },
  question: { share: 0.25, terms: 1, rarity: 0.5 },
  order: { share: 0.6, terms: 2, rarity: 1 },
}

const MIN_FOREIGN_TERMS = 2

export const asks = (text: string): boolean => ASKS.test(text)

function barFor(prompt: string): Bar {
  if (LOOKS_BACK.test(prompt)) return BARS.lookingBack
  return ASKS.test(prompt) && !REQUESTS.test(prompt) ? BARS.question : BARS.order
}

function isPointedAt(prompt: string, { terms, passage: { node, kind } }: Ranked): boolean {
  const [, english, chinese] = POINTS_AT.exec(prompt) ?? []
  const isAnswer = kind === 'text' && node.kind === 'assistant' && node.calls.length === 0
  return isAnswer && termsOf(english ?? chinese ?? '').some(term => terms.includes(term))
}

export function isAbout(
  prompt: string,
  { weights, absent, rarest }: Ranking,
  ranked: Ranked,
  bar: Bar = barFor(prompt),
): boolean {
  if (isPointedAt(prompt, ranked)) return true
  const weight = sum(ranked.terms, term => weights.get(term)!)
  // One shared word is chance, if the question also names something that was never spoken of.
  const isOurs = absent.length === 0 || (bar === BARS.lookingBack && ABOUT_US.test(prompt))
  // Where there is no packet to fall back on, the second word may stand in another passage, as a person's name does.
  const shared = ranked.passage.node.elsewhere ? weights.size - absent.length : ranked.terms.length
  const enoughTerms = ranked.terms.length >= bar.terms && (isOurs || shared >= MIN_FOREIGN_TERMS)
  return enoughTerms && weight >= bar.share * sum(weights.values(), each => each) && weight >= bar.rarity * rarest
}

/** Only a question is worth the words of other conversations. An order shares words with any like it before. */
export const seeksAnswer = (prompt: string): boolean => barFor(prompt) !== BARS.order
