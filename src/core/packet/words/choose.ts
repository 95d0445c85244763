/** What the user, a goal or a coordinator said in the history that goes: verbatim, in order, and whole if it fits. */
import type { History } from '../../log/history.ts'
import { dayOf } from '../../log/node.ts'
import type { Said } from '../../log/said.ts'
import { estimate } from '../../text/estimate.ts'
import { sum } from '../../text/lists.ts'
import { costOfLine, CUT_TOKENS, cutLine, type Line, type Material, type Offer } from '../material.ts'
import { LikelyRules } from './likely-rules.ts'
import { quoteSaid } from './quote.ts'

/** What stays of a message at least, and of one that is not among the first to claim room at most. */
const CHARS = { least: 120, usual: 2400 }
/** The share of the room that one message may take before all the others have had their turn. */
const MESSAGE_SHARE = 0.2
/** A message of more than this many times the room is a pasted document, of which more would be no use. */
const DOCUMENT_FACTOR = 2
/** A larger clip of a message aims at this share of the room, since its size is only estimated. */
const CLIP_SHARE = 0.9
/** The first request is the longest of this many first messages, since the very first may be a greeting. */
const OPENING_MESSAGES = 2
/** The latest messages, which say what the work is now. */
const TASK_MESSAGES = 3
/** Up to this share of a packet, all messages at their usual length go before any note. */
const PROTECTED_SHARE = 0.4
const DAY_TOKENS = 10

/** The messages chosen so far, each in the fullest form that has been granted. */
class Selection {
  readonly shown = new Map<Said, { readonly chars: number; readonly line: Line; readonly tokens: number }>()
  left: number
  private readonly budget: number
  private readonly write: (said: Said, chars: number) => Line

  constructor(budget: number, write: (said: Said, chars: number) => Line) {
    this.left = budget
    this.budget = budget
    this.write = write
  }

  grant(said: Said, chars: number): boolean {
    const before = this.shown.get(said)
    if (before && before.chars >= chars) return true
    const line = this.write(said, chars)
    const tokens = costOfLine(line)
    if (tokens - (before?.tokens ?? 0) > this.left) return false
    this.left -= tokens - (before?.tokens ?? 0)
    this.shown.set(said, { chars, line, tokens })
    return true
  }

  /** Grants each its usual length, and stops at the first that does not fit. */
  grantUsual(messages: readonly Said[]): void {
    const usual = (said: Said): number => Math.min(CHARS.usual, charsFor(said, MESSAGE_SHARE * this.budget))
    messages.every(said => this.grant(said, Math.max(CHARS.least, usual(said))))
  }

  grantAllThatFits(said: Said): void {
    if (estimate(said.text) > DOCUMENT_FACTOR * this.budget || this.grant(said, Infinity)) return
    this.grant(said, charsFor(said, CLIP_SHARE * (this.left + (this.shown.get(said)?.tokens ?? 0))))
  }
}

/** The characters of `said` that take about `tokens`. */
function charsFor({ text }: Said, tokens: number): number {
  return Math.floor((text.length * tokens) / Math.max(1, estimate(text)))
}

function firstRequestOf(all: readonly Said[]): Said[] {
  const [first] = all.slice(0, OPENING_MESSAGES).sort((a, b) => b.text.length - a.text.length)
  return all.slice(0, all.indexOf(first!) + 1)
}

/** The first request, after any greeting before it. A conversation that continues another has one of its own too. */
export function openingOf(all: readonly Said[]): Said[] {
  return [...new Set([...firstRequestOf(all), ...firstRequestOf(all.filter(said => !said.node.carried))])]
}

/** What is cut last: the first request, a goal, the current task, and unjudged messages that sound like a rule. */
function chooseEssentials(selection: Selection, all: readonly Said[], likelyRules: LikelyRules): void {
  const first = firstRequestOf(all).at(-1)
  if (!first) return
  selection.grantUsual([...openingOf(all), all.findLast(said => said.speaker === 'goal') ?? first])
  selection.grantUsual(all.slice(-TASK_MESSAGES).reverse())
  selection.grantAllThatFits(first)
  for (const said of likelyRules.messages) if (!selection.grant(said, CHARS.least)) break
}

/** The rest goes by age alone. Then clipped ones are made whole. */
function chooseOthers(selection: Selection, all: readonly Said[]): void {
  const latestFirst = all.toReversed()
  selection.grantUsual(latestFirst)
  const clipped = latestFirst.filter(said => selection.shown.get(said)?.line.clipped)
  for (const said of clipped) if (estimate(said.text) <= 2 * selection.left) selection.grant(said, Infinity)
  for (const said of clipped) selection.grantAllThatFits(said)
}

/** The lines of `messages`, with the date before each day's first, and a remark after a turn that did not finish. */
function dated({ unfinished }: History, messages: readonly (readonly [Said, Line])[]): (Line | string)[] {
  return messages.flatMap(([{ node }, line], at) => {
    const day = dayOf(node)
    const isNewDay = day !== (at > 0 ? dayOf(messages[at - 1]![0].node) : '')
    const ending = messages[at + 1]?.[0].node.turn === node.turn ? undefined : unfinished.get(node.turn)
    return [
      ...(isNewDay ? [`(${day})`] : []),
      line,
      ...(ending ? [`(Turn ${node.turn} ${ending} before it was finished.)`] : []),
    ]
  })
}

export function wordsOffer({ history, ledger, gone }: Pick<Material, 'history' | 'ledger' | 'gone'>): Offer {
  const isGone = new Set(gone)
  const all = history.work.said.filter(said => isGone.has(said.node) && !said.rule)
  const likelyRules = new LikelyRules(all.filter(said => !ledger.isJudged(said.node)))
  const write = (said: Said, chars: number): Line =>
    quoteSaid(history, said, chars, () => likelyRules.sentencesOf(said))
  const remarks = DAY_TOKENS * (new Set(all.map(said => dayOf(said.node))).size + history.unfinished.size)
  const withEssentials = (budget: number): Selection => {
    const selection = new Selection(budget - Math.min(remarks, MESSAGE_SHARE * budget) - CUT_TOKENS, write)
    chooseEssentials(selection, all, likelyRules)
    return selection
  }
  const textTokens = sum(all, said => estimate(said.text))
  return {
    essential(budget) {
      if (all.length === 0) return 0
      const selection = withEssentials(budget)
      const least = budget - selection.left
      selection.grantUsual(all.toReversed())
      return Math.max(least, Math.min(PROTECTED_SHARE * budget, budget - selection.left))
    },
    lines(budget) {
      const whole =
        textTokens <= budget &&
        dated(
          history,
          all.map(said => [said, write(said, Infinity)]),
        )
      if (whole && sum(whole, costOfLine) <= budget) return whole
      const selection = withEssentials(budget)
      chooseOthers(selection, all)
      const { true: shown = [], false: left = [] } = Object.groupBy(all, said => `${selection.shown.has(said)}`)
      const lines = dated(
        history,
        shown.map(said => [said, selection.shown.get(said)!.line]),
      )
      const cut =
        left.length > 0
          ? [
              `${cutLine(
                left.length,
                'message',
                left.map(said => said.node),
              )} They may change what is above.`,
            ]
          : []
      return [...lines, ...cut]
    },
  }
}
