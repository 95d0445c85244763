/** What we do to a request as it goes out, when its messages are in the log and the person can see them. */
import type { Route } from '../../core/log/message.ts'
import { bindsThinking, isBindingRefusal } from '../../core/log/signed-thinking.ts'
import type { SignedThinking } from '../../core/log/signed-thinking.ts'
import { pressure } from '../../core/policy/situation.ts'
import type { Conversation } from '../conversation.ts'
import type { Chunk, Failure, HostMessage, Llm, Session, StreamOptions } from '../dsh.ts'
import { hasSignedThinking } from '../log/decode.ts'
import type { Plugin } from '../plugin.ts'
import { waitFor } from './deadline.ts'
import { contained, hideFromView, mayHide, rewrite } from './rewrite.ts'
import { modelInfoOf } from './side-request.ts'
import { isBusy } from './slots.ts'

/** The host builds a request again only after it has failed. So one whose history we have just shrunk fails so. */
export const OUTDATED = 'CONTEXT_REWRITTEN'

/** What a provider is given to notice that a request has been broken off. */
const RELEASE_MS = 250

/** The signals of the steps whose request has yet to go out. A request carries its step's, which is how we know it. */
const unsent = new WeakSet<AbortSignal>()
/** The conversations whose latest request went out while a side request was open on its provider. */
const sentBesideBatch = new WeakMap<Conversation, boolean>()

export const awaitRequestOf = (stepSignal: AbortSignal): unknown => unsent.add(stepSignal)

type Send = () => AsyncIterable<Chunk>

/** In place of sending a request, it fails as a provider's would. */
async function* failWith(code: string, message: string): AsyncGenerator<Chunk> {
  yield { type: 'finish', reason: { kind: 'error', failure: { code, message } } }
}

/** The message as a model that does not think would have left it, or nothing if it held only thinking. */
function withoutThinking(message: HostMessage): HostMessage[] {
  const { replayState: _signatures, ...source } = message.source
  const content = message.content.filter(block => block.type !== 'reasoning')
  return content.length > 0 ? [{ ...message, source, content }] : []
}

/**
 * The request without the thinking that its provider would refuse, or undefined if it holds none.
 * The log cannot say this: an assistant message cannot be replaced, and its calls must stay with their results.
 */
async function withoutStaleThinking(
  llm: Llm,
  options: StreamOptions,
  thinking: SignedThinking,
): Promise<StreamOptions | undefined> {
  if (!thinking.refused && !bindsThinking(options)) return undefined
  const appendsTools = (await modelInfoOf(llm, options))?.toolUpdate !== undefined
  const isStale = (message: HostMessage): boolean =>
    hasSignedThinking(message) && thinking.isStale(message.id, appendsTools)
  if (!options.messages.some(isStale)) return undefined
  return { ...options, messages: options.messages.flatMap(each => (isStale(each) ? withoutThinking(each) : [each])) }
}

/** Sends a request with signed thinking. If the provider refuses a block after all, it goes again with none. */
async function* sendSigned(
  llm: Llm,
  options: StreamOptions,
  thinking: SignedThinking,
  send: Send,
): AsyncGenerator<Chunk> {
  const cleaned = await withoutStaleThinking(llm, options, thinking)
  // A new request comes through here again, with nothing left to clean.
  if (cleaned) return yield* llm.stream(cleaned)

  // A refusal may follow its usage, which must then not reach the host.
  let held: Chunk[] | undefined = []
  for await (const chunk of send()) {
    if (held && chunk.type === 'usage') {
      held.push(chunk)
      continue
    }
    if (held && chunk.type === 'finish' && isBindingRefusal(chunk.reason.failure?.message ?? '')) {
      thinking.giveUp(options.messages.filter(hasSignedThinking).map(message => message.id))
      const bare = await withoutStaleThinking(llm, options, thinking)
      if (bare) return yield* llm.stream(bare)
    }
    yield* held ?? []
    held = undefined
    yield chunk
  }
}

/** Sends a request after `work`. If that rewrites history, it has the host build the request again. */
async function* sendAfter(
  plugin: Plugin,
  session: Session,
  signal: AbortSignal | undefined,
  work: () => Promise<void>,
  send: Send,
): AsyncGenerator<Chunk> {
  const conversation = plugin.conversations.of(session)
  const { surface } = conversation.history
  const before = new Set(surface)
  await contained(conversation, work)
  signal?.throwIfAborted()
  if (surface.every(node => before.has(node)) || !plugin.conversations.holds(session)) return yield* send()
  yield* failWith(OUTDATED, 'dsh-context-steady has shrunk this request, so it is built again')
}

/** Sends a step's request. On a provider with one slot, our batches there end first, unless a step waits for one. */
function sendFirst(
  { conversations: { slots } }: Plugin,
  conversation: Conversation,
  route: Route,
  send: Send,
): AsyncIterable<Chunk> {
  const open = slots.on(route)
  sentBesideBatch.set(conversation, open.length > 0)
  if (open.length === 0 || !slots.isSingle(route, conversation.config)) return send()
  const afterGivingWay = async function* (): AsyncGenerator<Chunk> {
    await slots.giveWay(open.filter(batch => !batch.held))
    yield* send()
  }
  return afterGivingWay()
}

/** If a batch of ours may be why a step was refused, this ends it, and says that the step is worth another try. */
export async function gaveWayTo(
  plugin: Plugin,
  conversation: Conversation,
  failure: Failure,
  signal: AbortSignal,
): Promise<boolean> {
  const { slots } = plugin.conversations
  const { route } = conversation.history
  if (!route || !isBusy(failure)) return false
  if (!sentBesideBatch.get(conversation) && slots.on(route).length === 0) return false
  await slots.stepRefused(route)
  await waitFor(new Promise(() => {}), RELEASE_MS, { signal })
  return !signal.aborted
}

/** Only a step can take hidden text out of the history, and `/compact` may come before the next one. */
function holdsHidden(plugin: Plugin, conversation: Conversation, { messages }: StreamOptions): boolean {
  const ids = new Set([...conversation.history.hidden.inView].map(node => node.id))
  return messages.some(message => ids.has(message.id)) && mayHide(plugin, conversation)
}

const refuseHidden: Send = () =>
  failWith('CONTEXT_HIDDEN', 'this would send text that you have hidden. Send a message first, which takes it out')

/** Whether this is the first try of the request that the latest step makes, and it is at the ceiling. */
function isStepAtCeiling(conversation: Conversation, { signal }: StreamOptions): boolean {
  if (!signal || !unsent.delete(signal)) return false
  return !conversation.broken && pressure(conversation.situation()) >= 1
}

export function dispatch(plugin: Plugin, options: StreamOptions, next: Send): AsyncIterable<Chunk> {
  const { ctx, conversations } = plugin
  const session = options.sessionId === undefined ? undefined : ctx.get('sessions')?.get(options.sessionId)
  if (!session || !conversations.holds(session)) return next()
  const conversation = conversations.of(session)
  const { thinking, hidden } = conversation.history
  try {
    const signed = options.messages.some(hasSignedThinking)
    const sendAsIs: Send = signed ? () => sendSigned(ctx.llm, options, thinking, next) : next
    if (options.purpose !== undefined) return holdsHidden(plugin, conversation, options) ? refuseHidden() : sendAsIs()
    const { signal } = options
    // The user may have hidden something since the step began: while it waited, or before a retry.
    const sendUnlessHidden: Send = () => {
      if (hidden.inView.size === 0) return sendAsIs()
      return sendAfter(plugin, session, signal, () => hideFromView(plugin, session), sendAsIs)
    }
    const send: Send = () => sendFirst(plugin, conversation, options, sendUnlessHidden)
    if (!isStepAtCeiling(conversation, options)) return send()
    return sendAfter(plugin, session, signal, () => rewrite(plugin, { session, signal: signal!, incoming: 0 }), send)
  } catch (error) {
    conversation.report(error)
    return next()
  }
}
