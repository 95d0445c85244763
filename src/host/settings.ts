/** The keys that DSH's settings page can change. The form has the config's own shape, so both name a key alike. */
import Schema from 'schemastery'
import { Config } from '../core/config.ts'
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

/** DSH's settings take only this kind of schema. Its values are checked by `Config` as well. */
function formSchema(): Schema {
  return Schema.object({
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
}

export type Form = Pick<Config, 'enabled' | 'qualityWindowTokens' | 'reserveRatio' | 'showStatus'> & {
  readonly recall: Pick<Config['recall'], 'auto'>
  readonly digest: { readonly llm: Pick<Config['digest']['llm'], 'provider' | 'model'> }
}

/**
 * The schema that DSH loads us with. From 0.1.7 on it builds the form from this, writes a change to the profile and
 * loads the plugin again. So it has the form's shape, but `Config` does the checking.
 */
export const LoaderConfig: Pick<typeof Config, '~standard'> = Object.defineProperty(formSchema(), '~standard', {
  value: Config['~standard'],
}) as Schema & typeof Config

function formOf({ enabled, qualityWindowTokens, reserveRatio, showStatus, recall, digest }: Config): Form {
  const llm = { provider: digest.llm.provider, model: digest.llm.model }
  return { enabled, qualityWindowTokens, reserveRatio, showStatus, recall: { auto: recall.auto }, digest: { llm } }
}

/** @throws if the result is no valid config, naming the key. */
function withForm({ catalog, ...profile }: Config, form: Form): Config {
  const recall = { ...profile.recall, ...form.recall }
  const digest = { ...profile.digest, ...form.digest, llm: { ...profile.digest.llm, ...form.digest.llm } }
  return { ...Config.parse({ ...profile, ...form, recall, digest }), catalog }
}

/** Up to 0.1.5, settings lie over the profile in a file of their own, and we apply each change ourselves. */
function followSection(plugin: Plugin, scope: Context<'settings'>): void {
  const { profile } = plugin
  const validate = (form: Form): void => void withForm(profile, form)
  const section = scope.settings.register!(NAMESPACE, formSchema(), { base: formOf(profile), validate })
  const apply = (): void => plugin.reconfigure(withForm(profile, section.get()))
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
