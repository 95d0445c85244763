import { setImmediate as tick } from 'node:timers/promises'
import { tokensOf } from '../../core/log/message.ts'
import { pressure } from '../../core/policy/situation.ts'
import { recallNote } from '../../core/search/note/note.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import type { Conversation } from '../conversation.ts'
import type { Events, HostMessage, Session } from '../dsh.ts'
import { haltOf } from '../health.ts'
import { decodeMessage } from '../log/decode.ts'
import { dialectOf } from '../log/dialect.ts'
import { noteMessage } from '../log/writer.ts'
import type { Plugin } from '../plugin.ts'

/** Characters to index at a time: a few milliseconds of work. */
const SLICE_CHARS = 50_000
/**
 * The most that a prompt waits for, which is a tenth of a second or so. Only a long conversation that has just been
 * resumed is further behind, and then that one prompt gets no note.
 */
const CATCH_UP_CHARS = 2_000_000

/** Brings a conversation's index and its known credentials up to date, between the process's other work. */
export async function indexInSlices(
  { index, history }: Conversation,
  isWanted: () => boolean,
  ref: boolean,
): Promise<void> {
  while (!history.credentials.readOn(SLICE_CHARS) || !index.log.isComplete) {
    await tick(undefined, { ref })
    if (!isWanted()) return
    index.log.grow(SLICE_CHARS)
  }
}

const hasFolded = ({ history }: Conversation): boolean => history.foldStep > 0

function noteFor(conversation: Conversation, messages: readonly HostMessage[], t: Phrases): HostMessage | undefined {
  const prompts = messages.map(message => decodeMessage('user/message', message, -1, false))
  const prompt = prompts.findLast(message => message.source === 'user')
  if (!prompt) return undefined
  const { config, history, index, header } = conversation
  const budget = config.recall.maxTokens / Math.max(1, history.scale)
  const incoming = budget + tokensOf(prompts)
  if (pressure(conversation.situation(incoming)) >= 1) return undefined
  index.log.grow(CATCH_UP_CHARS)
  const note = index.log.isComplete ? recallNote(conversation, prompt.text, budget) : undefined
  if (!note) return undefined
  return noteMessage(dialectOf(header.version)!, note.text, t.recall.noteSummary(note.passages))
}

/** Appends a recall note to a step's messages, and keeps the index growing once a conversation has folded. */
export function installRecall(plugin: Plugin): void {
  const { conversations } = plugin
  const indexing = new WeakSet<Session>()

  const keepUp = (session: Session, conversation: Conversation): void => {
    if (indexing.has(session)) return
    indexing.add(session)
    void indexInSlices(conversation, () => conversations.holds(session), false)
      .catch((error: unknown) => conversation.report(error, 'recall: '))
      .finally(() => indexing.delete(session))
  }

  const withNote: Events['agent/pre-step'] = async ({ agent: { session } }, next) => {
    const decision = await next()
    const conversation = conversations.of(session)
    if (!hasFolded(conversation) || haltOf(plugin, conversation)) return decision
    try {
      const { messages = [] } = decision as { readonly messages?: readonly HostMessage[] }
      const note = conversation.config.recall.auto
        ? noteFor(conversation, messages, plugin.language.phrases)
        : undefined
      keepUp(session, conversation)
      return note ? { ...decision, messages: [...messages, note] } : decision
    } catch (error) {
      conversation.report(error, 'recall: ')
      return decision
    }
  }
  plugin.onFirst('agent/pre-step', withNote)
}
