import type { History } from '../../core/log/history.ts'
import { pinNote } from '../../core/notes/pins/note.ts'
import type { Conversation } from '../conversation.ts'
import type { Events, HostMessage, Session } from '../dsh.ts'
import { haltOf } from '../health.ts'
import { dialectOf } from '../log/dialect.ts'
import { appendNote, noteMessage } from '../log/writer.ts'
import type { Plugin } from '../plugin.ts'
import { contained, targetOf } from './rewrite.ts'

/** A step with no messages of its own is otherwise the end of its turn, and a note must not start another request. */
function awaitsAnswer(history: History): boolean {
  const last = history.log.at(-1)
  return last?.kind === 'result' && last.turn === history.turn
}

function noteFor(plugin: Plugin, conversation: Conversation): HostMessage | undefined {
  const { pins, header } = conversation
  const text = pins.made > 0 && !haltOf(plugin, conversation) && pinNote(conversation)
  return text ? noteMessage(dialectOf(header.version)!, text, plugin.language.phrases.pins.noteSummary) : undefined
}

/** Gives the pins to the retry of a request that native compaction has taken them out of. */
export function restorePins(plugin: Plugin, session: Session): void {
  const note = noteFor(plugin, plugin.conversations.of(session))
  if (note) appendNote(targetOf(plugin, session), note)
}

/** Appends a note to a step's messages when the pins in force are not those in the model's view. */
export function installPins(plugin: Plugin): void {
  const withNote: Events['agent/pre-step'] = async ({ agent: { session } }, next) => {
    const decision = await next()
    const conversation = plugin.conversations.of(session)
    const { messages } = decision as { readonly messages?: readonly HostMessage[] }
    if (!messages || (messages.length === 0 && !awaitsAnswer(conversation.history))) return decision
    const note = await contained(conversation, () => noteFor(plugin, conversation))
    return note ? { ...decision, messages: [...messages, note] } : decision
  }
  plugin.onFirst('agent/pre-step', withNote)
}
