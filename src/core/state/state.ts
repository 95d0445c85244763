import type { Config } from '../config/config.ts'
import type { Command, Mistake } from '../log/command.ts'
import { History } from '../log/history.ts'
import { type Fact, isOwnReplacement, PIN_SOURCE } from '../log/message.ts'
import { Refetches } from '../log/refetches.ts'
import { Refusal } from '../log/refusal.ts'
import { keyNamed, keyOfRule, type Notebook } from '../notes/items.ts'
import { Ledger } from '../notes/ledger.ts'
import { takeStored } from '../notes/migration.ts'
import { draftPin } from '../notes/pins/check.ts'
import { Pins } from '../notes/pins/pins.ts'
import { wordsToMark } from '../notes/pins/verdicts.ts'
import { parseRecord } from '../notes/stored.ts'
import { SearchIndex } from '../search/shelves.ts'
import { commandDone, type Figures, figuresAfter, noFigures } from './figures.ts'

/** All that a log says about one conversation. A restart or a fork rebuilds it by reading the same facts again. */
export class ConversationState implements Notebook {
  readonly history: History
  readonly ledger: Ledger
  readonly pins: Pins
  readonly refetches: Refetches
  private searchIndex: SearchIndex | undefined
  figures: Figures
  /** Model digests taken from packets and the sidecar. */
  restored = 0
  /** Packets whose record is damaged or from a later version. Their spans get deterministic digests. */
  unreadableRecords = 0
  /** The profile's config, without this conversation's own settings. */
  profile: Config

  constructor(profile: Config, cwd: string = '/', logFormat: number = 0) {
    this.history = new History(cwd)
    this.ledger = new Ledger(this.history)
    this.pins = new Pins(this.history)
    this.refetches = new Refetches(this.history)
    this.figures = noFigures(logFormat)
    this.profile = profile
  }

  /** It is made when it is first asked for, and holds nothing until it is told to grow. */
  get index(): SearchIndex {
    return (this.searchIndex ??= new SearchIndex(this.history.log))
  }

  add(fact: Fact): void {
    const { history, figures, profile } = this
    if (fact.type === 'replace') this.replace(fact)
    else history.add(fact)
    if (fact.type === 'append' && fact.message.kind === 'result') this.refetches.arrived(history.log.at(-1)!, profile)
    if (fact.type === 'append' && fact.message.carried?.binds) this.pins.takeOver(history.log.at(-1)!)
    // Pins, verdicts and hiding are stored nowhere but in the host's record of the commands that succeeded.
    const command = commandDone(figures, fact)
    if (command) this.apply(command)
    if (fact.type === 'append' && fact.message.source === PIN_SOURCE) this.pins.verdicts.untold.clear()
    if (fact.type === 'append' && (fact.message.source === PIN_SOURCE || fact.message.kind === 'assistant')) {
      this.pins.verdicts.rulesAreLost = false
    }
    this.figures = figuresAfter(figures, fact, profile)
  }

  private replace(fact: Extract<Fact, { type: 'replace' }>): void {
    const { history, ledger, profile } = this
    const { message } = fact
    const record = fact.record === undefined ? undefined : parseRecord(fact.record)
    if (isOwnReplacement(message)) {
      this.refetches.removing(history.replacedBy(fact), message.kind === 'result' ? 'stub' : 'fold', profile)
    }
    history.add(fact)
    if (message.kind === 'packet' || message.kind === 'summary') {
      this.pins.wroteInto(message)
      this.pins.verdicts.rulesAreLost = message.kind === 'summary'
    }
    if (!record) {
      this.unreadableRecords += Number(fact.record !== undefined)
      return
    }
    this.restored += takeStored(this, record, true)
    ledger.checkpoint = record.checkpoint
    if (record.manifest) {
      ledger.manifests.set(
        history.surface.find(node => node.id === message.id)!,
        record.manifest,
      )
    }
  }

  private apply(command: Command | Mistake): void {
    const { history, ledger, pins } = this
    try {
      if (command.verb === 'hide' || command.verb === 'unhide') {
        ledger.hidingChanged(history.setHidden(command.verb, command.citation))
        this.searchIndex = undefined
        // The notes that told of them may have been emptied too.
        for (const key of pins.verdicts.states.keys()) pins.verdicts.untold.add(key)
        pins.verdicts.rulesAreLost = history.surface.some(node => node.kind === 'summary')
      } else if (command.verb === 'rule') {
        const words = wordsToMark(history, command.citation)
        if (!pins.verdicts.marked.some(each => keyOfRule(each) === keyOfRule(words))) pins.verdicts.marked.push(words)
        pins.verdicts.set(keyOfRule(words), false, history.turn)
      } else if (command.verb === 'end' || command.verb === 'restore') {
        pins.verdicts.set(keyNamed(this, command.text) ?? '', command.verb === 'end', history.turn)
      } else {
        pins.apply(command, given => draftPin(this, given))
      }
    } catch (error) {
      // A log that has lost the cited message must still open.
      if (!(error instanceof Refusal)) throw error
    }
  }
}
