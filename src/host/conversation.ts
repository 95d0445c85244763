import type { Config } from '../core/config/config.ts'
import type { Carried } from '../core/log/carried.ts'
import { withSettings } from '../core/log/command.ts'
import { type Route, sameRoute } from '../core/log/message.ts'
import { nativeStart } from '../core/log/native.ts'
import { takeStored } from '../core/notes/migration.ts'
import { NO_SIDE_USAGE, type SidecarRow } from '../core/notes/stored.ts'
import { cachesOf } from '../core/policy/cost/caches.ts'
import { lifetimeOf } from '../core/policy/cost/saving.ts'
import { limitsOf, withRoomForWork } from '../core/policy/limits.ts'
import { Outlook } from '../core/policy/outlook.ts'
import { NO_DIGESTER, type Situation } from '../core/policy/situation.ts'
import type { Other } from '../core/search/other.ts'
import { carry } from '../core/state/carry.ts'
import { ConversationState } from '../core/state/state.ts'
import { describeError } from '../core/text/text.ts'
import { type Tally, tallyOf, tallySince } from '../core/view/tally.ts'
import type { Llm, SessionEvent, SessionHeader } from './dsh.ts'
import { decode, type Surroundings } from './log/decode.ts'
import type { DigesterParts } from './loop/digest-requests.ts'
import { Digester } from './loop/digester.ts'
import type { Sidecar } from './storage/sidecar.ts'

/** What the log does not hold of a live conversation, and a reload of the plugin must not lose. */
export interface Handover {
  readonly row: SidecarRow
  readonly sidecarRead: boolean
  readonly digestModel: Route
  readonly asked: Situation['asked']
}

/** What we know of one conversation: all that its log says, and the little that only this process has seen. */
export class Conversation extends ConversationState {
  readonly header: SessionHeader
  /** Absent where we must not write: a stored log, or an unknown format. */
  readonly digester: Digester | undefined
  readonly outlook: Outlook
  /** By id, the other conversations that the open turn has read. */
  readonly borrowed = new Map<string, { readonly stamp: unknown; readonly other: Other }>()
  isClosed = false
  private change = Promise.withResolvers<void>()
  private nextSeq = 0
  private lastError: string | undefined
  private lastDigestError: string | undefined
  private isBroken = false
  /** What a fork's log says of the conversation that it was forked from. */
  private inherited: Tally | undefined
  private sidecarRead = false
  private readonly sidecar: Sidecar
  private readonly surroundings: Surroundings

  constructor(
    header: SessionHeader,
    config: Config,
    sidecar: Sidecar,
    llm?: Llm,
    live?: Omit<DigesterParts, 'conversation'>,
  ) {
    super(config, header.cwd, header.version)
    this.header = header
    this.sidecar = sidecar
    this.surroundings = { parent: header.parentSession, describeFile: file => llm?.fileRequestText?.(file) }
    this.outlook = new Outlook(this.history)
    this.digester = live && new Digester({ ...live, conversation: this })
  }

  /** The profile's config with this conversation's settings applied. */
  get config(): Config {
    return withSettings(this.profile, this.figures.settings)
  }

  /** The seq of the next event to read. */
  get cursor(): number {
    return this.nextSeq
  }

  /** The latest error of our own, until a fold succeeds. */
  get error(): string | undefined {
    return this.lastError
  }

  /** Why the last batch failed, until one succeeds. */
  get digestError(): string | undefined {
    return this.lastDigestError
  }

  /** Whether an event could not be read. Our picture of the surface may then be wrong, so nothing is written. */
  get broken(): boolean {
    return this.isBroken
  }

  /** Without the part that a fork has inherited, which its parent counts. */
  get tally(): Tally {
    const now = tallyOf(this.figures, this.ledger.usage)
    return tallySince(this.inherited ?? now, now)
  }

  get lifetimeMs(): number {
    return lifetimeOf(this.figures.saving, this.history.route, this.config)
  }

  /** Settles when a batch or a step's wait next begins or ends, or the turn does. */
  get nextChange(): Promise<void> {
    return this.change.promise
  }

  /** What it gives to a conversation that continues it, where that `binds`, or mentions it. */
  carried(binds: boolean): Carried {
    return carry(this, this.header.id, binds, limitsOf(this.config, this.history.window).packet)
  }

  changed(): void {
    this.change.resolve()
    this.change = Promise.withResolvers()
  }

  report(error: unknown, where: string = ''): void {
    this.lastError = where + describeError(error)
  }

  reportUnreadable(error: unknown, where: string = ''): void {
    this.isBroken = true
    this.report(error, where)
  }

  batchEnded(error: string | undefined): void {
    this.lastDigestError = error
    this.sidecar.save(this.header, this.row)
  }

  folded(): void {
    this.lastError = undefined
    this.digester?.folded()
    // The packet holds all that the row did, unless digests are failing.
    this.sidecar.save(this.header, this.digestError ? this.row : undefined)
  }

  close(): void {
    this.isClosed = true
    this.digester?.dispose()
    this.changed()
  }

  read(event: SessionEvent): void {
    this.nextSeq = event.seq + 1
    try {
      // A fork's inherited events keep their times. Hosts differ in how else they mark them.
      const isOwn = (event.time ?? Infinity) >= this.header.createdAt
      if (isOwn && !this.inherited) {
        this.inherited = tallyOf(this.figures, this.ledger.usage)
        this.history.inheritedSteps = this.history.steps
      }
      const fact = decode(event, this.surroundings)
      if (fact) this.add(fact)
      // The history that could not be digested is gone.
      if (fact?.type === 'replace' && fact.message.kind === 'summary') this.forgetDigestError()
      if (fact?.type === 'command-done' && (!this.config.enabled || this.history.hidden.inView.size > 0)) {
        this.digester?.stop()
      }
      if (fact?.type !== 'turn-end') return
      this.borrowed.clear()
      this.changed()
    } catch (error) {
      this.reportUnreadable(error, `log: event ${event.seq} could not be read: `)
    }
  }

  reconfigure(profile: Config): void {
    const sameDigester = sameRoute(profile.digest.llm, this.profile.digest.llm)
    this.profile = profile
    if (!sameDigester) this.forgetDigestError()
    if (!profile.enabled) this.digester?.stop()
    this.changed()
  }

  private forgetDigestError(): void {
    if (this.digestError !== undefined) this.batchEnded(undefined)
  }

  handOver(): Handover {
    return {
      row: this.row,
      sidecarRead: this.sidecarRead,
      digestModel: this.profile.digest.llm,
      asked: this.digester?.asked,
    }
  }

  /** The log must have been read first. */
  takeOver({ row, sidecarRead, digestModel, asked }: Handover): void {
    this.digester?.ask(asked)
    this.sidecarRead = sidecarRead
    this.takeRow(row)
    if (!sameRoute(digestModel, this.profile.digest.llm)) this.forgetDigestError()
  }

  /** Takes in the sidecar's row, once. The log must have been read first. */
  restore(): void {
    if (this.sidecarRead || !this.sidecar.hasRead(this.header)) return
    this.sidecarRead = true
    const row = this.sidecar.load(this.header)
    if (row) this.takeRow(row)
    const parent = this.sidecar.loadParent(this.header)
    if (parent) takeStored(this, { ...parent, usage: NO_SIDE_USAGE }, false)
  }

  private takeRow(row: SidecarRow): void {
    this.restored += takeStored(this, row, false)
    this.lastDigestError = row.error
  }

  /** What no packet holds yet. */
  private get row(): SidecarRow {
    const { ledger, digestError: error } = this
    return { ...ledger.unrecorded(), ...(error && { error }) }
  }

  /** @param incoming - estimated tokens that the coming step adds. */
  situation(incoming: number = 0): Situation {
    const { history, ledger, pins, figures, config, refetches } = this
    const { route, window } = this.outlook
    const limits = withRoomForWork(limitsOf(config, window), history, refetches, config)
    return {
      history,
      ledger,
      pins,
      config,
      route,
      incoming,
      limits,
      nativeStart: nativeStart(this.header.version, limits.window, history.header.replyTokens),
      refetches,
      caches: cachesOf(history, figures.saving, config, route, Date.now()),
      asked: this.digester?.asked,
      digester: this.digester?.status ?? NO_DIGESTER,
    }
  }
}
