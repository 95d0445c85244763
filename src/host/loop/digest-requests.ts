import type { Config } from '../../core/config/config.ts'
import { sameRoute } from '../../core/log/message.ts'
import type { Route, Usage } from '../../core/log/message.ts'
import type { Node } from '../../core/log/node.ts'
import { closingMessage, TRANSCRIPT_SYSTEM, transcriptRequests, withheldStep } from '../../core/notes/asking/request.ts'
import type { Notebook } from '../../core/notes/items.ts'
import type { Span } from '../../core/notes/ledger.ts'
import type { Habits } from '../../core/policy/digests/habits.ts'
import {
  leastRoom,
  prefixedSize,
  roomLeft,
  spansPerRequest,
  transcriptChars,
  wantedRoom,
} from '../../core/policy/digests/sizing.ts'
import type { Outlook } from '../../core/policy/outlook.ts'
import type { Situation } from '../../core/policy/situation.ts'
import { isAbridged } from '../../core/policy/stub/gates.ts'
import type { ConversationState } from '../../core/state/state.ts'
import { estimate } from '../../core/text/estimate.ts'
import type { Llm, RequestHeader, Session } from '../dsh.ts'
import type { Dialect } from '../log/dialect.ts'
import { userMessage } from '../log/writer.ts'
import { modelInfoOf } from './side-request.ts'
import type { Batch, Slots } from './slots.ts'

export interface DigestRequest {
  readonly spans: readonly Span[]
  readonly repeatsConversation?: true
  /** What `llm.stream` takes, and its input as we expect it to be billed, for where the provider does not say. */
  prepare(): { readonly options: object; readonly input: Omit<Usage, 'output'> }
}

/** What the digester needs of its conversation. */
interface Digested extends ConversationState {
  readonly config: Config
  readonly outlook: Outlook
  readonly digestError: string | undefined
  situation(): Situation
  batchEnded(error: string | undefined): void
  changed(): void
}

export interface DigesterParts {
  readonly llm: Llm
  readonly session: Session
  readonly dialect: Dialect
  readonly conversation: Digested
  /** By route, for all conversations. */
  readonly habits: Map<string, Habits>
  readonly slots: Slots
  /** The other live conversations that began with the same history: its forks, its parent and theirs. */
  kin(): (Notebook & { readonly digester: { readonly batch: Batch | undefined } | undefined })[]
}

function roomOption(wanted: number | undefined, left: number): { maxTokens?: number } {
  return wanted === undefined ? {} : { maxTokens: Math.min(wanted, left) }
}

/** Requests that repeat the conversation, so that the provider's cache serves it. Undefined if they would not fit. */
export function withPrefix(parts: DigesterParts, header: RequestHeader, habits: Habits): DigestRequest[] | undefined {
  const { session, dialect, conversation } = parts
  const { history, ledger, outlook, config } = conversation
  const window = outlook.loggedWindow ?? Infinity
  const wanted = wantedRoom(config, habits, header.config.maxTokens)
  const least = leastRoom(wanted, window)
  const withheld = withheldStep(history)
  const cut = withheld && withheld.index >= ledger.end ? withheld : undefined
  const all = session.deriveMessages()
  const end = cut ? all.findLastIndex(message => message.id === cut.id) : all.length
  const shared = {
    ...header.config,
    ...(header.system !== undefined && { system: header.system }),
    ...(header.tools && { tools: header.tools }),
    ...(session.toolHistory && { toolHistory: session.toolHistory() }),
  }

  const pending = ledger.pending()
  const maxSpans = spansPerRequest(habits, least)
  const cold = conversation.situation().caches.latestCold
  const requests: DigestRequest[] = []
  for (let at = 0; at < pending.length; at += maxSpans) {
    const spans = pending.slice(at, at + maxSpans)
    const sizeWith = (closing: string): number => Math.round(prefixedSize(history, cut, closing))
    const conversationSize = sizeWith('')
    if (roomLeft(window, sizeWith(closingMessage(conversation, spans))) < least) return undefined
    const prepare: DigestRequest['prepare'] = () => {
      // By now it also lists the items of the digests before it.
      const closing = closingMessage(conversation, spans)
      const size = conversationSize + estimate(closing)
      const messages = [...all.slice(0, end), userMessage(closing, dialect.source)]
      const miss = cold ? size : estimate(closing)
      return {
        options: { ...shared, ...roomOption(wanted, roomLeft(window, size)), messages },
        input: { hit: size - miss, miss },
      }
    }
    requests.push({ spans, prepare, repeatsConversation: true })
  }
  return requests
}

/** Requests that quote the pending spans, for another model than the conversation's or where it is too large. */
export async function withTranscript(
  parts: DigesterParts,
  call: Route & { readonly maxTokens?: number },
  habits: Habits,
): Promise<DigestRequest[]> {
  const { llm, dialect, conversation } = parts
  const { history, ledger, outlook, config } = conversation
  const info = sameRoute(call, history.route) ? undefined : await modelInfoOf(llm, call)
  const window = (sameRoute(call, history.route) ? outlook.loggedWindow : info?.context?.contextWindow) ?? Infinity
  const wanted = wantedRoom(config, habits, call.maxTokens ?? info?.defaultMaxTokens)
  const least = leastRoom(wanted, window)
  const windowChars = transcriptChars(history, window - least)
  const maxChars = Math.min(config.digest.llm.maxTranscriptChars, windowChars)
  const situation = conversation.situation()
  const abridges = (node: Node): boolean => isAbridged(situation, node)
  const form = { maxChars, wholeChars: windowChars, maxSpans: spansPerRequest(habits, least), abridges }
  return transcriptRequests(conversation, ledger.pending(), form).map(request => ({
    spans: request.spans,
    prepare() {
      const text = request.text()
      const size = Math.round(estimate(text) * Math.max(1, history.scale))
      const room = roomOption(wanted, Math.max(least, roomLeft(window, size)))
      const options = { ...call, ...room, system: TRANSCRIPT_SYSTEM, messages: [userMessage(text, dialect.source)] }
      return { options, input: { hit: 0, miss: size } }
    },
  }))
}
