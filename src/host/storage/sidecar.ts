import { z } from 'zod'
import { SidecarRow } from '../../core/digest/stored.ts'
import { describeError } from '../../core/text/text.ts'
import type { Context, SessionHeader, Table } from '../dsh.ts'
import { waitFor } from '../loop/deadline.ts'
import { SHARED_DOMAIN_VERSION } from '../older-plugins.ts'

/** The host refuses a whole domain for one row that fails its schema. So rows are versioned and checked one by one. */
const DOMAIN = {
  name: 'dsh_context_steady',
  version: SHARED_DOMAIN_VERSION,
  tables: { sessions: { valueSchema: z.unknown() } },
}
const LATEST = '#latest'
const OPEN_MS = 2000

function keyOf({ id, createdAt }: SessionHeader): string {
  return `${id}@${createdAt}`
}

/** Keeps what no packet holds yet across a restart, where the host has storage. It never throws or holds a turn. */
export class Sidecar {
  /** Settles when opening has ended, or has taken too long. */
  ready: Promise<unknown> = Promise.resolve()
  error: string | undefined
  private table: Table | undefined
  private active: string | undefined

  constructor(ctx: Context) {
    ctx.inject(['storageDomain'], scope => {
      scope.effect(() => {
        const opening = scope.storageDomain.open(DOMAIN).then(
          domain => {
            this.table = domain.table('sessions')
            return domain
          },
          (error: unknown) => this.fail(error),
        )
        this.ready = waitFor(opening, OPEN_MS)
        return async () => {
          const domain = await opening
          this.table = undefined
          await domain?.close()
        }
      })
    })
  }

  get available(): boolean {
    return this.table !== undefined
  }

  /** The id of the conversation that last began a turn. */
  get latest(): string | undefined {
    return this.active ?? z.string().safeParse(this.read(LATEST)).data
  }

  set latest(id: string) {
    if (id !== this.active) this.write(this.table?.put(LATEST, id))
    this.active = id
  }

  load(header: SessionHeader): SidecarRow | undefined {
    return SidecarRow.safeParse(this.read(keyOf(header))).data
  }

  save(header: SessionHeader, row: SidecarRow | undefined): void {
    this.write(row ? this.table?.put(keyOf(header), row) : this.table?.delete(keyOf(header)))
  }

  private read(key: string): unknown {
    try {
      return this.table?.get(key)
    } catch (error) {
      return this.fail(error)
    }
  }

  private write(writing: Promise<unknown> | undefined): void {
    writing?.then(
      () => {
        this.error = undefined
      },
      (error: unknown) => this.fail(error),
    )
  }

  private fail(error: unknown): undefined {
    this.error = describeError(error)
  }
}
