/**
 * Where no model has judged a message, its wording decides how early it claims room. It is never shown as a judgement.
 */
import type { Said } from '../../log/said.ts'
import { splitSentences } from '../../text/stretches.ts'
import { anyOf } from '../../text/text.ts'

const SOUNDS_LASTING = anyOf(
  /\b(?:always|never|from (?:now|here) on|going forward|remember|whenever|every time)\b/,
  /\b(?:no longer|any ?more|do not|don['’]t)\b/,
  /始终|永远|总是|一律|务必|禁止|从现在|以后|今后|记住|不要|不再/,
)

/** Past this, a paste is not worth the time that scanning it takes. */
const SCANNED_CHARS = 200_000
/** A message with more such sentences is a pasted log or document, and only its first ones count. */
const MAX_SENTENCES = 12

export class LikelyRules {
  private readonly unjudged: readonly Said[]
  private found: Map<Said, string[]> | undefined

  constructor(unjudged: readonly Said[]) {
    this.unjudged = unjudged
  }

  private get sentences(): Map<Said, string[]> {
    const sentencesIn = ({ text }: Said): string[] => {
      const scanned = text.slice(0, SCANNED_CHARS)
      return SOUNDS_LASTING.test(scanned) ? splitSentences(scanned).filter(each => SOUNDS_LASTING.test(each)) : []
    }
    return (this.found ??= new Map(this.unjudged.map(said => [said, sentencesIn(said).slice(0, MAX_SENTENCES)])))
  }

  /** Latest first. Pasted logs say the same with other numbers each time, and the latest of those is enough. */
  get messages(): Said[] {
    const worded = [...this.sentences].filter(([, sentences]) => sentences.length > 0)
    const byGist = new Map(worded.map(([said, sentences]) => [sentences.join().replace(/\d+/g, ''), said]))
    return [...byGist.values()].sort((a, b) => b.node.index - a.node.index)
  }

  sentencesOf(said: Said): string[] {
    return this.sentences.get(said) ?? []
  }
}
