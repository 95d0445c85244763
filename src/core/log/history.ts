import { sum } from '../text/lists.ts'
import { callsOf } from './actions.ts'
import type { Carried } from './carried.ts'
import { Credentials } from './credentials.ts'
import { Hidden } from './hidden.ts'
import {
  type Call,
  type Fact,
  type InnerCall,
  isOwnReplacement,
  type Message,
  type Route,
  sameRoute,
  SYSTEM_SOURCE,
  tokensOf,
  type TurnFailure,
  type Unfinished,
  WITHOUT_IMAGES_PREFIX,
} from './message.ts'
import type { Messages, Node } from './node.ts'
import type { Citation } from './refs.ts'
import { SignedThinking } from './signed-thinking.ts'
import { Traffic } from './traffic.ts'
import { asWritten, render } from './transcript.ts'
import { actionOf, type Done, Work } from './work.ts'

/** Reported usage this far from the estimate says nothing about the text, and is cut off. */
const MIN_SCALE = 0.4
const MAX_SCALE = 5

/** What was said, and what of it the next request holds. Fed with every fact once, in order. */
export class History implements Messages {
  readonly log: Node[] = []
  readonly surface: Node[] = []
  readonly credentials = new Credentials(this.log)
  readonly summaries: Node[] = []
  /** The ids of the conversations that the person has mentioned or continued here. */
  readonly mentioned = new Set<string>()
  readonly hidden: Hidden = new Hidden(this, this.credentials)
  /** By number, how those turns ended that did not finish. */
  readonly unfinished = new Map<number, Unfinished>()
  /** Why the latest turn failed, until the model next answers. */
  failure: TurnFailure | undefined
  /** What `continue` has taken over, until a message has brought it. */
  queued: Carried | undefined
  title = ''
  turn = 0
  turnOpen = false
  steps = 0
  /** `steps` at the latest fold or foreign summary. */
  foldStep = 0
  /** Our folds since another compactor's summary, which undoes those before it. */
  foldsInForce = 0
  /** The steps that a fork took over from its parent, which paid for them. */
  inheritedSteps = 0
  readonly traffic = new Traffic()
  readonly thinking = new SignedThinking()
  route: Route | undefined
  window: number | undefined
  /** Whether another compactor is at work. */
  locked = false
  header = { chars: 0, tokens: 0, replyTokens: 0, preamble: '' }
  /** The provider's tokens per estimated token. */
  scale = 1
  /** The largest request so far, in the provider's tokens. */
  peak = 0
  /** The same, on the current route. */
  accepted = 0
  /** The folder that relative paths start from now. */
  cwd: string
  private readonly firstCwd: string
  /** By id, the call that started each job that is running. Undefined where the host logs no jobs. */
  private jobs: Map<string, string> | undefined
  private followed = new Work()
  private appendsUpdates = false
  private surfaceTokens = 0
  /** Estimated tokens appended since the latest answer began. */
  private grown = 0
  private turnStep = 0
  private calls: readonly Call[] = []
  private readonly inner = new Map<string, InnerCall[]>()

  constructor(cwd: string) {
    this.cwd = cwd
    this.firstCwd = cwd
  }

  /** The size of a request made now, in the provider's tokens. */
  get size(): number {
    return Math.round((this.header.tokens + this.surfaceTokens) * this.scale)
  }

  get work(): Work {
    return this.followed.catchUp(this.log, this.jobs !== undefined)
  }

  /** The subagents and jobs that have not been seen to end, each with the call that set it going. */
  get running(): [id: string, Done][] {
    const jobs = [...(this.jobs ?? [])].flatMap(([id, callId]): [string, Done][] => {
      const node = this.log.findLast(each => callsOf(each).some(call => call.id === callId))
      // A command in the foreground is a job too, and one that DSH was killed in is never logged as ended.
      return node && !actionOf({ node, callId }).failed ? [[id, { node, callId }]] : []
    })
    return [...this.work.running, ...jobs]
  }

  /**
   * The system messages after the first that each request still holds, and their size. No fold takes them out.
   * DSH 0.2.1 does so itself after any replace, and later hosts only after native compaction.
   */
  get systemUpdates(): { readonly messages: number; readonly tokens: number } {
    const isSystem = ({ kind, source, text }: Node): boolean =>
      kind === 'fixed' && source === SYSTEM_SOURCE && text !== ''
    const updates = this.surface.filter(isSystem).slice(1)
    return { messages: updates.length, tokens: Math.round(tokensOf(updates) * this.scale) }
  }

  /** Whether a replace would change the request's head too, since the host then moves all updates into it. */
  get headIsBehind(): boolean {
    return this.header.preamble !== this.thinking.preamble || this.systemUpdates.messages > 0
  }

  /** Whether the model has been sent this node yet. */
  seen(node: Node): boolean {
    return node.step < this.steps
  }

  /** Whether the open turn has brought the node and the model has yet to see it. Such a node is never folded. */
  awaited(node: Node): boolean {
    return node.index >= 0 && node.turn === this.turn && !this.seen(node)
  }

  /** @returns the messages that it has changed. */
  setHidden(verb: 'hide' | 'unhide', citation: Citation): Node[] {
    this.followed = new Work()
    return this.hidden[verb](citation)
  }

  /** The stretch of the surface that `fact` replaces. */
  replacedBy({ start, end }: Extract<Fact, { type: 'replace' }>): Node[] {
    const from = this.surface.findIndex(node => node.handle === start)
    const to = this.surface.findIndex(node => node.handle === end)
    if (from < 0 || to < from) throw new Error(`history: the log replaces ${start}-${end}, which is not on the surface`)
    return this.surface.slice(from, to + 1)
  }

  add(fact: Fact): void {
    switch (fact.type) {
      case 'turn-start':
        this.turn = fact.turn
        this.turnOpen = true
        this.turnStep = this.steps
        break
      case 'queued':
        this.queued = fact.carried
        break
      case 'title':
        this.title = fact.title
        break
      case 'turn-end':
        this.turnOpen = false
        this.failure = fact.failure
        if (fact.unfinished) this.unfinished.set(this.turn, fact.unfinished)
        break
      case 'append':
        this.append(fact)
        break
      case 'replace':
        this.replace(fact)
        break
      case 'header':
        this.takeHeader(fact)
        break
      case 'window':
        this.window = fact.tokens
        this.appendsUpdates = fact.appendsUpdates === true
        break
      case 'job':
        this.jobs ??= new Map()
        if (fact.callId === undefined) this.jobs.delete(fact.id)
        else this.jobs.set(fact.id, fact.callId)
        break
      case 'cwd':
        this.cwd = fact.path ?? this.firstCwd
        break
      case 'compaction':
        this.locked = fact.live
        break
      case 'inner-call':
        this.inner.set(fact.parentId, [...(this.inner.get(fact.parentId) ?? []), { ...fact.inner, cwd: this.cwd }])
        break
    }
  }

  private takeHeader(header: Extract<Fact, { type: 'header' }>): void {
    const isNewRoute = !sameRoute(this.route, header.route)
    if (isNewRoute) {
      this.scale = Math.max(1, this.scale)
      this.accepted = 0
    }
    this.route = header.route
    this.header = header
    this.thinking.latestPreamble = header.preamble
    if (isNewRoute || header.startsSeries || !this.appendsUpdates) this.thinking.preamble = header.preamble
  }

  private append({ message, usage, time, signed }: Extract<Fact, { type: 'append' }>): void {
    const original = !['fixed', 'packet', 'marker', 'summary'].includes(message.kind)
    const node = this.place(message, original ? this.log.length : -1, false, time)
    if (message.kind === 'assistant') {
      const reported = usage ? usage.hit + usage.miss : 0
      if (reported > 0) {
        this.scale = Math.min(MAX_SCALE, Math.max(MIN_SCALE, reported / (this.header.tokens + this.surfaceTokens)))
      }
      this.peak = Math.max(this.peak, this.size)
      this.accepted = Math.max(this.accepted, this.size)
      this.steps++
      this.failure = undefined
      if (this.route) this.traffic.answered(this.route, this.turn, this.steps, time, this.grown)
      if (signed) this.thinking.written(message.id)
      this.grown = 0
      this.calls = message.calls
      this.inner.clear()
    }
    if (message.kind === 'summary') this.summaries.push(node)
    if (message.carried?.binds) this.queued = undefined
    for (const id of message.mentions) this.mentioned.add(id)
    if (original) this.log.push(node)
    this.surface.push(node)
    this.surfaceTokens += node.tokens
    this.grown += node.tokens
  }

  private replace(fact: Extract<Fact, { type: 'replace' }>): void {
    const { message } = fact
    const replaced = this.replacedBy(fact)
    const first = replaced[0]!
    const from = this.surface.indexOf(first)
    const standsIn =
      message.kind === 'result' || (message.kind === 'marker' && message.text.startsWith(WITHOUT_IMAGES_PREFIX))
    const node = standsIn
      ? { ...first, ...message, rewritten: true, original: undefined }
      : this.place(message, -1, true)
    this.surfaceTokens += node.tokens - tokensOf(this.surface.splice(from, replaced.length, node))
    if (message.kind === 'summary') this.summaries.push(node)
    const folded = message.kind === 'summary' || message.kind === 'packet'
    if (folded) this.foldStep = this.steps
    if (folded) this.foldsInForce = message.kind === 'packet' ? this.foldsInForce + 1 : 0
    this.hidden.replaced(replaced, node, isOwnReplacement(message))
    this.traffic.rewritten(folded)
    this.thinking.displaced(this.surface.slice(from).map(later => later.id))
  }

  private place(message: Message, index: number, rewritten: boolean, time: number = 0): Node {
    // Spelled out, since V8 keeps a spread's added fields in a second allocation.
    const { handle, id, kind, source, text, reasoning, calls, callId, isError, rich, scopes, chars, tokens } = message
    const before = this.log[index - 1]
    return {
      handle,
      id,
      kind,
      source,
      text,
      reasoning,
      calls,
      callId,
      isError,
      rich,
      images: message.images,
      uploads: message.uploads,
      sender: message.sender,
      mentions: message.mentions,
      carried: message.carried,
      time,
      scopes,
      chars,
      tokens,
      index,
      rewritten,
      original: undefined,
      cwd: this.cwd,
      start: before?.turn === this.turn ? before.start + sum(render(asWritten(before)), segment => segment.length) : 0,
      turn: this.turn,
      step: this.steps,
      opening: this.steps === this.turnStep && kind !== 'assistant',
      call: callId === undefined ? undefined : this.calls.find(call => call.id === callId),
      inner: callId === undefined ? undefined : this.inner.get(callId),
    }
  }
}
