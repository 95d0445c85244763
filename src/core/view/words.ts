/** What the model can see of each thing that the person said, and the rules among it. */
import type { History, Node } from '../log/history.ts'
import { PIN_SOURCE } from '../log/message.ts'
import { allSaid } from '../log/said.ts'
import type { Said } from '../log/said.ts'
import { citeText } from '../log/transcript.ts'
import type { Ledger } from '../notes/ledger.ts'
import { pinChanges } from '../notes/pins/note.ts'
import { Closings } from '../packet/closings.ts'
import { verbatim } from '../packet/words/quote.ts'
import { RuleBook } from '../packet/words/rules.ts'
import type { Rule } from '../packet/words/rules.ts'
import { boundary, defang, preview } from '../text/text.ts'

export type Visibility = 'kept' | 'clipped' | 'out'

export interface MessageView {
  readonly turn: number
  readonly speaker: Said['speaker']
  readonly preview: string
  /** Of the logged message, of which a pin would hold all. */
  readonly chars: number
  readonly visibility: Visibility
  readonly citation: string
}

export interface RuleView {
  readonly turn: number
  readonly text: string
  /** Whether a model judged it a rule. Otherwise only its wording suggests one. */
  readonly judged: boolean
  readonly withdrawnIn: number | null
  readonly inView: boolean
  readonly citation: string
}

const PREVIEW_CHARS = 240
const RULE_CHARS = 500
/** A pasted log is full of sentences that look like rules. */
const MAX_WORDED_RULES = 5
/** Even the shortest clip keeps more of a message's start than this. */
const START_CHARS = 40

const OPENING_TAG = /^<(\w+) turn=(\d+)(?: answering="(?:[^"\\]|\\.)*")?(?: \w+=\d+)*>/gm

/** Reads the packet and the notes of pins that are in the request, so its answers hold for a packet of any release. */
class Sight {
  private readonly text: string
  /** By speaker and turn, where the words of each such message start in `text`. */
  private readonly starts: ReadonlyMap<string, readonly RegExpExecArray[]>
  private readonly inPlace: ReadonlySet<number>
  private readonly pinnedFrom: ReadonlySet<Node>

  constructor(history: History) {
    const { surface, pins } = history
    const { added: unsent } = pinChanges(history)
    const passages = pins.all.filter(pin => !unsent.includes(pin)).flatMap(pin => pin.passages)
    this.pinnedFrom = new Set(passages.map(passage => passage.node))
    const holders = surface.filter(
      node => node.kind === 'packet' || node.kind === 'marker' || node.source === PIN_SOURCE,
    )
    this.text = holders.map(node => node.text).join('\n')
    this.starts = Map.groupBy(this.text.matchAll(OPENING_TAG), ([, speaker, turn]) => `${speaker} ${turn}`)
    this.inPlace = new Set(surface.filter(node => !node.rewritten).map(node => node.index))
  }

  of(said: Said): Visibility {
    const { node, speaker } = said
    if (this.inPlace.has(node.index)) return 'kept'
    const starts = (this.starts.get(`${speaker} ${node.turn}`) ?? []).map(tag => tag.index + tag[0].length)
    if (starts.length === 0) return 'out'
    const whole = `${verbatim(said, said.text)}</${speaker}>`.toWellFormed()
    if (starts.some(at => this.text.startsWith(whole, at))) return 'kept'
    const start = defang(said.text.slice(0, boundary(said.text, START_CHARS)))
    const isStart = (at: number): boolean => defang(this.text.slice(at, at + 2 * START_CHARS)).includes(start)
    return this.pinnedFrom.has(node) || starts.some(isStart) ? 'clipped' : 'out'
  }

  holds({ said, text }: Rule): boolean {
    const visibility = this.of(said)
    return visibility === 'kept' || (visibility === 'clipped' && this.text.includes(text))
  }
}

/** In the order in which they were said. */
export function messagesView(history: History): MessageView[] {
  const sight = new Sight(history)
  return allSaid(history.log).map(said => ({
    turn: said.node.turn,
    speaker: said.speaker,
    preview: preview(said.text, PREVIEW_CHARS),
    chars: said.node.text.length,
    visibility: sight.of(said),
    citation: citeText(history.log, said.node, 0),
  }))
}

export function rulesView(history: History, ledger: Ledger): RuleView[] {
  const sight = new Sight(history)
  const all = allSaid(history.log)
  const book = new RuleBook(all, ledger, new Closings(ledger.spans))
  const rules = all.flatMap(said => {
    const { judged = [], worded = [], wished = [] } = Object.groupBy(book.rulesOf(said), rule => rule.standing)
    return [...judged, ...[...worded, ...wished].slice(0, MAX_WORDED_RULES)]
  })
  // Of a rule that was said twice, the later saying counts.
  const latest = new Map(rules.map(rule => [rule.text, rule]))
  return [...latest.values()].map(rule => {
    const { node } = rule.said
    return {
      turn: node.turn,
      text: preview(rule.text, RULE_CHARS),
      judged: rule.standing === 'judged',
      withdrawnIn: book.withdrawalOf(rule)?.node.turn ?? null,
      inView: sight.holds(rule),
      citation: citeText(history.log, node, 0),
    }
  })
}
