/** Puts our settings where each generation of DSH has them. The Context tab shows the same form. */
import type { ReactElement } from 'react'
import type { Form } from '../../core/config/form.ts'
import type { Context, SettingsSection, SlotEntry } from '../dsh.ts'
import { fillSlot, h, refresh, usePhrases } from '../kit.ts'
import { lazily } from '../lazily.ts'
import { Disclosure, hint } from '../parts/controls.ts'

const NAMESPACE = 'context-steady'

const SettingsForm = lazily(async () => (await import('./form.ts')).SettingsForm)
let section: SettingsSection<Form> | undefined

export function Settings(): ReactElement {
  const { settings } = usePhrases()
  return section ? h(SettingsForm, { section }) : hint(settings.readOnly)
}

/** One of the cards under Settings, Plugins, up to DSH 0.1.5. */
function Card(): ReactElement {
  const summary = h('strong', null, usePhrases().settings.title)
  return h('div', { className: 'dshcs dshcs-settings' }, h(Disclosure, { summary }, h(Settings)))
}

function offer(ctx: Context, entry: SlotEntry, given: SettingsSection<Form>, View: () => ReactElement): void {
  section = given
  // A change of settings logs nothing, so no projection tells the footer or the tab of it.
  ctx.effect(() => given.subscribe(refresh))
  fillSlot(ctx, entry, View)
}

export function installSettings(ctx: Context): void {
  ctx.inject(['settingsScope'], scope => {
    const entry = { name: 'settings.plugin.item', key: NAMESPACE }
    offer(scope, entry, scope.settingsScope.bind({ namespace: NAMESPACE }), Card)
  })
  ctx.inject(['configForms'], scope => {
    const entry = { name: 'plugins.bundle.config', key: 'dsh-context-steady' }
    offer(scope, entry, scope.configForms.get(NAMESPACE), Settings)
  })
}
