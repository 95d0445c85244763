/** The requests of one batch, from the first to the digests that they bring. */
import { routeKey, sameRoute } from '../../core/log/message.ts'
import type { Route, Usage } from '../../core/log/message.ts'
import { mergeEntries, parseReply } from '../../core/notes/asking/reply.ts'
import { checked } from '../../core/notes/checking.ts'
import type { Span } from '../../core/notes/ledger.ts'
import type { Entry } from '../../core/notes/notes.ts'
import { costOf, sidePriceOf } from '../../core/policy/cost/prices.ts'
import { afterFailedReply, afterReply, habitsAt, silenceMs, UNKNOWN_HABITS } from '../../core/policy/digests/habits.ts'
import type { Habits } from '../../core/policy/digests/habits.ts'
import { estimate } from '../../core/text/estimate.ts'
import { DIGEST_FAILURES } from '../../report/problems.ts'
import type { Failure, RequestHeader } from '../dsh.ts'
import { withPrefix, withTranscript } from './digest-requests.ts'
import type { DigesterParts, DigestRequest } from './digest-requests.ts'
import { isTooManyBytes, OVERFLOW, sideRequest } from './side-request.ts'
import type { SideReply } from './side-request.ts'

export interface BatchParts extends DigesterParts {
  readonly route: Route
  readonly signal: AbortSignal
}

export interface BatchFailure extends Failure {
  /** Whether the model answered the conversation itself, and gave no entry. */
  readonly ignoredTask?: boolean
}

/** How providers say that a request asks for more room than the model has. */
const TOO_MUCH_ROOM = /max[_ ]?(?:completion_|output_?)?tokens/i
/** The failures in which the provider did its part, and the model did not. */
const NO_ENTRY_CODES = ['BAD_REPLY', 'NO_DIGEST', 'CUT_OFF', 'LOOPED', 'TOO_LONG']

export function habitsOf({ habits }: DigesterParts, route: Route): Habits {
  return habitsAt(habits.get(routeKey(route)) ?? UNKNOWN_HABITS, Date.now())
}

/** A request that was refused outright is free. One that we broke off is billed, though no usage comes. */
function usageOf(reply: SideReply, input: Omit<Usage, 'output'>): Usage {
  if (reply.usage && reply.usage.hit + reply.usage.miss > 0) return reply.usage
  const billed = reply.begun || reply.failure?.code === 'TIMEOUT'
  return billed ? { ...input, output: reply.outputTokens } : { hit: 0, miss: 0, output: 0 }
}

/** The habits that a reply shows. Only one with entries says what a digest costs. */
function learn(habits: Habits, reply: SideReply, spans: number, ms: number): Habits {
  const { failure, usage, text } = reply
  if (!failure) {
    const outputTokens = usage?.output || reply.outputTokens
    return afterReply(habits, { spans, ms, outputTokens, textTokens: estimate(text) })
  }
  const tooMuchRoom = !reply.begun && failure.code !== OVERFLOW && TOO_MUCH_ROOM.test(failure.message)
  return afterFailedReply(habits, tooMuchRoom ? 'TOO_MUCH_ROOM' : failure.code, spans, Date.now())
}

/** Thinking holds drafts, so it counts only where the text gives nothing. */
function entriesOf(reply: SideReply, spans: readonly Span[]): Map<string, Entry> {
  const wanted = spans.map(span => span.ref)
  if (reply.failure) return new Map()
  const inText = parseReply(reply.text, wanted)
  return inText.size > 0 ? inText : parseReply(reply.thinking, wanted)
}

/** The entries that one request brings, or why it brings none. */
async function ask(parts: BatchParts, request: DigestRequest): Promise<Map<string, Entry> | Failure> {
  const { llm, session, conversation, route, signal } = parts
  const { config, ledger, history } = conversation
  const { spans } = request
  const prepared = request.prepare()
  // DSH attaches the raw log to a request that names its conversation. Only a route that has it already may get it.
  const options = { ...prepared.options, ...(sameRoute(route, history.route) && { sessionId: session.id }) }
  const started = Date.now()
  const reply = await sideRequest(llm, options, spans.length, silenceMs(habitsOf(parts, route), config), signal)
  const entries = entriesOf(reply, spans)
  const usage = usageOf(reply, prepared.input)
  ledger.account(usage, costOf(usage, sidePriceOf(route, history.route, config, started)), entries.size === 0)
  if (entries.size === 0) reply.failure ??= reply.calledTool ? DIGEST_FAILURES.calledTool() : DIGEST_FAILURES.noEntry()
  if (!signal.aborted) {
    parts.habits.set(routeKey(route), learn(habitsOf(parts, route), reply, spans.length, Date.now() - started))
  }
  return reply.failure ?? entries
}

/** Sends `requests` in turn until one fails. A span is authorised once each that holds a piece of it has answered. */
async function send(parts: BatchParts, requests: readonly DigestRequest[]): Promise<BatchFailure | undefined> {
  const { conversation } = parts
  const batch = requests.at(-1)?.spans.at(-1)!.ref ?? ''
  const pieces = new Map<Span, Entry[]>()
  let missed: Failure | undefined
  for (const request of requests) {
    // After a change of model it could not name its conversation, and stale signed thinking would stay in it.
    if (request.repeatsConversation && !sameRoute(parts.route, conversation.history.route)) break
    const entries = parts.signal.aborted ? undefined : await ask(parts, request)
    // What it was stopped for may be that the user has hidden some of its text.
    if (!entries || parts.signal.aborted) break
    if (!(entries instanceof Map)) return { ...entries, ignoredTask: NO_ENTRY_CODES.includes(entries.code) }
    for (const span of request.spans) {
      const entry = entries.get(span.ref)
      if (!entry) {
        missed = DIGEST_FAILURES.missingEntry(span.turn)
        continue
      }
      const all = [...(pieces.get(span) ?? []), entry]
      pieces.set(span, all)
      const complete = all.length === requests.filter(({ spans }) => spans.includes(span)).length
      if (complete) conversation.ledger.authorise(span, checked(conversation, span, mergeEntries(all), batch))
    }
  }
  return missed
}

/** Asks for the digests of all pending spans. The conversation itself is sent as it stands when this is called. */
export async function runBatch(
  parts: BatchParts,
  header: RequestHeader,
  byTranscript: boolean,
): Promise<BatchFailure | undefined> {
  const { route } = parts
  const prefixed = byTranscript ? undefined : withPrefix(parts, header, habitsOf(parts, route))
  if (prefixed) {
    const failure = await send(parts, prefixed)
    const wasTooLarge = failure && (failure.code === OVERFLOW || isTooManyBytes(failure))
    if (!wasTooLarge) return failure
  }
  const call = sameRoute(route, header.config) ? header.config : route
  const failure = await send(parts, await withTranscript(parts, call, habitsOf(parts, route)))
  return failure && { ...failure, ignoredTask: false }
}
