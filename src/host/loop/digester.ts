import type { Config } from '../../core/config.ts'
import { sameRoute, tokensOf } from '../../core/conversation/message.ts'
import type { Route, Usage } from '../../core/conversation/message.ts'
import type { Outlook } from '../../core/conversation/outlook.ts'
import type { ConversationState } from '../../core/conversation/state.ts'
import { costOf, digestRoute, MINUTE, tariffOf } from '../../core/cost/prices.ts'
import type { Notes } from '../../core/digest/digest.ts'
import type { Span } from '../../core/digest/ledger.ts'
import { mergeNotes, parseReply } from '../../core/digest/reply.ts'
import { closingMessage, TRANSCRIPT_SYSTEM, transcriptRequests, withheldStep } from '../../core/digest/request.ts'
import { estimate } from '../../core/text/estimate.ts'
import { describeError } from '../../core/text/text.ts'
import type { Failure, Llm, RequestHeader, Session } from '../dsh.ts'
import type { Dialect } from '../log/dialect.ts'
import { userMessage } from '../log/writer.ts'
import { waitFor } from './deadline.ts'
import { sideRequest, windowOf } from './side-request.ts'

interface Request {
  readonly options: object
  readonly spans: readonly Span[]
}

export interface DigesterParts {
  readonly llm: Llm
  readonly session: Session
  readonly dialect: Dialect
  readonly state: ConversationState
  readonly config: Config
  readonly outlook: Outlook
  /** Called after each batch. */
  readonly settled: () => void
}

export const OVERFLOW = 'CONTEXT_WINDOW_EXCEEDED'

/** The reply's budget for one span, thinking included. */
const SPAN_TOKENS = 320
/** After the nth failure in a row, the next batch waits for 2^n steps or that many times this, whichever is sooner. */
const BACKOFF_MS = MINUTE / 4
const MAX_DOUBLINGS = 5

/** Gets model digests for one conversation, a batch at a time. It never throws, and it touches the ledger only. */
export class Digester {
  /** Why the last batch failed, until one succeeds. */
  error: string | undefined
  private batch: { readonly done: Promise<void>; awaited: boolean } | undefined
  private failure:
    | { readonly count: number; readonly code: string; readonly step: number; readonly time: number }
    | undefined
  private spansPerRequest: number
  private readonly disposal = new AbortController()
  private readonly parts: DigesterParts

  constructor(parts: DigesterParts) {
    this.parts = parts
    this.spansPerRequest = Math.max(1, Math.floor(parts.config.digest.llm.maxTokens / SPAN_TOKENS))
  }

  /** The batch in flight. */
  get running(): Promise<void> | undefined {
    return this.batch?.done
  }

  /** Whether it is backing off, or its batch in flight has had its one wait. */
  get paused(): boolean {
    if (this.batch?.awaited) return true
    if (!this.failure) return false
    const wait = 2 ** Math.min(this.failure.count, MAX_DOUBLINGS)
    const due =
      this.parts.state.history.steps - this.failure.step >= wait || Date.now() - this.failure.time >= wait * BACKOFF_MS
    return !due
  }

  /** Starts a batch for every pending span, unless one is in flight. Call it between steps only. */
  start(settling: boolean): void {
    const header = this.parts.session.requestHeader()
    if (this.batch || !header || this.disposal.signal.aborted) return
    const { history, ledger } = this.parts.state
    let limit = withheldStep(history)?.index
    // A turn's opening messages alone are not worth a span.
    while (limit !== undefined && history.log[limit - 1]?.opening && history.log[limit - 1]?.turn === history.turn) {
      limit--
    }
    ledger.close(settling, limit)
    const done = this.run(header)
      .catch((error: unknown): Failure => ({ code: 'ERROR', message: describeError(error) }))
      .then(failure => this.settle(failure))
    this.batch = { done, awaited: false }
  }

  /**
   * Holds a step for the batch in flight, once. A digester that failed last time is waited for only
   * when it is `urgent`, and one that timed out is not waited for at all.
   */
  async wait(urgent: boolean, ms: number, signal: AbortSignal): Promise<void> {
    const { batch, failure } = this
    if (!batch) return
    if (!failure || (urgent && failure.code !== 'TIMEOUT')) await waitFor(batch.done, ms, { signal })
    batch.awaited = !signal.aborted
  }

  dispose(): void {
    this.disposal.abort()
  }

  private settle(failure: Failure | undefined): void {
    this.batch = undefined
    if (this.disposal.signal.aborted) return
    this.error = failure && describeError(`${failure.code}: ${failure.message}`)
    this.failure = failure && {
      count: (this.failure?.count ?? 0) + 1,
      code: failure.code,
      step: this.parts.state.history.steps,
      time: Date.now(),
    }
    this.parts.settled()
  }

  private async run(header: RequestHeader): Promise<Failure | undefined> {
    const { config, state } = this.parts
    const route = digestRoute(header.config, config)
    const prefixed = sameRoute(route, header.config) ? this.withPrefix(header, state.ledger.pending()) : undefined
    if (prefixed) {
      const failure = await this.send(prefixed, route)
      if (failure?.code !== OVERFLOW) return failure
    }
    return this.send(await this.withTranscript(sameRoute(route, header.config) ? header.config : route), route)
  }

  private replyTokens(window: number): number {
    return Math.floor(Math.min(this.parts.config.digest.llm.maxTokens, window / 4))
  }

  /** Requests that repeat the conversation, so that the provider's cache serves it, or undefined if they would not fit. */
  private withPrefix({ config, system, tools }: RequestHeader, spans: readonly Span[]): Request[] | undefined {
    const {
      session,
      dialect,
      outlook,
      state: { history, ledger },
    } = this.parts
    const window = outlook.loggedWindow ?? Infinity
    const maxTokens = this.replyTokens(window)
    const all = session.deriveMessages()
    const withheld = withheldStep(history)
    const cut = withheld && withheld.index >= ledger.end ? withheld : undefined
    const messages = cut
      ? all.slice(
          0,
          all.findLastIndex(message => message.id === cut.id),
        )
      : all
    const size =
      history.size - (cut ? tokensOf(history.surface.slice(history.surface.indexOf(cut))) * history.scale : 0)
    const shared = {
      ...config,
      maxTokens,
      ...(system !== undefined && { system }),
      ...(tools && { tools }),
      ...(session.toolHistory && { toolHistory: session.toolHistory() }),
    }
    const requests: Request[] = []
    for (let at = 0; at < spans.length; at += this.spansPerRequest) {
      const wanted = spans.slice(at, at + this.spansPerRequest)
      const closing = closingMessage(history, wanted)
      if (size + estimate(closing) * history.scale + maxTokens > window) return undefined
      requests.push({
        spans: wanted,
        options: { ...shared, messages: [...messages, userMessage(closing, dialect.source)] },
      })
    }
    return requests
  }

  private async withTranscript(call: Route): Promise<Request[]> {
    const {
      llm,
      dialect,
      config,
      outlook,
      state: { history, ledger },
    } = this.parts
    const window = (sameRoute(call, history.route) ? outlook.loggedWindow : await windowOf(llm, call)) ?? Infinity
    const maxTokens = this.replyTokens(window)
    const density = history.surface.reduce(
      (most, node) => (node.chars > 500 ? Math.max(most, node.tokens / node.chars) : most),
      0.3,
    )
    const windowChars = Math.floor((0.8 * (window - maxTokens)) / (density * Math.max(1, history.scale)))
    return transcriptRequests(
      history,
      ledger.pending(),
      Math.min(config.digest.llm.maxTranscriptChars, windowChars),
      windowChars,
      this.spansPerRequest,
    ).map(({ text, spans }) => ({
      spans,
      options: { ...call, maxTokens, system: TRANSCRIPT_SYSTEM, messages: [userMessage(text, dialect.source)] },
    }))
  }

  /** Sends `requests` in turn until one fails. A span is authorised once every request that holds a piece of it has an entry for it. */
  private async send(requests: readonly Request[], route: Route): Promise<Failure | undefined> {
    const {
      llm,
      session,
      config,
      state: { ledger },
    } = this.parts
    const pieces = new Map<Span, Notes[]>()
    let missed: Failure | undefined
    for (const { options, spans } of requests) {
      if (this.disposal.signal.aborted) break
      const { text, usage, failure } = await sideRequest(
        llm,
        { ...options, sessionId: session.id },
        config.digest.llm.timeoutMs,
        this.disposal.signal,
      )
      const entries = failure
        ? new Map<string, Notes>()
        : parseReply(
            text,
            spans.map(span => span.ref),
          )
      this.account(usage, entries.size === 0, route)
      if (failure?.code === 'CUT_OFF' || failure?.code === 'TIMEOUT') {
        this.spansPerRequest = Math.max(Math.min(this.spansPerRequest, 4), Math.ceil(spans.length / 2))
      }
      if (entries.size === 0) {
        return failure ?? { code: 'BAD_REPLY', message: 'the reply holds no JSON entry for any span' }
      }
      for (const span of spans) {
        const notes = entries.get(span.ref)
        if (!notes) {
          missed = { code: 'BAD_REPLY', message: `the reply holds no entry for a span of turn ${span.turn}` }
          continue
        }
        const all = [...(pieces.get(span) ?? []), notes]
        pieces.set(span, all)
        if (all.length === requests.filter(request => request.spans.includes(span)).length) {
          ledger.authorise(span, mergeNotes(all))
        }
      }
    }
    return missed
  }

  private account(usage: Usage = { hit: 0, miss: 0, output: 0 }, failed: boolean, route: Route): void {
    const {
      config,
      state: { ledger },
    } = this.parts
    const { calls, failures, hit, miss, output, cost } = ledger.usage
    ledger.usage = {
      calls: calls + 1,
      failures: failures + Number(failed),
      hit: hit + usage.hit,
      miss: miss + usage.miss,
      output: output + usage.output,
      cost: cost + costOf(usage, tariffOf(route, config).price),
    }
  }
}
