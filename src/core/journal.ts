import type { Config } from './config.ts'
import { History } from './history.ts'
import { Ledger } from './ledger.ts'
import type { Fact } from './message.ts'
import { parseRecord } from './record.ts'
import { EMPTY_TALLY, tallyFact } from './tally/tally.ts'
import type { Tally } from './tally/tally.ts'

/** All that a log says about one conversation. A restart or a fork rebuilds it by reading the same facts again. */
export class Journal {
  readonly history: History
  readonly ledger: Ledger
  tally: Tally = EMPTY_TALLY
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
    this.tally = tallyFact(this.tally, fact, this.config)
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
