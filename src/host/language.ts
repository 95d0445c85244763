import { z } from 'zod'
import type { Language } from '../report/phrases/both.ts'
import { languageOf, PHRASES } from '../report/phrases/catalog.ts'
import type { Phrases } from '../report/phrases/catalog.ts'
import type { Context } from './dsh.ts'

const LocaleSettings = z.object({ preference: z.string() })

/** The language of what the host's side says to people. Nothing that the model reads may depend on it. */
export class PersonsLanguage {
  private chosen: Language | undefined
  /** Until the person chooses one, DSH goes by the browser's language, which only a browser can tell us. */
  private browsers: Language = 'en'
  private readonly watchers = new Set<() => void>()

  get phrases(): Phrases {
    return PHRASES[this.chosen ?? this.browsers]
  }

  /** Reads DSH's setting. `describe` is the one call for that which all hosts have. */
  readSetting(settings: Context<'settings'>['settings']): void {
    const section = settings.describe().find(({ ns }) => ns === 'locale')
    const preference = LocaleSettings.safeParse(section?.value).data?.preference
    this.change(() => (this.chosen = preference === undefined ? undefined : languageOf(preference)))
  }

  browserShows(language: Language): void {
    this.change(() => (this.browsers = language))
  }

  watch(changed: () => void): () => void {
    this.watchers.add(changed)
    return () => this.watchers.delete(changed)
  }

  private change(set: () => unknown): void {
    const before = this.phrases
    set()
    if (this.phrases !== before) for (const changed of this.watchers) changed()
  }
}
