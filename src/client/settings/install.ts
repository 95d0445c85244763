/** Puts our settings where each generation of DSH has them. */
import type { Form } from '../../core/config/form.ts'
import type { Context, SettingsSection, SlotEntry } from '../dsh.ts'
import { fillSlot, h, kit } from '../kit.ts'
import { lazily } from '../lazily.ts'

const NAMESPACE = 'context-steady'

const Card = lazily(async () => (await import('./card.ts')).SettingsCard)
const Page = lazily(async () => (await import('./card.ts')).SettingsForm)

function offer(ctx: Context, entry: SlotEntry, section: SettingsSection<Form>, View: typeof Card): void {
  // A change of settings logs nothing, so no projection tells the footer or the tab of it.
  ctx.effect(() => section.subscribe(() => kit.outdated.dispatchEvent(new Event('change'))))
  fillSlot(ctx, entry, () => h(View, { section }))
}

export function installSettings(ctx: Context): void {
  ctx.inject(['settingsScope'], scope => {
    offer(
      scope,
      { name: 'settings.plugin.item', key: NAMESPACE },
      scope.settingsScope.bind({ namespace: NAMESPACE }),
      Card,
    )
  })
  ctx.inject(['configForms'], scope => {
    offer(scope, { name: 'plugins.bundle.config', key: 'dsh-context-steady' }, scope.configForms.get(NAMESPACE), Page)
  })
}
