/** The settings as the page shows them, and how a change is written to the config's keys. */
import type { Form } from '../../core/config/form.ts'
import type { SettingsSection } from '../dsh.ts'

/** Under this, DSH's own system prompt and tools leave no room for a conversation. */
export const MIN_CEILING = 16_000

export interface Draft {
  readonly enabled: boolean
  /** As typed. */
  readonly ceiling: string
  readonly recall: boolean
  readonly model: string
  readonly provider: string
  readonly footer: boolean
}

const PATHS: Readonly<Record<keyof Draft, readonly [string, ...string[]]>> = {
  enabled: ['enabled'],
  ceiling: ['qualityWindowTokens'],
  recall: ['recall', 'auto'],
  model: ['digest', 'llm', 'model'],
  provider: ['digest', 'llm', 'provider'],
  footer: ['showStatus'],
}

/** A comma only ever groups thousands: `16,5k` could mean 16,500 or 165,000. */
const NUMBER = /^(?:(\d{1,3}(?:[, _]\d{3}){1,2})|(\d{1,9}(?:\.\d+)?)\s*([k千w万m]?))\s*(?:tokens?)?$/
const FACTORS: Readonly<Record<string, number>> = { '': 1, k: 1e3, 千: 1e3, w: 1e4, 万: 1e4, m: 1e6 }

export function draftOf({ enabled, qualityWindowTokens, reserveRatio, recall, digest, showStatus }: Form): Draft {
  const ceiling = String(Math.floor(qualityWindowTokens * (1 - reserveRatio)))
  const { model, provider } = digest.llm
  return { enabled, ceiling, recall: recall.auto, model, provider, footer: showStatus }
}

/** What `Config` asks of the two numbers. It cannot be loaded in the browser, so a test holds these to it. */
const IN_RANGE: Readonly<Record<string, (value: number) => boolean>> = {
  qualityWindowTokens: tokens => Number.isSafeInteger(tokens) && tokens >= 1000,
  reserveRatio: ratio => ratio >= 0 && ratio <= 0.9,
}

/** The values in force, as `withForm` has them: where the file's is empty or bad, that is the profile's. */
export function formIn(section: SettingsSection<Form>): Form | undefined {
  const { value, base } = section.getSnapshot()
  if (!value) return undefined
  const isUnusable = (path: readonly string[]): boolean => {
    const given = valueAt(value, path)
    return typeof given !== typeof valueAt(base, path) || IN_RANGE[path.join('.')]?.(given as number) === false
  }
  const unusable = [...Object.values(PATHS), ['reserveRatio']].filter(isUnusable)
  const form = unusable.reduce((mended, path) => withValueAt(mended, path, valueAt(base, path)) as Form, value)
  const isInDoubt = typeof (value.enabled ?? true) !== 'boolean'
  return { ...form, enabled: form.enabled && !isInDoubt }
}

/** The tokens in `180000`, `180,000`, `180k` or `18万`, if they can be a ceiling. */
export function ceilingOf(typed: string): number | undefined {
  const plain = typed.normalize('NFKC').toLowerCase().trim()
  const [, grouped, amount, unit = ''] = NUMBER.exec(plain) ?? []
  const tokens = Math.round(Number(amount ?? grouped?.replace(/\D/g, '')) * FACTORS[unit]!)
  return tokens >= MIN_CEILING ? tokens : undefined
}

function valueAt(data: unknown, path: readonly string[]): unknown {
  return path.reduce((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], data)
}

function withValueAt(data: unknown, [key, ...rest]: readonly string[], value: unknown): unknown {
  return key === undefined ? value : { ...(data as object), [key]: withValueAt(valueAt(data, [key]), rest, value) }
}

/**
 * Writes the fields that `changes` names, so that the others go on following the profile.
 * @returns whether DSH took them all. It reports a refusal in no other way than by keeping the old value.
 */
export async function save(section: SettingsSection<Form>, changes: Partial<Draft>): Promise<boolean> {
  const form = formIn(section)!
  const edits = Object.entries(changes).map(([name, given]) => {
    const value = name === 'ceiling' ? Math.ceil(ceilingOf(String(given))! / (1 - form.reserveRatio)) : given
    return { op: 'set' as const, path: PATHS[name as keyof Draft], value }
  })
  if (section.mutate) {
    await section.mutate(edits)
  } else {
    for (const { path, value } of edits) {
      const [key] = path
      const stored = withValueAt(section.getSnapshot().user, path, value)
      await section.set(key, valueAt(stored, [key]))
    }
  }
  return edits.every(({ path, value }) => valueAt(section.getSnapshot().value, path) === value)
}

/** Takes back all that was set on this page, and says whether DSH did. */
export async function reset(section: SettingsSection<Form>): Promise<boolean> {
  const paths = Object.values(PATHS)
  if (section.mutate) await section.mutate(paths.map(path => ({ op: 'unset', path })))
  else for (const key of new Set(paths.map(([top]) => top))) await section.unset(key)
  const { value, base } = section.getSnapshot()
  return paths.every(path => valueAt(value, path) === valueAt(base, path))
}
