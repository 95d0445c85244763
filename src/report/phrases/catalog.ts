/** All that a person reads, in each language. The browser loads this folder too, so it imports only types. */
import { account } from './account.ts'
import type { Both, Language } from './both.ts'
import { chat } from './chat.ts'
import { common } from './common.ts'
import { doctor } from './doctor.ts'
import { footer } from './footer.ts'
import { hide } from './hide.ts'
import { memory } from './memory.ts'
import { money } from './money.ts'
import { panel } from './panel.ts'
import { pins } from './pins.ts'
import { problems } from './problems.ts'
import { recall } from './recall.ts'
import { refusals } from './refusals.ts'
import { replies } from './replies.ts'
import { settings } from './settings.ts'
import { show } from './show.ts'
import { status } from './status.ts'
import { tab } from './tab.ts'

const CATALOG = {
  account,
  chat,
  common,
  doctor,
  footer,
  hide,
  memory,
  money,
  panel,
  pins,
  problems,
  recall,
  refusals,
  replies,
  settings,
  show,
  status,
  tab,
}

type In<Area> = { readonly [Name in keyof Area]: Area[Name] extends Both<infer Phrase> ? Phrase : never }

/** The catalog in one language. By convention it is called `t`. */
export type Phrases = { readonly [Area in keyof typeof CATALOG]: In<(typeof CATALOG)[Area]> }

function mapValues<From, To>(record: Readonly<Record<string, From>>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]))
}

function column(language: Language): Phrases {
  const areas: Readonly<Record<string, Readonly<Record<string, Both<unknown>>>>> = CATALOG
  return mapValues(areas, area => mapValues(area, phrase => phrase[language])) as unknown as Phrases
}

export const PHRASES: Both<Phrases> = { en: column('en'), zh: column('zh') }

/** The language for one of DSH's locales. Those that we lack get English, as they do in DSH. */
export function languageOf(locale: string): Language {
  return /^zh\b/i.test(locale) ? 'zh' : 'en'
}
