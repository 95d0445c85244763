import type { Config } from '../config/config.ts'
import { parseCommand } from '../log/command.ts'
import type { HideCommand } from '../log/command.ts'
import { History } from '../log/history.ts'
import { isOwnReplacement } from '../log/message.ts'
import type { Fact } from '../log/message.ts'
import { Refetches } from '../log/refetches.ts'
import { Refusal } from '../log/refusal.ts'
import { Ledger } from '../notes/ledger.ts'
import { parseRecord } from '../notes/stored.ts'
import { SearchIndex } from '../search/shelves.ts'
import { figuresAfter, noFigures } from './figures.ts'
import type { Figures } from './figures.ts'
import { Rewrites } from './rewrites.ts'

/** All that a log says about one conversation. A restart or a fork rebuilds it by reading the same facts again. */
export class ConversationState {
  readonly history: History
  readonly ledger: Ledger
  readonly rewrites: Rewrites
  readonly refetches: Refetches
  private searchIndex: SearchIndex | undefined
  /** By id, the input of each command that has yet to end. */
  private readonly running = new Map<string, string>()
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
    this.rewrites = new Rewrites(this.history)
    this.refetches = new Refetches(this.history)
    this.figures = noFigures(logFormat)
    this.profile = profile
  }

  /** It is made when it is first asked for, and holds nothing until it is told to grow. */
  get index(): SearchIndex {
    return (this.searchIndex ??= new SearchIndex(this.history, this.ledger))
  }

  add(fact: Fact): void {
    const { history, figures, profile } = this
    const stored = fact.type === 'replace' ? fact.record : undefined
    const record = stored === undefined ? undefined : parseRecord(stored)
    if (fact.type === 'replace') {
      this.rewrites.replacing(fact, record, figures, profile)
      const by = fact.message.kind === 'result' ? 'stub' : 'fold'
      if (isOwnReplacement(fact.message)) this.refetches.removing(history.replacedBy(fact), by, profile)
    }
    history.add(fact)
    if (fact.type === 'append' && fact.message.kind === 'result') this.refetches.arrived(history.log.at(-1)!, profile)
    if (fact.type === 'command') this.running.set(fact.id, fact.input)
    if (fact.type === 'command-done') this.commandDone(fact.id, fact.ok)
    this.figures = figuresAfter(figures, fact, profile)
    this.rewrites.added(fact, figures.saving, this.figures.saving)
    if (stored === undefined) return
    if (record) {
      this.restored += this.ledger.restore(record, true)
      this.ledger.checkpoint = record.checkpoint
    } else {
      this.unreadableRecords++
    }
  }

  /** Pins and hiding are stored nowhere but in the host's record of the commands that succeeded. */
  private commandDone(id: string, ok: boolean): void {
    const input = this.running.get(id)
    this.running.delete(id)
    if (input === undefined || !ok) return
    const command = parseCommand(input)
    if (command.verb === 'hide' || command.verb === 'unhide') this.setHidden(command)
    else this.history.pins.apply(command)
  }

  private setHidden({ verb, citation }: HideCommand): void {
    try {
      this.ledger.hidingChanged(this.history.hidden[verb](citation))
      this.searchIndex = undefined
    } catch (error) {
      // A log that has lost the cited message must still open.
      if (!(error instanceof Refusal)) throw error
    }
  }
}
