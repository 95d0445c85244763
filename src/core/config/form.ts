/** The keys of the settings page, laid over the profile's. People also edit that section by hand. */
import { Config } from './config.ts'

export type Form = Pick<Config, 'enabled' | 'qualityWindowTokens' | 'reserveRatio' | 'showStatus'> & {
  readonly recall: Pick<Config['recall'], 'auto'>
  readonly digest: { readonly llm: Pick<Config['digest']['llm'], 'provider' | 'model'> }
}

type Leaf = readonly [path: readonly string[], value: unknown]

export function formOf({ enabled, qualityWindowTokens, reserveRatio, showStatus, recall, digest }: Config): Form {
  const llm = { provider: digest.llm.provider, model: digest.llm.model }
  return { enabled, qualityWindowTokens, reserveRatio, showStatus, recall: { auto: recall.auto }, digest: { llm } }
}

/** Every value in `data` with its path. A key that is left empty, which YAML reads as null, sets nothing. */
function leavesOf(data: unknown, path: readonly string[] = []): Leaf[] {
  if (data === null || data === undefined) return []
  if (typeof data !== 'object' || Array.isArray(data)) return [[path, data]]
  return Object.entries(data).flatMap(([key, value]) => leavesOf(value, [...path, key]))
}

function withLeaf(data: unknown, [[key, ...rest], value]: Leaf): unknown {
  if (key === undefined) return value
  const record = data as Readonly<Record<string, unknown>> | undefined
  return { ...record, [key]: withLeaf(record?.[key], [rest, value]) }
}

/** The config with each good value of `form`, and the keys of the others. */
export function withForm({ catalog, ...profile }: Config, form: unknown): { config: Config; refused: string[] } {
  let config: Config = profile
  const refused: string[] = []
  // The footer's figures and the totals are worked out from the profile's other keys, so those cannot be set here.
  const keys = new Set(leavesOf(formOf(profile)).map(([path]) => path.join('.')))
  for (const leaf of leavesOf(form)) {
    const key = leaf[0].join('.')
    const changed = keys.has(key) && Config.safeParse(withLeaf(config, leaf)).data
    if (changed) config = changed
    else refused.push(key)
  }
  // `enabled: no` is a string in YAML. A rewrite cannot be undone, so in doubt we are off.
  const enabled = config.enabled && !refused.includes('enabled')
  return { config: { ...config, enabled, catalog }, refused }
}
