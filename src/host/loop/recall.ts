import { setImmediate as tick } from 'node:timers/promises'
import { tokensOf } from '../../core/log/message.ts'
import { pressure } from '../../core/policy/situation.ts'
import { recallNote, type RecallNote } from '../../core/search/note/note.ts'
import { seeksAnswer } from '../../core/search/note/relevance.ts'
import type { Other } from '../../core/search/other.ts'
import { Reach } from '../../core/search/reach.ts'
import type { Conversation } from '../conversation.ts'
import type { HostMessage } from '../dsh.ts'
import { haltOf } from '../health.ts'
import { decodeMessage } from '../log/decode.ts'
import { dialectOf } from '../log/dialect.ts'
import { noteMessage } from '../log/writer.ts'
import type { Plugin } from '../plugin.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { waitFor } from './deadline.ts'
import { contained } from './rewrite.ts'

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

/** How long a question waits for the workspace: for what has just changed, and in all. After that it goes without. */
const WORKSPACE_MS = { catchUp: 50, inAll: 300 }

/** A subagent's task is no question of the person's. */
function workspaceToRecall({ workspaces }: Plugin, conversation: Conversation): Workspace | undefined {
  const mayRecall = conversation.config.recall.auto && conversation.header.origin !== 'subagent'
  return mayRecall && workspaces.isOn(conversation.header, conversation.config)
    ? workspaces.of(conversation)
    : undefined
}

/** Starts to read the workspace in the background, so that it is ready when a question comes. */
export function prepareRecall(plugin: Plugin, conversation: Conversation): void {
  void contained(
    conversation,
    () => haltOf(plugin, conversation) ?? workspaceToRecall(plugin, conversation)?.catchUp(conversation.header.id),
  )
}

const hasFolded = ({ history }: Conversation): boolean => history.foldStep > 0

async function recalled(
  plugin: Plugin,
  conversation: Conversation,
  prompt: string,
  budget: number,
  signal: AbortSignal,
): Promise<RecallNote | undefined> {
  const find = (others: readonly Other[]): RecallNote | undefined =>
    recallNote(new Reach(conversation, others), prompt, budget)
  const workspace = workspaceToRecall(plugin, conversation)
  if (!workspace || !seeksAnswer(prompt)) return hasFolded(conversation) ? find([]) : undefined
  const withOthers = async (): Promise<{ note: RecallNote | undefined }> => {
    await waitFor(workspace.catchUp(conversation.header.id), WORKSPACE_MS.catchUp)
    return { note: await workspace.current(conversation.header.id, find, note => note?.from ?? []) }
  }
  return ((await waitFor(withOthers(), WORKSPACE_MS.inAll, { signal })) ?? { note: find([]) }).note
}

async function noteFor(
  plugin: Plugin,
  conversation: Conversation,
  messages: readonly HostMessage[],
  signal: AbortSignal,
): Promise<HostMessage | undefined> {
  const prompts = messages.map(message => decodeMessage('user/message', message, -1, false))
  const prompt = prompts.findLast(message => message.source === 'user')
  const { config, history, index, header } = conversation
  if (!prompt || !config.recall.auto) return undefined
  const budget = config.recall.maxTokens / Math.max(1, history.scale)
  if (pressure(conversation.situation(budget + tokensOf(prompts))) >= 1) return undefined
  index.log.grow(CATCH_UP_CHARS)
  const note = index.log.isComplete ? await recalled(plugin, conversation, prompt.text, budget, signal) : undefined
  if (!note) return undefined
  const summary = plugin.language.phrases.recall.noteSummary(note.passages, note.from.length)
  return noteMessage(dialectOf(header.version)!, note.text, summary)
}

/** Appends a recall note to a step's messages, and keeps the indexes growing once there is anything to recall. */
export function installRecall(plugin: Plugin): void {
  const { conversations } = plugin
  const indexing = new WeakSet<Conversation>()
  const keepUp = (conversation: Conversation): void => {
    if (indexing.has(conversation)) return
    indexing.add(conversation)
    void indexInSlices(conversation, () => !conversation.isClosed, false)
      .catch((error: unknown) => conversation.report(error, 'recall: '))
      .finally(() => indexing.delete(conversation))
  }

  plugin.onMessages('recall', async (conversation, messages, signal) => {
    const hasAny = hasFolded(conversation) || workspaceToRecall(plugin, conversation)
    if (!hasAny || haltOf(plugin, conversation)) return messages
    const note = await noteFor(plugin, conversation, messages, signal)
    keepUp(conversation)
    return note ? [...messages, note] : messages
  })
  plugin.onFirst('session/created', session => {
    const isWanted = (): boolean =>
      conversations.holds(session) && plugin.workspaces.isOn(session.header, plugin.config)
    void conversations.sidecar.ready.then(() => isWanted() && prepareRecall(plugin, conversations.of(session)))
  })
}
