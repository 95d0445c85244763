import { setImmediate as tick } from 'node:timers/promises'
import { shortHash } from '../../core/log/refs.ts'
import { sum } from '../../core/text/lists.ts'
import { TotalsRow } from '../../core/view/tally.ts'
import type { Totals } from '../../report/shapes.ts'
import { waitFor } from '../loop/deadline.ts'
import type { Plugin } from '../plugin.ts'
import { listStored } from '../storage/stored-logs.ts'
import { FIGURES_VERSION } from './projection.ts'
import { installRoute } from './routes.ts'

/** A listing reads the head of every stored log, so it is made at most this often. */
const LISTING_MS = 5 * 60_000
/** An answer waits this long for the count, and otherwise gives what there is so far. */
const PATIENCE_MS = 1000

/** An entry with this stamp is counted again at the next listing. */
const UNSTAMPED = ''

/** The saving over all conversations. A stored one is read once, in the background, and again only if it changes. */
class Counter {
  private entries = new Map<string, TotalsRow['entries'][string]>()
  private counting: Promise<void> | undefined
  private listedAt = -Infinity
  private unsaved = false
  private readonly plugin: Plugin

  constructor(plugin: Plugin) {
    this.plugin = plugin
    const { ctx, check, conversations } = plugin
    conversations.onClose.push(({ header, tally }) => {
      // The next listing would find it. This is for the answers until then.
      if (this.counting || this.listingIsFresh) this.entries.set(header.id, { stamp: UNSTAMPED, tally })
    })
    // A route must not write, so what it has counted is stored as the next turn ends.
    check.listeners.on(ctx, 'session/event', (_session, { type }) => {
      if (type !== 'turn/end' || !this.unsaved) return
      this.unsaved = false
      conversations.sidecar.totals = { version: 1, entries: Object.fromEntries(this.entries) }
    })
  }

  private get listingIsFresh(): boolean {
    return Date.now() - this.listedAt < LISTING_MS
  }

  async totals(): Promise<Totals> {
    if (!this.listingIsFresh) {
      this.counting ??= this.count().finally(() => (this.counting = undefined))
      // The failure of a count that outlasts this answer shows in the next, which tries again.
      this.counting.catch(() => {})
    }
    if (this.counting) await waitFor(this.counting, PATIENCE_MS)
    const tallies = new Map([...this.entries].map(([id, { tally }]) => [id, tally]))
    for (const { header, tally } of this.plugin.conversations.open) tallies.set(header.id, tally)
    const read = [...tallies.values()].filter(tally => tally !== null)
    const used = read.filter(tally => tally.steps > 0)
    const priced = used.filter(tally => tally.priced)
    return {
      conversations: used.length,
      savedTokens: sum(used, tally => tally.savedTokens),
      cost: sum(priced, tally => tally.cost),
      nativeCost: sum(priced, tally => tally.nativeCost),
      unpriced: used.length - priced.length,
      unread: tallies.size - read.length,
      activity: this.counting ? 'counting' : '',
    }
  }

  /** Stands for the log, and for all else that its tally depends on. */
  private stampOf(revision: unknown): string {
    const { prices, cacheTtlMinutes } = this.plugin.profile
    return revision === undefined
      ? UNSTAMPED
      : shortHash(JSON.stringify([revision, FIGURES_VERSION, prices, cacheTtlMinutes]))
  }

  /** Takes in the stored entries, and drops those of conversations that are no longer listed. */
  private keepOnly(ids: readonly string[]): void {
    const stored = TotalsRow.safeParse(this.plugin.conversations.sidecar.totals).data?.entries ?? {}
    const listed = new Set(ids)
    this.entries = new Map([...Object.entries(stored), ...this.entries].filter(([id]) => listed.has(id)))
  }

  private async count(): Promise<void> {
    const { ctx, conversations } = this.plugin
    await conversations.sidecar.ready
    const listing = await listStored(ctx)
    this.keepOnly(listing.map(({ header }) => header.id))
    for (const { header, revision } of listing) {
      const stamp = this.stampOf(revision)
      if (stamp !== UNSTAMPED && this.entries.get(header.id)?.stamp === stamp) continue
      // Reading a log holds the process, so others get a turn between two.
      await tick()
      if (conversations.disposed) return
      const conversation = await conversations.find(header.id, 'as last read')
      const tally = conversation && !conversation.broken ? conversation.tally : null
      this.entries.set(header.id, { stamp: tally ? stamp : UNSTAMPED, tally })
      this.unsaved = true
    }
    this.listedAt = Date.now()
  }
}

export function installTotals(plugin: Plugin): void {
  const counter = new Counter(plugin)
  installRoute(plugin, { name: 'totals', kind: 'exact', answer: () => counter.totals() })
}
