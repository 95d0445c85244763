import { TotalsRow } from '../../core/view/tally.ts'
import type { Listeners } from '../check/listeners.ts'
import type { Context } from '../dsh.ts'
import { type Owner, ownerOf, TOTALS } from './keys.ts'
import type { SharedTable } from './shared-table.ts'
import { listStored } from './stored-logs.ts'

/** Milliseconds from a conversation's close to a sweep. A plugin that deletes one closes it first. */
const AFTER_CLOSE_MS = 2000
/** Milliseconds between the sweeps that turns start. A listing reads the head of every stored log. */
const INTERVAL_MS = 10 * 60_000

type Scope = Context<'sessions' | 'sessionPersistence'>

function withoutTallies(row: unknown, ids: ReadonlySet<string>): unknown {
  const totals = TotalsRow.safeParse(row).data
  if (!totals) return row
  return { ...totals, entries: Object.fromEntries(Object.entries(totals.entries).filter(([id]) => !ids.has(id))) }
}

/** Removes the rows of deleted conversations, in the background. DSH does not say when one is deleted, so it looks. */
export class Sweeper {
  private timer: ReturnType<typeof setTimeout> | undefined
  private sweptAt = 0
  private stopped = false
  private readonly scope: Scope
  private readonly table: SharedTable
  private readonly onGone: (id: string) => void

  constructor(scope: Scope, listeners: Listeners, table: SharedTable, onGone: (id: string) => void) {
    this.scope = scope
    this.table = table
    this.onGone = onGone
    listeners.on(scope, 'session/event', (_session, { type }) => {
      if (type === 'turn/start' && Date.now() - this.sweptAt >= INTERVAL_MS) this.start()
    })
    listeners.on(scope, 'session/disposed', ({ header }) => {
      if (header.origin === 'subagent') return
      clearTimeout(this.timer)
      this.timer = setTimeout(() => this.start(), AFTER_CLOSE_MS).unref()
    })
    scope.effect(() => () => {
      this.stopped = true
      clearTimeout(this.timer)
    })
  }

  start(): void {
    this.sweptAt = Date.now()
    // A failed listing says nothing about what is gone. The rows wait for the next sweep.
    this.sweep().catch(() => {})
  }

  private isLive({ id }: Owner): boolean {
    return this.scope.sessions.get(id) !== undefined
  }

  private async sweep(): Promise<void> {
    // A row is written only once its conversation is stored. So rows that are read before the listing starts are
    // never those of a conversation that another process has yet to store.
    await this.table.read()
    const suspects = [...(this.table.rows ?? [])].flatMap(([key, row]) => {
      const owner = ownerOf(key, row)
      return owner && !this.isLive(owner) ? [{ key, owner }] : []
    })
    const tallied = Object.keys(TotalsRow.safeParse(this.table.rows?.get(TOTALS)).data?.entries ?? {})
    if (suspects.length + tallied.length === 0) return

    const listing = await listStored(this.scope)
    const createdAt = new Map(listing.map(({ header }) => [header.id, header.createdAt]))
    const deleted = new Set(tallied.filter(id => !createdAt.has(id)))
    if (deleted.size > 0) await this.table.update(TOTALS, row => withoutTallies(row, deleted))
    for (const { key, owner } of suspects) {
      if (this.stopped) return
      const isSameOne = owner.createdAt === undefined || owner.createdAt === createdAt.get(owner.id)
      const isStored = createdAt.has(owner.id) && isSameOne
      if (isStored || this.isLive(owner)) continue
      if (!createdAt.has(owner.id)) this.onGone(owner.id)
      // By now `#latest` may name another conversation.
      await this.table.remove(key, row => ownerOf(key, row)?.id === owner.id)
    }
  }
}
