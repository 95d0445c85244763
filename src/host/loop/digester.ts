import { limitsOf } from '../../core/conversation/limits.ts'
import { routeKey, sameRoute } from '../../core/conversation/message.ts'
import type { Route, Usage } from '../../core/conversation/message.ts'
import type { DigesterStatus } from '../../core/conversation/situation.ts'
import { digestRoute, sidePriceOf } from '../../core/cost/prices.ts'
import { billSoFar } from '../../core/cost/saving.ts'
import { afterFailure, isWorthWaitingFor, mayRetry, storedBackoff } from '../../core/digest/backoff.ts'
import type { Backoff, Moment } from '../../core/digest/backoff.ts'
import type { Notes } from '../../core/digest/digest.ts'
import { afterFailedReply, afterReply, silenceMs, UNKNOWN_HABITS } from '../../core/digest/habits.ts'
import type { Habits } from '../../core/digest/habits.ts'
import type { Span } from '../../core/digest/ledger.ts'
import { mergeNotes, parseReply } from '../../core/digest/reply.ts'
import { batchEnd } from '../../core/digest/request.ts'
import { estimate } from '../../core/text/estimate.ts'
import { describeError } from '../../core/text/text.ts'
import { DIGEST_FAILURES } from '../../report/problems.ts'
import type { Failure, RequestHeader } from '../dsh.ts'
import { waitFor } from './deadline.ts'
import { withPrefix, withTranscript } from './digest-requests.ts'
import type { DigesterParts, DigestRequest } from './digest-requests.ts'
import { OVERFLOW, sideRequest } from './side-request.ts'
import type { SideReply } from './side-request.ts'

interface Batch {
  readonly done: Promise<void>
  /** Whether a step has waited for it in vain. No other step does. */
  overdue: boolean
}

/** How providers say that a request asks for more room than the model has. */
const TOO_MUCH_ROOM = /max[_ ]?(?:completion_|output_?)?tokens/i

/** A request that was refused outright is free. One that we broke off is billed, though no usage comes. */
function usageOf(reply: SideReply, { input }: DigestRequest): Usage | undefined {
  if (reply.usage && reply.usage.hit + reply.usage.miss > 0) return reply.usage
  const billed = reply.begun || reply.failure?.code === 'TIMEOUT'
  return billed ? { ...input, output: reply.outputTokens } : undefined
}

/** Gets model digests for one conversation, a batch at a time. It never throws, and it touches the ledger only. */
export class Digester {
  /** Why the last batch failed, until one succeeds. */
  error: string | undefined
  /** Whether digests were asked for with a fold in mind, and that fold has yet to be made. */
  foldWanted = false
  /** Whether a step is being held. */
  holding = false
  private batch: Batch | undefined
  /** By route, so that the failures of one model do not hold back another. */
  private readonly backoffs = new Map<string, Backoff>()
  /** When the current step's wait runs out. It may be held more than once, and that is one wait. */
  private deadline: number | undefined
  private readonly disposal = new AbortController()
  private readonly parts: DigesterParts

  constructor(parts: DigesterParts) {
    this.parts = parts
  }

  /** The batch in flight. */
  get running(): Promise<void> | undefined {
    return this.batch?.done
  }

  /** Whether a step at the ceiling would be held for it. */
  get mayHold(): boolean {
    return this.batch !== undefined && !this.batch.overdue && isWorthWaitingFor(this.backoff)
  }

  get status(): DigesterStatus {
    return { habits: this.habitsOf(this.route), prepared: this.foldWanted && !this.batch, state: this.state }
  }

  /** The route of a batch that starts now. */
  private get route(): Route {
    const { history, outlook, config } = this.parts.conversation
    return digestRoute(history.route ?? outlook.route, config)
  }

  private get backoff(): Backoff | undefined {
    return this.backoffs.get(routeKey(this.route))
  }

  private get state(): DigesterStatus['state'] {
    if (this.batch) return this.batch.overdue ? 'paused' : 'running'
    const { figures, ledger, history, outlook, config, digestError } = this.parts.conversation
    // After a restart, all that is known of earlier failures is what they cost.
    const backoff = this.backoff ?? (this.backoffs.size === 0 && digestError ? storedBackoff(ledger.usage) : undefined)
    if (!backoff) return 'idle'
    const spending = { bill: billSoFar(figures.saving) + ledger.usage.cost, wasted: ledger.usage.wasted }
    const fullness = history.size / limitsOf(config, outlook.window).ceiling
    return mayRetry(backoff, this.now, spending, fullness) ? 'idle' : 'paused'
  }

  private get now(): Moment {
    return { step: this.parts.conversation.history.steps, time: Date.now() }
  }

  /**
   * Starts a batch for every pending span, unless one is in flight. Call it between steps only.
   * @param settling - whether the open turn is about to end.
   */
  start(settling: boolean, forFold: boolean): void {
    const { session, conversation } = this.parts
    this.foldWanted ||= forFold
    const header = session.requestHeader()
    if (this.batch || !header || this.disposal.signal.aborted) return
    const { history, ledger } = conversation
    ledger.close(settling, batchEnd(history))
    const wastedBefore = ledger.usage.wasted
    const { route } = this
    const done = this.run(header, route)
      .catch((error: unknown): Failure => ({ code: 'ERROR', message: describeError(error) }))
      .then(failure => this.settle(route, failure, ledger.usage.wasted - wastedBefore))
    this.batch = { done, overdue: false }
    conversation.changed()
  }

  stepBegins(): void {
    this.deadline = undefined
  }

  /** Holds a step until the batch in flight has ended, or the step has waited for `digest.llm.timeoutMs`. */
  async hold(signal: AbortSignal): Promise<void> {
    const { batch } = this
    const { conversation } = this.parts
    if (!batch) return
    this.deadline ??= Date.now() + conversation.config.digest.llm.timeoutMs
    this.holding = true
    conversation.changed()
    await waitFor(batch.done, this.deadline - Date.now(), { signal })
    this.holding = false
    batch.overdue = !signal.aborted
    conversation.changed()
  }

  dispose(): void {
    this.disposal.abort()
  }

  private habitsOf(route: Route): Habits {
    return this.parts.habits.get(routeKey(route)) ?? UNKNOWN_HABITS
  }

  private settle(route: Route, failure: Failure | undefined, cost: number): void {
    const { conversation } = this.parts
    this.batch = undefined
    if (!this.disposal.signal.aborted) {
      this.error =
        failure && describeError(conversation.history.credentials.redact(`${failure.code}: ${failure.message}`))
      const key = routeKey(route)
      if (failure) this.backoffs.set(key, afterFailure(this.backoffs.get(key), failure.code, cost, this.now))
      else this.backoffs.delete(key)
    }
    // A request that was broken off is billed too.
    conversation.save(false)
    conversation.changed()
  }

  private async run(header: RequestHeader, route: Route): Promise<Failure | undefined> {
    const ownRoute = sameRoute(route, header.config)
    const prefixed = ownRoute ? withPrefix(this.parts, header, this.habitsOf(route)) : undefined
    if (prefixed) {
      const failure = await this.send(prefixed, route)
      if (failure?.code !== OVERFLOW) return failure
    }
    return this.send(await withTranscript(this.parts, ownRoute ? header.config : route, this.habitsOf(route)), route)
  }

  private learn(route: Route, reply: SideReply, spans: number, ms: number): void {
    if (this.disposal.signal.aborted) return
    const { failure, usage, text } = reply
    let habits = this.habitsOf(route)
    if (!failure || failure.code === 'CUT_OFF') {
      const outputTokens = usage?.output || reply.outputTokens
      habits = afterReply(habits, { spans, ms, outputTokens, textTokens: estimate(text) })
    }
    if (failure) {
      const tooMuchRoom = !reply.begun && failure.code !== OVERFLOW && TOO_MUCH_ROOM.test(failure.message)
      habits = afterFailedReply(habits, tooMuchRoom ? 'TOO_MUCH_ROOM' : failure.code, spans)
    }
    this.parts.habits.set(routeKey(route), habits)
  }

  /** The entries that one request brings, or why it brings none. */
  private async ask(request: DigestRequest, route: Route): Promise<Map<string, Notes> | Failure> {
    const { llm, session, conversation } = this.parts
    const { config, ledger } = conversation
    // DSH attaches the raw log to a request that names its conversation. Only a route that has it already may get it.
    const isOwnRoute = sameRoute(route, conversation.history.route)
    const options = { ...request.options, ...(isOwnRoute && { sessionId: session.id }) }
    const started = Date.now()
    const reply = await sideRequest(llm, options, silenceMs(this.habitsOf(route), config), this.disposal.signal)
    this.learn(route, reply, request.spans.length, Date.now() - started)

    const wanted = request.spans.map(span => span.ref)
    const entries = reply.failure ? new Map<string, Notes>() : parseReply(reply.text, wanted)
    const price = sidePriceOf(route, conversation.history.route, config, started)
    ledger.account(usageOf(reply, request), entries.size === 0, price)
    return entries.size > 0 ? entries : (reply.failure ?? DIGEST_FAILURES.noEntry())
  }

  /** Sends `requests` in turn until one fails. A span is authorised once each that holds a piece of it has answered. */
  private async send(requests: readonly DigestRequest[], route: Route): Promise<Failure | undefined> {
    const pieces = new Map<Span, Notes[]>()
    let missed: Failure | undefined
    for (const request of requests) {
      if (this.disposal.signal.aborted) break
      const entries = await this.ask(request, route)
      if (!(entries instanceof Map)) return entries
      for (const span of request.spans) {
        const notes = entries.get(span.ref)
        if (!notes) {
          missed = DIGEST_FAILURES.missingEntry(span.turn)
          continue
        }
        const all = [...(pieces.get(span) ?? []), notes]
        pieces.set(span, all)
        const complete = all.length === requests.filter(({ spans }) => spans.includes(span)).length
        if (complete) this.parts.conversation.ledger.authorise(span, mergeNotes(all))
      }
    }
    return missed
  }
}
