import { sum } from '../../log/message.ts'
import { cite, turnRef } from '../../log/refs.ts'
import { allSaid } from '../../log/said.ts'
import type { Said } from '../../log/said.ts'
import { estimate, lineCost } from '../../text/estimate.ts'
import { count } from '../../text/text.ts'
import type { Material, Offer } from '../material.ts'
import { withQuestion } from './question.ts'
import { quoteSaid } from './quote.ts'
import type { Form } from './quote.ts'
import { RuleBook } from './rules.ts'
import type { Rule } from './rules.ts'
import { Selection } from './selection.ts'
import type { Claim } from './selection.ts'

/** What stays of a message that is kept for some of its sentences, and of one that is kept for itself. */
const TRACE_CHARS = 120
const USUAL_CHARS = 2400
/** The share of the layer that one message may take before all the others have had their turn. */
const MESSAGE_SHARE = 0.2
/** A message of more than this many times the layer is a pasted document, of which more would be no use. */
const DOCUMENT_FACTOR = 2
/** A larger clip of a message aims at this share of the room, since its size is only estimated. */
const CLIP_SHARE = 0.9
/** The first request is the longest of this many first messages. */
const OPENING_MESSAGES = 2
/** The latest messages, which say what the work is now. */
const TASK_MESSAGES = 3
/** A message with more rule-like sentences than this is a pasted log or document, and only its first ones count. */
const MAX_WORDED_RULES = 12
/** After this many rules in a row that do not fit, the layer is taken to be full. */
const MAX_REFUSED_RULES = 20
/** Room for the line that says how many did not fit. */
const NOTE_TOKENS = 50

/** The characters of `said` that take about `tokens`. */
function charsFor({ text }: Said, tokens: number): number {
  return Math.floor((text.length * tokens) / Math.max(1, estimate(text)))
}

/** Chooses among the user's messages where not all of them fit whole. */
class Chooser {
  readonly selection: Selection
  private readonly all: readonly Said[]
  private readonly book: RuleBook
  private readonly budget: number
  /** The messages that are shown with all that may take their rules back. */
  private readonly safe = new Set<Said>()

  constructor(all: readonly Said[], book: RuleBook, budget: number, write: (said: Said, form: Form) => string) {
    this.all = all
    this.book = book
    this.budget = budget
    this.selection = new Selection(budget - NOTE_TOKENS, write)
  }

  /** What is cut last: the first request, a goal, the rules in force and the current task. */
  essentials(): void {
    // The first message may be a greeting.
    const [first] = this.all.slice(0, OPENING_MESSAGES).sort((a, b) => b.text.length - a.text.length)
    if (!first) return
    const goal = this.all.findLast(said => said.speaker === 'goal') ?? first
    for (const said of this.all.slice(0, this.all.indexOf(first) + 1)) this.selection.grant([this.usual(said)])
    this.selection.grant([this.usual(goal)])
    // These stay whatever else goes, so what may have changed them comes before any other rule.
    const staying = new Set(this.all.filter(said => this.selection.lineOf(said)))
    for (const sequel of this.sequelClaims([...staying].flatMap(said => this.rulesOf(said)))) this.grantSafely(sequel)
    this.rules(rule => staying.has(rule.said))
    this.rules(rule => rule.standing === 'judged' && !this.book.withdrawalOf(rule))
    this.latest(TASK_MESSAGES)
    this.asMuchAsFits(first)
    this.rules(rule => rule.standing === 'worded' && !this.book.withdrawalOf(rule))
  }

  /** The rest goes by age alone, so no message stays while a later one goes. Then clipped ones are made whole. */
  others(): void {
    this.rules(rule => rule.standing === 'wished' && !this.book.withdrawalOf(rule))
    this.latest(this.all.length)
    for (const said of this.all.toReversed()) {
      const mayFit = this.selection.lineOf(said) && estimate(said.text) <= this.budget
      if (mayFit) this.grantSafely({ said, chars: Infinity })
    }
    for (const said of this.all.toReversed().filter(each => this.selection.lineOf(each))) this.asMuchAsFits(said)
  }

  private rulesOf(said: Said): Rule[] {
    const rules = this.book.rulesOf(said)
    return rules[0]?.standing === 'judged' ? rules : rules.slice(0, MAX_WORDED_RULES)
  }

  private usual(said: Said): Claim {
    const chars = Math.min(USUAL_CHARS, charsFor(said, MESSAGE_SHARE * this.budget))
    return { said, chars: Math.max(TRACE_CHARS, chars) }
  }

  private sequelClaims(rules: readonly Rule[]): Claim[] {
    const sequels = rules.flatMap(rule => this.book.sequelsOf(rule))
    // Where we cannot tell which sentence it is, the message stays in its usual form.
    return sequels.map(({ said, text }) => (text ? { said, chars: TRACE_CHARS, sentences: [text] } : this.usual(said)))
  }

  /** Grants `claim` with all that may take back a rule of its message, and likewise for those, or not at all. */
  private grantSafely(claim: Claim): boolean {
    const next = this.rulesOf(claim.said).length > 0 ? this.book.after(claim.said) : []
    const claims = [claim, ...next.map(said => ({ said, chars: TRACE_CHARS }))]
    const followed = new Set<Said>()
    for (const { said } of claims) {
      if (followed.has(said) || this.safe.has(said)) continue
      followed.add(said)
      for (const sequel of this.sequelClaims(this.rulesOf(said))) claims.push(sequel)
    }
    if (!this.selection.grant(claims)) return false
    for (const said of followed) this.safe.add(said)
    return true
  }

  /** The `wanted` rules, latest first. */
  private rules(wanted: (rule: Rule) => boolean): void {
    const stated = new Set<string>()
    let refused = 0
    for (const said of this.all.toReversed()) {
      for (const rule of this.rulesOf(said).filter(wanted)) {
        // A pasted log says the same with other numbers each time, and the latest of those is enough.
        const gist = rule.standing === 'judged' ? rule.text : rule.text.replace(/\d+/g, '')
        if (stated.has(gist) && !this.selection.lineOf(said)) continue
        stated.add(gist)
        const granted = this.grantSafely({ said, chars: TRACE_CHARS, sentences: [rule.text] })
        refused = granted ? 0 : refused + 1
        if (refused >= MAX_REFUSED_RULES) return
      }
    }
  }

  private latest(messages: number): void {
    for (const said of this.all.slice(-messages).reverse()) {
      if (!this.grantSafely(this.usual(said))) return
    }
  }

  private asMuchAsFits(said: Said): void {
    const { selection } = this
    if (estimate(said.text) > DOCUMENT_FACTOR * this.budget || selection.grant([{ said, chars: Infinity }])) return
    const tokens = selection.left + lineCost(selection.lineOf(said) ?? '')
    selection.grant([{ said, chars: charsFor(said, CLIP_SHARE * tokens) }])
  }
}

function describeOmitted(omitted: readonly Said[]): string[] {
  if (omitted.length === 0) return []
  const where = cite(turnRef(omitted[0]!.node.turn, omitted.at(-1)!.node.turn))
  return [`(${count(omitted.length, 'more message')} did not fit ${where}, and may change what is above.)`]
}

/** What the user, a goal or a coordinator said in the folded history: verbatim, in order, and whole if it fits. */
export function wordsLayer({ gone, history: { log }, ledger, closings }: Material): Offer {
  const all = allSaid(gone).map(said => withQuestion(said, log))
  const book = new RuleBook(all, ledger, closings)
  const revisedIn = (said: Said): number | undefined => {
    const withdrawals = closings.isEmpty ? [] : book.rulesOf(said).map(rule => book.withdrawalOf(rule))
    return withdrawals.find(withdrawal => withdrawal !== undefined)?.node.turn
  }
  const write = (said: Said, form: Form): string => quoteSaid(said, { ...form, revisedIn: revisedIn(said) }, log)
  const textTokens = sum(all, said => estimate(said.text))
  const whole = (budget: number): string[] | undefined => {
    const lines = textTokens <= budget && all.map(said => write(said, { chars: Infinity, sentences: [] }))
    return lines && sum(lines, lineCost) <= budget ? lines : undefined
  }
  const withEssentials = (budget: number): Chooser => {
    const chooser = new Chooser(all, book, budget, write)
    chooser.essentials()
    return chooser
  }
  return {
    essential: budget => withEssentials(budget).selection.used + NOTE_TOKENS,
    lines(budget) {
      const everything = whole(budget)
      if (everything) return everything
      const chooser = withEssentials(budget)
      chooser.others()
      const { selection } = chooser
      const omitted = all.filter(said => !selection.lineOf(said))
      return [...all.flatMap(said => selection.lineOf(said) ?? []), ...describeOmitted(omitted)]
    },
  }
}
