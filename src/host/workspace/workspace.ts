import { setImmediate as tick } from 'node:timers/promises'
import { resolvePath } from '../../core/log/actions.ts'
import type { Elsewhere } from '../../core/log/carried.ts'
import { type Other, otherOf } from '../../core/search/other.ts'
import type { Conversation } from '../conversation.ts'
import type { Conversations } from '../conversations.ts'
import type { Context } from '../dsh.ts'
import { type Listed, listStored } from '../storage/stored-logs.ts'

/** Only the newest conversations are read, which bounds the memory and the time of a search. */
export const MAX_CONVERSATIONS = 1000
/** The stored logs are listed at most this often. What this process does in the meantime is known without that. */
const LISTING_MS = 30_000
const SLICE_CHARS = 100_000

interface Entry {
  /** The revision of the stored log that it was made from, or the stamp of the open conversation. */
  readonly stamp: unknown
  readonly other: Other | undefined
}

/** What was said and found in the conversations of one folder. They are read in the background, one at a time. */
export class Workspace {
  private listed: readonly Listed[] = []
  private listedAt = -Infinity
  private listing: Promise<void> | undefined
  /** The readings that have been asked for, one after the other. */
  private reading = Promise.resolve()
  private readonly entries = new Map<string, Entry>()
  /** Whether all of it has been read once. */
  isRead = false
  isClosed = false
  private readonly folder: string
  private readonly ctx: Context
  private readonly conversations: Conversations

  constructor(folder: string, ctx: Context, conversations: Conversations) {
    this.folder = folder
    this.ctx = ctx
    this.conversations = conversations
  }

  /** The person's own conversations, open or stored. Subagents' are not among them. */
  private get headers(): Listed['header'][] {
    const headers = [...this.listed, ...this.conversations.open].map(({ header }) => header)
    return headers.filter(header => header.origin === undefined && folderOf(header) === this.folder)
  }

  /** Newest first. */
  get ids(): string[] {
    return [...new Set(this.headers.sort((a, b) => b.createdAt - a.createdAt).map(header => header.id))]
  }

  /** DSH keeps a blank conversation ready. One that is known to be blank is not counted. */
  countOthers(exceptId: string): number {
    const messagesOf = (id: string): readonly unknown[] | undefined =>
      this.ctx.get('sessions')?.get(id)?.surface.nodes ?? this.entries.get(id)?.other?.log
    return this.ids.filter(id => id !== exceptId && messagesOf(id)?.length !== 0).length
  }

  /** Those that have been read and hold anything, the last active first. */
  others(exceptId: string): Other[] {
    const read = [...this.entries.values()].flatMap(({ other }) =>
      other?.log[0] && other.id !== exceptId ? [other] : [],
    )
    return read.sort((a, b) => b.time - a.time)
  }

  list(how: 'afresh' | 'if outdated' = 'if outdated'): Promise<void> {
    if (how !== 'afresh' && Date.now() - this.listedAt < LISTING_MS) return Promise.resolve()
    const known = new Set(this.listed)
    this.listing ??= Promise.all([listStored(this.ctx), this.conversations.sidecar.readAgain()])
      .then(([all]) => {
        const closedMeanwhile = this.listed.filter(each => !known.has(each))
        this.listed = [...all.filter(({ header }) => folderOf(header) === this.folder), ...closedMeanwhile]
        this.listedAt = Date.now()
      })
      .finally(() => (this.listing = undefined))
    return this.listing
  }

  /** A conversation that has just closed is in no listing yet, or in an outdated one. */
  closed({ header }: Conversation): void {
    this.listed = [...this.listed.filter(each => each.header.id !== header.id), { header, revision: Symbol('closed') }]
  }

  /** Reads what is new or has changed, but for the conversation that asks. Only the first call waits for a listing. */
  async catchUp(askerId: string): Promise<void> {
    const readChanged = (): Promise<void> =>
      (this.reading = this.reading.catch(() => {}).then(() => this.readChanged(askerId)))
    const listing = this.listedAt < Date.now() - LISTING_MS && this.list().then(readChanged)
    // A listing that fails is made again by the next call.
    if (listing && this.isRead) listing.catch(() => {})
    await Promise.all([readChanged(), !this.isRead && listing])
    this.isRead = true
  }

  /**
   * What `find` makes of the others. A conversation may have been deleted, or its text hidden, since it was read. So
   * those that the result `quotes` are checked, with their kin, and if one has changed the result is made again.
   */
  async current<Found>(
    exceptId: string,
    find: (others: Other[]) => Found,
    quotes: (found: Found) => readonly Elsewhere[],
  ): Promise<Found> {
    const checked = new Set([exceptId])
    for (;;) {
      const found = find(this.others(exceptId))
      const quoted = quotes(found).map(({ id }) => id)
      const unchecked = this.withKin(quoted).filter(id => !checked.has(id) && checked.add(id))
      if (!(await this.recheck(unchecked))) return found
    }
  }

  /** A fork and its parent hold the same messages, and either may have hidden one, whether we have read it or not. */
  private withKin(ids: readonly string[]): string[] {
    if (ids.length === 0) return []
    const parents = new Map(this.headers.map(header => [header.id, header.parentSession]))
    const rootOf = (id: string): string => (parents.get(id) ? rootOf(parents.get(id)!) : id)
    const roots = new Set(ids.map(rootOf))
    return [...parents.keys(), ...this.entries.keys()].filter(id => roots.has(rootOf(id)))
  }

  /** Reads again those of `ids` that have changed or gone since they were read, and says whether there were any. */
  private async recheck(ids: readonly string[]): Promise<boolean> {
    const checks = ids.map(async id => {
      const stamp = await this.conversations.stampOf(id)
      if (stamp !== undefined && stamp === this.entries.get(id)?.stamp) return false
      await this.read(id, stamp)
      return true
    })
    return (await Promise.all(checks)).includes(true)
  }

  private async readChanged(askerId: string): Promise<void> {
    // The last one in use comes first. It may have begun long ago, and `continue` most often means it.
    const { latest } = this.conversations.sidecar
    const wanted = new Set(
      this.ids.sort((a, b) => Number(b === latest) - Number(a === latest)).slice(0, MAX_CONVERSATIONS),
    )
    const revisions = new Map(this.listed.map(({ header, revision }) => [header.id, revision]))
    for (const id of this.entries.keys()) if (!wanted.has(id)) this.entries.delete(id)
    wanted.delete(askerId)
    for (const id of wanted) {
      if (this.isClosed || this.conversations.disposed) return
      const isOpen = this.ctx.get('sessions')?.get(id) !== undefined
      if (isOpen || !this.entries.has(id) || this.entries.get(id)!.stamp !== revisions.get(id)) await this.recheck([id])
    }
  }

  private async read(id: string, stamp: unknown): Promise<void> {
    const conversation = await this.conversations.find(id, 'as last read')
    // Reading a log holds the process, so others get their turns in between.
    do await tick()
    while (conversation?.history.credentials.readOn(SLICE_CHARS) === false)
    const other = conversation && !conversation.broken ? otherOf(conversation, id, 'talk') : undefined
    other?.index.log.grow(Infinity)
    this.entries.set(id, { stamp, other })
  }
}

export function folderOf({ cwd }: { readonly cwd?: string | undefined }): string | undefined {
  return cwd === undefined ? undefined : resolvePath(cwd, '.')
}
