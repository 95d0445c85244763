/** What `client.ts` loads at start: the rows in Chat, and the places where the larger views load when shown. */
import { installCards } from './chat/cards.ts'
import { installRows } from './chat/rows.ts'
import { installCommands } from './commands.ts'
import type { Context } from './dsh.ts'
import { connect, fillSlot } from './kit.ts'
import { lazily } from './lazily.ts'
import { tabLabel } from './place.ts'
import { installSettings } from './settings/install.ts'
import { STYLES } from './styles.ts'

export const name = 'context-steady-views'
export const inject = ['slots']

export const Panel = lazily(async () => (await import('./panel/panel.ts')).Panel)
const Tab = lazily(async () => (await import('./tab/tab.ts')).Tab)

export function apply(ctx: Context, kit: ContextSteady.Kit): void {
  connect(kit)
  ctx.effect(() => {
    const style = document.head.appendChild(Object.assign(document.createElement('style'), { textContent: STYLES }))
    return () => style.remove()
  })
  installCommands(ctx)
  // dsh-context has a tab of the same name at order 20. Each finds its own as long as ours comes after.
  fillSlot(ctx, { name: 'conversation.view', id: 'context-steady', order: 25, label: tabLabel }, Tab)
  installRows(ctx)
  installCards(ctx)
  installSettings(ctx)
}
