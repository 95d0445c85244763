import { z } from 'zod'
import { SidecarRow } from '../../core/notes/stored.ts'
import type { Listeners } from '../check/listeners.ts'
import type { Context, SessionHeader } from '../dsh.ts'
import { waitFor } from '../loop/deadline.ts'
import { keyOf, LATEST, switchKeyOf, TOTALS } from './keys.ts'
import { SharedTable } from './shared-table.ts'
import { Sweeper } from './sweeper.ts'

/** Milliseconds that anyone waits for the disk. Going on without it costs a side request at most. */
const DISK_MS = 2000

/** Keeps what no packet holds yet across a restart, where the host has storage. It never throws or holds a turn. */
export class Sidecar {
  /** Settles when the rows of the conversations that are open have been read, or that has taken too long. */
  ready: Promise<unknown> = Promise.resolve()
  private table: SharedTable | undefined
  private active: string | undefined
  /** The keys whose rows are being read afresh. */
  private readonly reading = new Set<string>()
  /** What we last stored for each live conversation. */
  private readonly saved = new Map<string, SidecarRow>()
  private readonly ctx: Context

  constructor(ctx: Context, listeners: Listeners) {
    this.ctx = ctx
    ctx.inject(['storageDomain'], scope => {
      const table = new SharedTable(scope.storageDomain)
      scope.effect(() => {
        this.table = table
        this.ready = waitFor(table.read(), DISK_MS)
        return () => {
          for (const key of this.saved.keys()) this.release(key)
          this.table = undefined
          return table.close()
        }
      })
      scope.inject(['sessions', 'sessionPersistence'], inner =>
        new Sweeper(inner, listeners, table, id => this.forget(id)).start(),
      )
    })
    listeners.on(ctx, 'session/created', ({ header, seq }) => {
      // Another process may have worked on a resumed conversation since we last read. A new one has no row.
      if (seq > 0) this.ready = this.refresh(header)
    })
    listeners.on(ctx, 'session/disposed', ({ header }) => this.release(keyOf(header)))
  }

  get available(): boolean {
    return this.table?.rows !== undefined
  }

  get error(): string | undefined {
    return this.table?.error
  }

  /** The id of the conversation that last began a turn. */
  get latest(): string | undefined {
    return this.active ?? z.string().safeParse(this.table?.rows?.get(LATEST)).data
  }

  set latest(id: string) {
    if (id !== this.active) this.table?.write(LATEST, id, () => this.storeLog(id))
    this.active = id
  }

  get totals(): unknown {
    return this.table?.rows?.get(TOTALS)
  }

  set totals(row: unknown) {
    this.table?.write(TOTALS, row, async () => {})
  }

  switchOf(folder: string): boolean | undefined {
    return z.boolean().safeParse(this.table?.rows?.get(switchKeyOf(folder))).data
  }

  /** @returns whether it is stored. */
  async setSwitch(folder: string, isOn: boolean): Promise<boolean> {
    await this.table?.update(switchKeyOf(folder), () => isOn)
    return this.switchOf(folder) === isOn
  }

  /** Takes in what other processes have written. */
  async readAgain(): Promise<void> {
    if (this.table) await waitFor(this.table.read(), DISK_MS)
  }

  /** Reads a conversation's row afresh. It settles when that has ended, or has taken too long. */
  async refresh(header: SessionHeader): Promise<void> {
    if (!this.table) return
    const key = keyOf(header)
    this.reading.add(key)
    const read = this.table.read().then(() => this.reading.delete(key))
    await waitFor(read, DISK_MS)
  }

  /** Whether `load` can answer for this conversation yet. */
  hasRead(header: SessionHeader): boolean {
    return this.available && !this.reading.has(keyOf(header))
  }

  load(header: SessionHeader): SidecarRow | undefined {
    return SidecarRow.safeParse(this.table?.rows?.get(keyOf(header))).data
  }

  /** The row of a fork's parent. */
  loadParent({ parentSession }: SessionHeader): SidecarRow | undefined {
    const rows = parentSession === undefined ? [] : [...(this.table?.rows ?? [])]
    return SidecarRow.safeParse(rows.find(([key]) => key.startsWith(`${parentSession}@`))?.[1]).data
  }

  save(header: SessionHeader, row: SidecarRow | undefined): void {
    if (!this.table) return
    const key = keyOf(header)
    if (row) this.saved.set(key, row)
    else this.saved.delete(key)
    this.table.write(key, row, () => this.storeLog(header.id))
  }

  /** Has the host store a conversation now. A row that came before its log would be swept by another process. */
  private async storeLog(id: string): Promise<void> {
    try {
      const sessions = this.ctx.get('sessions')
      const session = sessions?.get(id)
      if (sessions && session) await waitFor(sessions.flush(session), DISK_MS, { background: true })
    } catch {
      // The host reports its own failure to store, and the row is still worth having.
    }
  }

  /**
   * The host's storage has no lock, so a process that writes at the same moment as we do can still erase a row.
   * Nobody needs it until the conversation closes, so that is when it is put back.
   */
  private release(key: string): void {
    const row = this.saved.get(key)
    this.saved.delete(key)
    if (row) void this.table?.restore(key, row)
  }

  private forget(id: string): void {
    if (this.active === id) this.active = undefined
  }
}
