import { sameRoute } from '../../core/conversation/message.ts'
import type { Route } from '../../core/conversation/message.ts'
import { digestRoute, tariffOf } from '../../core/cost/prices.ts'
import { afterFailure, isWorthWaitingFor, mayRetry } from '../../core/digest/backoff.ts'
import type { Backoff, Moment } from '../../core/digest/backoff.ts'
import type { Notes } from '../../core/digest/digest.ts'
import type { Span } from '../../core/digest/ledger.ts'
import { mergeNotes, parseReply } from '../../core/digest/reply.ts'
import { batchEnd } from '../../core/digest/request.ts'
import { spansPerRequest, spansPerRetry } from '../../core/digest/sizing.ts'
import { describeError } from '../../core/text/text.ts'
import type { Failure, RequestHeader } from '../dsh.ts'
import { waitFor } from './deadline.ts'
import { withPrefix, withTranscript } from './digest-requests.ts'
import type { DigesterParts, DigestRequest } from './digest-requests.ts'
import { OVERFLOW, sideRequest } from './side-request.ts'

/** Gets model digests for one conversation, a batch at a time. It never throws, and it touches the ledger only. */
export class Digester {
  /** Why the last batch failed, until one succeeds. */
  error: string | undefined
  private batch: { readonly done: Promise<void>; awaited: boolean } | undefined
  private backoff: Backoff | undefined
  private maxSpans: number
  private readonly disposal = new AbortController()
  private readonly parts: DigesterParts

  constructor(parts: DigesterParts) {
    this.parts = parts
    this.maxSpans = spansPerRequest(parts.conversation.config)
  }

  /** The batch in flight. */
  get running(): Promise<void> | undefined {
    return this.batch?.done
  }

  /** Whether it is backing off, or its batch in flight has had its one wait. */
  get paused(): boolean {
    return this.batch?.awaited === true || (this.backoff !== undefined && !mayRetry(this.backoff, this.now))
  }

  private get now(): Moment {
    return { step: this.parts.conversation.history.steps, time: Date.now() }
  }

  /** Starts a batch for every pending span, unless one is in flight. Call it between steps only. */
  start(settling: boolean): void {
    const header = this.parts.session.requestHeader()
    if (this.batch || !header || this.disposal.signal.aborted) return
    const { history, ledger } = this.parts.conversation
    ledger.close(settling, batchEnd(history))
    const done = this.run(header)
      .catch((error: unknown): Failure => ({ code: 'ERROR', message: describeError(error) }))
      .then(failure => this.settle(failure))
    this.batch = { done, awaited: false }
  }

  /** Holds a step for the batch in flight, once. */
  async wait(urgent: boolean, ms: number, signal: AbortSignal): Promise<void> {
    const { batch } = this
    if (!batch) return
    if (isWorthWaitingFor(this.backoff, urgent)) await waitFor(batch.done, ms, { signal })
    batch.awaited = !signal.aborted
  }

  dispose(): void {
    this.disposal.abort()
  }

  private settle(failure: Failure | undefined): void {
    this.batch = undefined
    if (this.disposal.signal.aborted) return
    this.error = failure && describeError(`${failure.code}: ${failure.message}`)
    this.backoff = failure && afterFailure(this.backoff, failure.code, this.now)
    this.parts.conversation.save(false)
  }

  private async run(header: RequestHeader): Promise<Failure | undefined> {
    const route = digestRoute(header.config, this.parts.conversation.config)
    const ownRoute = sameRoute(route, header.config)
    const prefixed = ownRoute ? withPrefix(this.parts, header, this.maxSpans) : undefined
    if (prefixed) {
      const failure = await this.send(prefixed, route)
      if (failure?.code !== OVERFLOW) return failure
    }
    return this.send(await withTranscript(this.parts, ownRoute ? header.config : route, this.maxSpans), route)
  }

  /** The entries that one request brings, or why it brings none. */
  private async ask({ options, spans }: DigestRequest, route: Route): Promise<Map<string, Notes> | Failure> {
    const { llm, session, conversation } = this.parts
    const { config, ledger } = conversation
    const request = { ...options, sessionId: session.id }
    const { text, usage, failure } = await sideRequest(llm, request, config.digest.llm.timeoutMs, this.disposal.signal)
    const wanted = spans.map(span => span.ref)
    const entries = failure ? new Map<string, Notes>() : parseReply(text, wanted)
    ledger.account(usage, entries.size === 0, tariffOf(route, config).price)
    if (failure?.code === 'CUT_OFF' || failure?.code === 'TIMEOUT') {
      this.maxSpans = spansPerRetry(this.maxSpans, spans.length)
    }
    if (entries.size > 0) return entries
    return failure ?? { code: 'BAD_REPLY', message: 'the reply holds no JSON entry for any span' }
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
          missed = { code: 'BAD_REPLY', message: `the reply holds no entry for a span of turn ${span.turn}` }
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
