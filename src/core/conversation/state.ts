import type { Config } from '../config.ts'
import { Rewrites } from '../cost/rewrites.ts'
import { Ledger } from '../digest/ledger.ts'
import { parseRecord } from '../digest/stored.ts'
import { SearchIndex } from '../recall/search/shelves.ts'
import { figuresAfter, noFigures } from './figures.ts'
import type { Figures } from './figures.ts'
import { History } from './history.ts'
import type { Fact } from './message.ts'

/** All that a log says about one conversation. A restart or a fork rebuilds it by reading the same facts again. */
export class ConversationState {
  readonly history: History
  readonly ledger: Ledger
  readonly rewrites: Rewrites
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
    this.rewrites = new Rewrites(this.history)
    this.figures = noFigures(logFormat)
    this.profile = profile
  }

  /** It is made when it is first asked for, and holds nothing until it is told to grow. */
  get index(): SearchIndex {
    return (this.searchIndex ??= new SearchIndex(this.history, this.ledger))
  }

  add(fact: Fact): void {
    const { figures, profile } = this
    const stored = fact.type === 'replace' ? fact.record : undefined
    const record = stored === undefined ? undefined : parseRecord(stored)
    if (fact.type === 'replace') this.rewrites.replacing(fact, record, figures, profile)
    this.history.add(fact)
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
}
