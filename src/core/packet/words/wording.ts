/** English and Chinese wording. It never decides what is true, only what else to keep. */
import { anyOf } from '../../text/text.ts'

/** A standing instruction. */
export const RULE = anyOf(
  /\b(?:always|never|from (?:now|here) on|going forward|remember (?:to|that)|whenever|every time|at all times)\b/,
  /\b(?:under no circumstances|(?:a|new|one|house|standing) rule)\b/,
  /\b(?:rules?|important|remember)\s*:/,
  /始终|永远|总是|一律|务必|禁止|绝不|从现在|以后|今后|记住|规则[:：]/,
)

/** A demand that may be about one task alone. */
export const WISH = anyOf(
  /\b(?:must|do not|don['’]t|avoid|prefer|make sure)\b/,
  /必须|不要|不能|不许|不得|只能|只用|请勿|避免/,
)

/** Taking something back, even without naming it. */
export const RETRACTION = anyOf(
  /\b(?:change of plans?|changed my mind|never ?mind|scratch that|on second thought|after all|take (?:that|it) back)\b/,
  /\b(?:no longer|any ?more|(?:forget|ignore|disregard) (?:that|what|my|the|about|all))\b/,
  /\b(?:cancell?ed|withdrawn?|revoked?|lifted)\b/,
  /\b(?:stop|quit|don['’]t) (?:do(?:ing)? )?(?:that|this)\b|\bno more\b/,
  /别.{0,10}了|取消|作废|撤销|撤回|收回|算了|不再|不用再|不必再|改主意|计划有变|当我没说/,
)

/** A turn against something, which counts only where the sentence names that thing. */
export const CONTRAST = anyOf(
  /\b(?:not?|instead|actually|stop|skip|drop|cancel|change|switch|now|rather|except|fine|allowed|can|may)\b|n['’]t\b/,
  /不|别|改|换|停|可以|其实|现在|除了/,
)

/** A long paste is scanned at its two ends, where people put their own words. */
const SCANNED_CHARS = 4000

export function splitSentences(text: string): string[] {
  return text.split(/\n|(?<=[.!?] |[。！？])/).filter(sentence => sentence.trim() !== '')
}

export function endsOf(text: string): string {
  return text.length <= 2 * SCANNED_CHARS ? text : `${text.slice(0, SCANNED_CHARS)}\n${text.slice(-SCANNED_CHARS)}`
}
