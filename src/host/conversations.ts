import type { Config } from '../core/config/config.ts'
import type { Notebook } from '../core/notes/items.ts'
import type { Habits } from '../core/policy/digests/habits.ts'
import type { SelfCheck } from './check/self-check.ts'
import { Conversation, type Handover } from './conversation.ts'
import type { Context, Session } from './dsh.ts'
import { dialectOf, eventsFrom, readStored } from './log/dialect.ts'
import { Slots } from './loop/slots.ts'
import { Sidecar } from './storage/sidecar.ts'
import { revisionOf } from './storage/stored-logs.ts'

/** How long a stored conversation that a person is looking at is kept. Another process may change it meanwhile. */
const SHOWN_MS = 30_000

/** DSH loads us again whenever a setting is saved. Its sessions live on, and so does this module. */
const handovers = new WeakMap<Session, Handover>()

/** The state of each live session. It is made on first need, kept up event by event, and freed with its session. */
export class Conversations {
  readonly sidecar: Sidecar
  readonly slots = new Slots()
  /** Told of each conversation as its session closes. */
  readonly onClose: ((conversation: Conversation) => unknown)[] = []
  disposed = false
  private readonly live = new Map<Session, Conversation>()
  private readonly ended = new WeakSet<Session>()
  private readonly habits = new Map<string, Habits>()
  private lastShown: { readonly id: string; readonly found: Promise<Conversation | undefined> } | undefined
  private forgetting: NodeJS.Timeout | undefined
  private readonly ctx: Context
  private config: Config
  private readonly check: SelfCheck

  constructor(ctx: Context, config: Config, check: SelfCheck) {
    this.check = check
    this.ctx = ctx
    this.config = config
    this.sidecar = new Sidecar(ctx, check.listeners)
    check.listeners.on(ctx, 'session/event', (session, event) => {
      const conversation = this.live.get(session)
      if (conversation?.cursor === event.seq) conversation.read(event)
      // A fault that has passed must not stop every conversation until a restart.
      if (event.type === 'turn/start' && check.blocker) check.run(session)
      if (event.type === 'turn/start' && session.header.origin === undefined) this.sidecar.latest = session.id
    })
    check.listeners.on(ctx, 'session/disposed', session => {
      const conversation = this.live.get(session)
      conversation?.close()
      this.lastShown = undefined
      this.live.delete(session)
      if (conversation) for (const told of this.onClose) told(conversation)
      this.ended.add(session)
    })
    ctx.effect(() => () => {
      this.disposed = true
      for (const [session, conversation] of this.live) {
        handovers.set(session, conversation.handOver())
        conversation.close()
      }
      this.live.clear()
    })
  }

  get open(): Iterable<Conversation> {
    return this.live.values()
  }

  reconfigure(config: Config): void {
    this.config = config
    this.lastShown = undefined
    for (const conversation of this.open) conversation.reconfigure(config)
  }

  /** Whether we may still act on `session`. Ask again after every await. */
  holds(session: Session): boolean {
    return !this.disposed && !this.ended.has(session)
  }

  /** The conversation of `session`, read to the end of its log. It never throws. */
  of(session: Session): Conversation {
    const known = this.live.get(session)
    const conversation = known ?? this.create(session)
    try {
      if (conversation.cursor !== session.seq) {
        for (const event of eventsFrom(session, conversation.cursor)) conversation.read(event)
      }
      const handover = this.disposed ? undefined : handovers.get(session)
      if (handover && handovers.delete(session)) conversation.takeOver(handover)
      conversation.restore()
      if (!known) conversation.digester?.shareWithKin()
    } catch (error) {
      conversation.reportUnreadable(error)
    }
    return conversation
  }

  /**
   * The conversation with this id, live or stored. A stored one is read for the caller alone.
   * @param sidecar - who reads many conversations must not read the sidecar's file again for each.
   */
  async find(id: string, sidecar: 'afresh' | 'as last read' = 'afresh'): Promise<Conversation | undefined> {
    await this.sidecar.ready
    const session = this.ctx.get('sessions')?.get(id)
    if (session) return this.of(session)
    const persistence = this.ctx.get('sessionPersistence')
    const stored = persistence && (await readStored(persistence, id).catch(() => undefined))
    if (!stored) return undefined
    if (sidecar === 'afresh') await this.sidecar.refresh(stored.meta)
    const conversation = new Conversation(stored.meta, this.config, this.sidecar, this.ctx.llm)
    for (const event of stored.events) conversation.read(event)
    conversation.restore()
    return conversation
  }

  /**
   * Like `find`, for the UI. That asks at every click, and DSH does not resume all that it shows, such as subagents.
   */
  findToShow(id: string): Promise<Conversation | undefined> {
    if (this.ctx.get('sessions')?.get(id)) return this.find(id)
    if (this.lastShown?.id === id) return this.lastShown.found
    const found = this.find(id)
    this.lastShown = { id, found }
    const forget = (): void => {
      if (this.lastShown?.found === found) this.lastShown = undefined
    }
    clearTimeout(this.forgetting)
    this.forgetting = setTimeout(forget, SHOWN_MS).unref()
    void found.then(conversation => conversation ?? forget(), forget)
    return found
  }

  /** It changes with the conversation: an open one's as a turn begins or ends, and with what is hidden. */
  async stampOf(id: string): Promise<unknown> {
    const session = this.ctx.get('sessions')?.get(id)
    const history = session && this.of(session).history
    return history ? [history.turn, history.turnOpen, ...history.hidden.refs].join() : revisionOf(this.ctx, id)
  }

  private kinOf({ history }: Notebook): Conversation[] {
    const firstId = history.log[0]?.id
    return [...this.open].filter(other => other.history !== history && other.history.log[0]?.id === firstId)
  }

  private create(session: Session): Conversation {
    const { ctx, config, sidecar, habits, slots } = this
    if (!this.holds(session)) return new Conversation(session.header, config, sidecar, ctx.llm)
    this.check.runOnce(session)
    const dialect = dialectOf(session.header.version)
    const kin = (): Conversation[] => this.kinOf(conversation)
    const live = dialect && { llm: ctx.llm, session, dialect, habits, slots, kin }
    const conversation: Conversation = new Conversation(session.header, config, sidecar, ctx.llm, live)
    this.live.set(session, conversation)
    return conversation
  }
}
