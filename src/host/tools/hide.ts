import type { HideCommand } from '../../core/log/command.ts'
import { formatRef } from '../../core/log/refs.ts'
import type { Halt } from '../../core/state/problems.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import { haltedBy } from '../../report/problems.ts'
import type { Conversation } from '../conversation.ts'
import type { CommandResult } from '../dsh.ts'
import { mayHide } from '../loop/rewrite.ts'
import { loadedPlugins } from '../older-plugins.ts'
import type { Plugin } from '../plugin.ts'

/** DSH's own plugin that sends the raw log along with requests to DeepSeek. */
const LOG_UPLOAD = 'session-log-deepseek'

/** It only checks and replies. The command takes effect through the log, once it has succeeded. */
export function hide(
  plugin: Plugin,
  t: Phrases,
  conversation: Conversation,
  command: HideCommand,
  halt: Halt | undefined,
): CommandResult {
  const { history } = conversation
  const { verb, citation } = command
  const { ref } = citation
  if (verb === 'hide' && halt && !mayHide(plugin, conversation)) throw haltedBy(t, halt)
  history.hidden.check(verb, citation, history.turnOpen ? history.turn : undefined)
  const what = ref.kind === 'turns' ? t.common.turns(ref.first, Math.min(ref.last, history.turn)) : t.hide.aResult
  if (verb === 'unhide') return { kind: 'success', text: t.hide.unhidden(what) }
  const uploads = loadedPlugins(plugin.ctx, plugin.identity).includes(LOG_UPLOAD)
  const lines = [t.hide.hidden(what), t.hide.howToUnhide(formatRef(ref)), ...(uploads ? [t.hide.uploaded] : [])]
  return { kind: 'success', text: lines.join('\n') }
}
