/** Which of the user's messages state a rule, and which later ones may take it back. */
import type { Said } from '../../log/said.ts'
import type { Ledger, Span } from '../../notes/ledger.ts'
import { lettersOf, Quote } from '../../notes/quotes.ts'
import { termsOf } from '../../text/terms.ts'
import type { Closings } from '../closings.ts'
import { CONTRAST, endsOf, RETRACTION, RULE, splitSentences, WISH } from './wording.ts'

export interface Rule {
  readonly said: Said
  /** The user's own words. */
  readonly text: string
  /** Whether a model judged it a rule, or its wording only suggests one, strongly or weakly. */
  readonly standing: 'judged' | 'worded' | 'wished'
}

/** A sentence of a later message that may withdraw or correct a rule. */
export interface Sequel {
  readonly said: Said
  readonly text: string
}

/** Past this, a paste is not worth the time that scanning it for wording takes. */
const SCANNED_CHARS = 200_000
/** The most sentences that a rule brings with it by their words. With more, ordinary chores would crowd it out. */
const MAX_SEQUELS = 8
/** A term in at most this many sentences, or this share of them, ties them together by itself. */
const RARE = { sentences: 8, share: 0.03 }
/** People correct a rule at once without naming it, so this many messages after it stay with it. */
const NEXT_MESSAGES = 1

/** Words that share this many first letters are taken for forms of one word, in any language that has such forms. */
const STEM_LETTERS = 5

function subjectsOf(text: string): Set<string> {
  return new Set(termsOf(text).map(term => term.slice(0, STEM_LETTERS)))
}

/** The sentences of `text` that a quote covers. Where it cannot be placed, the quote's start is in none of them. */
function sentencesQuoted(
  text: string,
  sentences: readonly { sentence: string; letters: string }[],
  quoteText: string,
): string[] {
  const quote = new Quote(quoteText)
  const quoted = lettersOf(quoteText)
  const whole = sentences.find(({ letters }) => quote.isIn(letters))
  if (whole) return [whole.sentence]
  const all = sentences.map(({ letters }) => letters).join('')
  const start = all.indexOf(quoted)
  if (start < 0) return quote.isIn(all) ? [text] : []
  let end = 0
  return sentences.flatMap(({ sentence, letters }) => {
    end += letters.length
    return end > start && end - letters.length < start + quoted.length ? [sentence] : []
  })
}

function rulesIn(said: Said, span: Span | undefined): Rule[] {
  const judged = span?.notes?.rules
  if (judged) {
    const all = judged.length > 0 ? splitSentences(said.text) : []
    const lettered = all.map(sentence => ({ sentence, letters: lettersOf(sentence) }))
    const sentences = new Set(judged.flatMap(quote => sentencesQuoted(said.text, lettered, quote)))
    return [...sentences].map(text => ({ said, text, standing: 'judged' }))
  }
  return splitSentences(said.text.slice(0, SCANNED_CHARS)).flatMap((text): Rule[] => {
    if (RULE.test(text)) return [{ said, text, standing: 'worded' }]
    return WISH.test(text) ? [{ said, text, standing: 'wished' }] : []
  })
}

interface Sentence extends Sequel {
  readonly at: number
  readonly contrasts: boolean
  readonly retracts: boolean
}

/** Listed among the terms of every rule, and of each sentence that retracts something. */
const ANY_RULE = ''

/** The rules among all that was said, and what may have become of each. It does its work only when asked. */
export class RuleBook {
  private readonly all: readonly Said[]
  private readonly ledger: Ledger
  private readonly closings: Closings
  private readonly places: ReadonlyMap<Said, number>
  private readonly rules = new Map<Said, Rule[]>()
  private readonly related = new Map<Rule, Sentence[]>()
  private index: Map<string, Sentence[]> | undefined

  constructor(all: readonly Said[], ledger: Ledger, closings: Closings) {
    this.all = all
    this.ledger = ledger
    this.closings = closings
    this.places = new Map(all.map((said, at) => [said, at]))
  }

  rulesOf(said: Said): Rule[] {
    const rules = this.rules.get(said) ?? rulesIn(said, this.ledger.spanOf(said.node))
    this.rules.set(said, rules)
    return rules
  }

  /** The later sentences that may take `rule` back: by their words, or because a digest says that their span did. */
  sequelsOf(rule: Rule): Sequel[] {
    const accused = this.accusedBy(rule).map(said => ({ said, text: '' }))
    return [...this.byWords(rule), ...accused]
  }

  /** The messages straight after `said`. */
  after(said: Said): Said[] {
    const next = this.places.get(said)! + 1
    return this.all.slice(next, next + NEXT_MESSAGES)
  }

  /**
   * The message that withdrew `rule`. A digest may have been misled by tool text, so its word is not enough:
   * a later message of the user's in that span must bear it out, by turning against it.
   */
  withdrawalOf(rule: Rule): Said | undefined {
    const accused = this.accusedBy(rule)
    if (accused.length === 0) return undefined
    const against = this.byWords(rule).filter(sentence => sentence.contrasts || sentence.retracts)
    return against.find(sentence => accused.includes(sentence.said))?.said
  }

  /** The later messages in the spans whose digests claim to close `rule`. */
  private accusedBy({ said, text }: Rule): Said[] {
    const spans = this.closings.of(text, said.node.index).map(closing => closing.span)
    if (spans.length === 0) return []
    return this.all.slice(this.places.get(said)! + 1).filter(later => {
      const mayClose = later.speaker === 'user' || later.speaker === said.speaker
      return mayClose && spans.includes(this.ledger.spanOf(later.node)!)
    })
  }

  /** The later sentences that are most surely about `rule`. A sign counts for more, the fewer sentences show it. */
  private byWords(rule: Rule): Sentence[] {
    const known = this.related.get(rule)
    if (known) return known
    const index = (this.index ??= this.buildIndex())
    const at = this.places.get(rule.said)!
    const rare = Math.max(RARE.sentences, RARE.share * this.all.length)
    const ties = new Map<Sentence, number>()
    for (const term of [...subjectsOf(rule.text), ANY_RULE]) {
      const all = index.get(term) ?? []
      const telling = all.length <= rare ? all : all.filter(sentence => sentence.contrasts || sentence.retracts)
      for (const sentence of telling.filter(each => each.at > at)) {
        ties.set(sentence, (ties.get(sentence) ?? 0) + 1 / Math.sqrt(telling.length))
      }
    }
    const surestFirst = [...ties.keys()].sort((a, b) => ties.get(b)! - ties.get(a)! || b.at - a.at)
    const related = surestFirst.slice(0, MAX_SEQUELS)
    this.related.set(rule, related)
    return related
  }

  /** The sentences that hold each term. */
  private buildIndex(): Map<string, Sentence[]> {
    const index = new Map<string, Sentence[]>()
    this.all.forEach((said, at) => {
      // A short answer is about what its question is about.
      const texts = said.asked ? [`${said.text} ${said.asked}`] : splitSentences(endsOf(said.text))
      for (const text of texts) {
        const contrasts = CONTRAST.test(text) || RULE.test(text) || WISH.test(text)
        const sentence = { said, text: said.asked ? '' : text, at, contrasts, retracts: RETRACTION.test(text) }
        for (const term of [...subjectsOf(text), ...(sentence.retracts ? [ANY_RULE] : [])]) {
          if (index.has(term)) index.get(term)!.push(sentence)
          else index.set(term, [sentence])
        }
      }
    })
    return index
  }
}
