/** The keys that DSH's settings page can change. The form has the config's own shape, so both name a key alike. */
import Schema from 'schemastery'
import { Config } from '../core/config/config.ts'
import { formOf, withForm } from '../core/config/form.ts'
import type { Context } from './dsh.ts'
import { afterOlderPlugins } from './older-plugins.ts'
import type { Plugin } from './plugin.ts'

/** Our row's id, which later hosts use for our settings too. */
const NAMESPACE = 'context-steady'

/** From 0.1.7 on, DSH offers a key for editing if it has this mark. */
function editable<Field extends Schema>(field: Field): Field {
  Object.assign(field.meta, { volatile: true })
  return field
}

/** DSH's settings take only this kind of schema. We use the original, as a copy of DSH's fork could shadow its own. */
const FORM = Schema.object({
  enabled: editable(Schema.boolean()),
  qualityWindowTokens: editable(Schema.number()),
  // The page shows the ceiling, which follows from these two.
  reserveRatio: editable(Schema.number()),
  recall: Schema.object({ auto: editable(Schema.boolean()) }),
  digest: Schema.object({
    llm: Schema.object({ provider: editable(Schema.string()), model: editable(Schema.string()) }),
  }),
  showStatus: editable(Schema.boolean()),
})

/**
 * The schema that DSH loads us with. From 0.1.7 on it builds our settings from this one's shape, writes a change to the
 * profile, and loads the plugin again. It checks a config only through `~standard`, so there `Config` takes over.
 * That also makes the vendor `zod`. Were it `schemastery`, DSH would not load us again for a change to an editable key.
 */
export const LoaderConfig: Pick<typeof Config, '~standard'> = Object.defineProperty(FORM, '~standard', {
  value: Config['~standard'],
}) as Schema & typeof Config

/** Up to 0.1.5, settings lie over the profile in a file of their own, and we apply each change ourselves. */
function followSection(plugin: Plugin, scope: Context<'settings'>): void {
  const { profile } = plugin
  // With a strict schema, the host would refuse the whole section for one slip in that file.
  const section = scope.settings.register!(NAMESPACE, Schema.any(), { base: formOf(profile) })
  const apply = (): void => {
    const { config, refused } = withForm(profile, section.get())
    plugin.badSettings = refused
    plugin.reconfigure(config)
  }
  apply()
  scope.effect(() => section.watch(apply))
}

export function installSettings(plugin: Plugin): void {
  const { ctx, language, check } = plugin
  ctx.inject(['settings'], scope => {
    const { settings } = scope
    const readLanguage = (): void => plugin.offer("DSH's language", () => language.readSetting(settings))
    // DSH's locale plugin may load after us.
    afterOlderPlugins(ctx, readLanguage)
    check.listeners.on(scope, 'settings/document-updated', name => {
      // The event comes just before the new value is in force.
      if (name === 'locale') queueMicrotask(readLanguage)
    })
    plugin.offer('the settings page', () => {
      if (settings.register) followSection(plugin, scope)
      // We bring our own page, so DSH is not to generate one.
      else scope.effect(() => settings.configure!({ auto: false }, ctx.fiber))
    })
  })
}
