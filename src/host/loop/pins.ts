import type { History } from '../../core/conversation/history.ts'
import { pinNote } from '../../core/pin/note.ts'
import type { Events, HostMessage } from '../dsh.ts'
import { haltOf } from '../health.ts'
import { dialectOf } from '../log/dialect.ts'
import { noteMessage } from '../log/writer.ts'
import type { Plugin } from '../plugin.ts'
import { contained } from './rewrite.ts'

/** A step with no messages of its own is otherwise the end of its turn, and a note must not start another request. */
function awaitsAnswer(history: History): boolean {
  const last = history.log.at(-1)
  return last?.kind === 'result' && last.turn === history.turn
}

/** Appends a note to a step's messages when the pins in force are not those in the model's view. */
export function installPins(plugin: Plugin): void {
  const withNote: Events['agent/pre-step'] = async ({ agent: { session } }, next) => {
    const decision = await next()
    const conversation = plugin.conversations.of(session)
    const { history, header } = conversation
    if (history.pins.made === 0 || haltOf(plugin, conversation)) return decision
    const { messages } = decision as { readonly messages?: readonly HostMessage[] }
    if (!messages || (messages.length === 0 && !awaitsAnswer(history))) return decision
    const text = await contained(conversation, () => pinNote(history))
    if (!text) return decision
    const note = noteMessage(dialectOf(header.version)!, text, plugin.language.phrases.pins.noteSummary)
    return { ...decision, messages: [...messages, note] }
  }
  plugin.onFirst('agent/pre-step', withNote)
}
