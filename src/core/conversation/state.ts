import type { Config } from '../config.ts'
import { Ledger } from '../digest/ledger.ts'
import { parseRecord } from '../digest/stored.ts'
import { NO_FIGURES, figuresAfter } from './figures.ts'
import type { Figures } from './figures.ts'
import { History } from './history.ts'
import type { Fact } from './message.ts'

/** All that a log says about one conversation. A restart or a fork rebuilds it by reading the same facts again. */
export class ConversationState {
  readonly history: History
  readonly ledger: Ledger
  figures: Figures = NO_FIGURES
  /** Model digests taken from packets and the sidecar. */
  restored = 0
  /** Packets whose record is damaged or from a later version. Their spans get deterministic digests. */
  unreadableRecords = 0
  private readonly config: Config

  constructor(config: Config, cwd: string = '/') {
    this.history = new History(cwd)
    this.ledger = new Ledger(this.history)
    this.config = config
  }

  add(fact: Fact): void {
    this.history.add(fact)
    this.figures = figuresAfter(this.figures, fact, this.config)
    if (fact.type !== 'replace' || fact.record === undefined) return
    const record = parseRecord(fact.record)
    if (record) {
      this.restored += this.ledger.restore(record, true)
      this.ledger.checkpoint = record.checkpoint
    } else {
      this.unreadableRecords++
    }
  }
}
