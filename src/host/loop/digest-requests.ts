import { sameRoute } from '../../core/conversation/message.ts'
import type { Route } from '../../core/conversation/message.ts'
import type { Span } from '../../core/digest/ledger.ts'
import { closingMessage, TRANSCRIPT_SYSTEM, transcriptRequests, withheldStep } from '../../core/digest/request.ts'
import { prefixedSize, replyTokens, transcriptChars } from '../../core/digest/sizing.ts'
import type { Conversation } from '../conversation.ts'
import type { Llm, RequestHeader, Session } from '../dsh.ts'
import type { Dialect } from '../log/dialect.ts'
import { userMessage } from '../log/writer.ts'
import { windowOf } from './side-request.ts'

export interface DigestRequest {
  /** What `llm.stream` takes. */
  readonly options: object
  readonly spans: readonly Span[]
}

export interface DigesterParts {
  readonly llm: Llm
  readonly session: Session
  readonly dialect: Dialect
  readonly conversation: Conversation
}

/** Requests that repeat the conversation, so that the provider's cache serves it. Undefined if they would not fit. */
export function withPrefix(parts: DigesterParts, header: RequestHeader, maxSpans: number): DigestRequest[] | undefined {
  const { session, dialect, conversation } = parts
  const { history, ledger, outlook, config } = conversation
  const window = outlook.loggedWindow ?? Infinity
  const maxTokens = replyTokens(config, window)
  const withheld = withheldStep(history)
  const cut = withheld && withheld.index >= ledger.end ? withheld : undefined
  const all = session.deriveMessages()
  const end = cut ? all.findLastIndex(message => message.id === cut.id) : all.length
  const shared = {
    ...header.config,
    maxTokens,
    ...(header.system !== undefined && { system: header.system }),
    ...(header.tools && { tools: header.tools }),
    ...(session.toolHistory && { toolHistory: session.toolHistory() }),
  }

  const pending = ledger.pending()
  const requests: DigestRequest[] = []
  for (let at = 0; at < pending.length; at += maxSpans) {
    const spans = pending.slice(at, at + maxSpans)
    const closing = closingMessage(history, spans)
    if (prefixedSize(history, cut, closing) + maxTokens > window) return undefined
    const messages = [...all.slice(0, end), userMessage(closing, dialect.source)]
    requests.push({ spans, options: { ...shared, messages } })
  }
  return requests
}

/** Requests that quote the pending spans, for another model than the conversation's or where it is too large. */
export async function withTranscript(parts: DigesterParts, call: Route, maxSpans: number): Promise<DigestRequest[]> {
  const { llm, dialect, conversation } = parts
  const { history, ledger, outlook, config } = conversation
  const window = (sameRoute(call, history.route) ? outlook.loggedWindow : await windowOf(llm, call)) ?? Infinity
  const maxTokens = replyTokens(config, window)
  const windowChars = transcriptChars(history, window - maxTokens)
  const maxChars = Math.min(config.digest.llm.maxTranscriptChars, windowChars)
  return transcriptRequests(history, ledger.pending(), maxChars, windowChars, maxSpans).map(({ text, spans }) => ({
    spans,
    options: { ...call, maxTokens, system: TRANSCRIPT_SYSTEM, messages: [userMessage(text, dialect.source)] },
  }))
}
