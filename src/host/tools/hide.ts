import type { HideCommand } from '../../core/log/command.ts'
import { formatRef } from '../../core/log/refs.ts'
import { Refusal } from '../../core/log/refusal.ts'
import type { Halt } from '../../core/state/problems.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import { describeProblem } from '../../report/problems.ts'
import type { Conversation } from '../conversation.ts'
import type { CommandResult } from '../dsh.ts'
import { loadedPlugins } from '../older-plugins.ts'
import type { Plugin } from '../plugin.ts'

/** DSH's own plugin that sends the raw log along with requests to DeepSeek. */
const LOG_UPLOAD = 'session-log-deepseek'

/** It only checks and replies. The command takes effect through the log, once it has succeeded. */
export function hide(
  plugin: Plugin,
  t: Phrases,
  { history }: Conversation,
  command: HideCommand,
  halt: Halt | undefined,
): CommandResult {
  const { verb, citation } = command
  const { ref } = citation
  if (verb === 'hide' && halt && halt.kind !== 'off') {
    throw new Refusal({ kind: 'halted', why: describeProblem(t, halt) })
  }
  history.hidden.check(verb, citation, history.turnOpen ? history.turn : undefined)
  const what = ref.kind === 'turns' ? t.common.turns(ref.first, Math.min(ref.last, history.turn)) : t.hide.aResult
  if (verb === 'unhide') return { kind: 'success', text: t.hide.unhidden(what) }
  const uploads = loadedPlugins(plugin.ctx, plugin.identity).includes(LOG_UPLOAD)
  const lines = [t.hide.hidden(what), t.hide.howToUnhide(formatRef(ref)), ...(uploads ? [t.hide.uploaded] : [])]
  return { kind: 'success', text: lines.join('\n') }
}
