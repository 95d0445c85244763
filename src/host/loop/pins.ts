import type { History } from '../../core/log/history.ts'
import { pinNote } from '../../core/notes/pins/note.ts'
import { isFromParent, parentNote } from '../../core/state/parent-note.ts'
import type { Conversation } from '../conversation.ts'
import type { HostMessage, Session } from '../dsh.ts'
import { haltOf } from '../health.ts'
import { dialectOf } from '../log/dialect.ts'
import { appendNote, noteMessage } from '../log/writer.ts'
import type { Plugin } from '../plugin.ts'
import { targetOf } from './rewrite.ts'

/** A step with no messages of its own is otherwise the end of its turn, and a note must not start another request. */
function awaitsAnswer(history: History): boolean {
  const last = history.log.at(-1)
  return last?.kind === 'result' && last.turn === history.turn
}

/** By subagent, its parent's pins and rules as they were when its turn began. */
const inherited = new WeakMap<Conversation, { readonly turn: number; readonly text: string | undefined }>()

/** A subagent that was forked holds its parent's history, and with it the pins and rules. */
const startsAfresh = ({ header, history }: Conversation): boolean =>
  header.origin === 'subagent' && history.inheritedSteps === 0

/** The nearest conversation above that holds the user's words, if it is open. */
function rootOf(plugin: Plugin, conversation: Conversation): Conversation | undefined {
  if (!startsAfresh(conversation)) return conversation
  const parent = plugin.ctx.get('sessions')?.get(conversation.header.parentSession ?? '')
  return parent && rootOf(plugin, plugin.conversations.of(parent))
}

/** The note for a subagent that does not see its parent's pins and rules, or sees outdated ones. */
function fromParent(plugin: Plugin, conversation: Conversation): string | undefined {
  const { log, surface, turn } = conversation.history
  if (inherited.get(conversation)?.turn !== turn) {
    const [root, last] = [rootOf(plugin, conversation), log.findLast(isFromParent)]
    const text = root?.config.enabled ? parentNote(root, last !== undefined) : last?.text
    inherited.set(conversation, { turn, text })
  }
  const { text } = inherited.get(conversation)!
  return text === surface.findLast(isFromParent)?.text ? undefined : text
}

function noteFor(plugin: Plugin, conversation: Conversation): HostMessage | undefined {
  if (haltOf(plugin, conversation)) return undefined
  const text = pinNote(conversation) ?? (startsAfresh(conversation) ? fromParent(plugin, conversation) : undefined)
  return text
    ? noteMessage(dialectOf(conversation.header.version)!, text, plugin.language.phrases.pins.noteSummary)
    : undefined
}

/** Gives the pins to the retry of a request that native compaction has taken them out of. */
export function restorePins(plugin: Plugin, session: Session): void {
  const note = noteFor(plugin, plugin.conversations.of(session))
  if (note) appendNote(targetOf(plugin, session), note)
}

/** Appends a note to a step's messages when the pins in force are not those in the model's view. */
export function installPins(plugin: Plugin): void {
  plugin.onMessages('pins', (conversation, messages) => {
    const note = (messages.length > 0 || awaitsAnswer(conversation.history)) && noteFor(plugin, conversation)
    return note ? [...messages, note] : messages
  })
}
