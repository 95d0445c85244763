import { z } from 'zod'
import { describeError } from '../../core/text/text.ts'
import type { Services, Table } from '../dsh.ts'
import { SHARED_DOMAIN_VERSION } from '../older-plugins.ts'

/** The host refuses a whole domain for one row that fails its schema. So rows are versioned and checked one by one. */
const DOMAIN = {
  name: 'dsh_context_steady',
  version: SHARED_DOMAIN_VERSION,
  tables: { sessions: { valueSchema: z.unknown() } },
}

interface Write {
  readonly row: unknown
  first(): Promise<unknown>
}

/**
 * Our table, which other DSH processes write too. The host reads the file when a domain opens, and rewrites all of it
 * from memory at each write. So the domain is opened anew for every write, one at a time. Nothing here rejects.
 */
export class SharedTable {
  /** The rows as last seen, if the file has ever been read. */
  rows: ReadonlyMap<string, unknown> | undefined
  error: string | undefined
  private queue: Promise<void> = Promise.resolve()
  private nextRead: Promise<void> | undefined
  private readonly waiting = new Map<string, Write>()
  private closed = false
  private readonly storage: Services['storageDomain']

  constructor(storage: Services['storageDomain']) {
    this.storage = storage
  }

  /** Brings `rows` up to date. Calls made before the reading starts share it. */
  read(): Promise<void> {
    this.nextRead ??= this.enqueue(async () => {
      this.nextRead = undefined
      const isFirst = !this.rows
      await this.withTable(async () => {})
      // A file that can be read may still refuse writes, so only a write clears a later error.
      if (isFirst) this.error = undefined
    })
    return this.nextRead
  }

  /**
   * Stores `row`, or deletes the key if it is undefined. Of the writes that wait for one key, only the last is made.
   * @param first - what must have ended before the row is written.
   */
  write(key: string, row: unknown, first: () => Promise<unknown>): void {
    if (this.closed) return
    const isQueued = this.waiting.has(key)
    this.waiting.set(key, { row, first })
    if (isQueued) return
    void this.enqueue(async () => {
      const latest = this.waiting.get(key)!
      this.waiting.delete(key)
      await latest.first()
      await this.change(key, () => latest.row)
    })
  }

  /** Stores `row` if the key has none. */
  restore(key: string, row: unknown): Promise<void> {
    return this.update(key, stored => stored ?? row)
  }

  /** Deletes the key if `isDue` holds for its row when its turn comes. */
  remove(key: string, isDue: (row: unknown) => boolean): Promise<void> {
    return this.update(key, stored => (isDue(stored) ? undefined : stored))
  }

  /** Replaces the key's row by what `changed` makes of it when its turn comes. */
  update(key: string, changed: (row: unknown) => unknown): Promise<void> {
    return this.enqueue(() => this.change(key, changed))
  }

  /** Takes no more work, and settles when all that it has taken is done. */
  close(): Promise<void> {
    this.closed = true
    return this.queue
  }

  private enqueue(job: () => Promise<void>): Promise<void> {
    if (this.closed) return this.queue
    this.queue = this.queue.then(job).catch((error: unknown) => {
      this.error = describeError(error)
    })
    return this.queue
  }

  private change(key: string, changed: (stored: unknown) => unknown): Promise<void> {
    return this.withTable(async table => {
      const stored = table.get(key)
      const row = changed(stored)
      if (row === stored) return
      await (row === undefined ? table.delete(key) : table.put(key, row))
      this.error = undefined
    })
  }

  private async withTable(use: (table: Table) => Promise<void>): Promise<void> {
    const domain = await this.storage.open(DOMAIN)
    try {
      const table = domain.table('sessions')
      await use(table)
      this.rows = new Map(table.entries())
    } finally {
      await domain.close()
    }
  }
}
