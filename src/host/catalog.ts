/**
 * What DSH knows of a route's endpoint and prices. It has no public call for prices: its adapters hold them, so they
 * are read from there, and every step is optional. A host that keeps them elsewhere costs us only the listing.
 */
import { z } from 'zod'
import type { Catalog, Listing } from '../core/config/listing.ts'
import { routeKey } from '../core/log/message.ts'
import type { Route } from '../core/log/message.ts'

interface DeepSeekSettings {
  /** They have the config, DSH's settings and `DEEPSEEK_BASE_URL` applied. */
  options?(): { readonly baseURL?: unknown }
}

interface Adapter {
  /** `dsh-llm-deepseek`, up to 0.1.5 and from 0.2 on. */
  readonly config?: DeepSeekSettings
  readonly dependencies?: DeepSeekSettings
  /** `dsh-llm-pi-ai`. Its models are those of pi-ai's catalog, with the profile applied. */
  current?(): {
    readonly profiles: ReadonlyMap<string, { readonly cacheRetention?: unknown }>
    readonly models: {
      getModel(provider: string, model: string): { readonly baseUrl?: unknown; readonly cost?: unknown } | undefined
    }
  }
}

interface Services {
  readonly llm: { readonly adapters?: ReadonlyMap<string, { readonly adapter?: Adapter }> }
  readonly launchEnvironment: { get(name: string): { readonly value: unknown } | undefined }
}

/** A cordis context, seen without the types that hide the host's private fields. */
interface Host {
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
}

const Cost = z.object({ input: z.number(), output: z.number().min(0), cacheRead: z.number(), cacheWrite: z.number() })

const textOf = (value: unknown): string | undefined => (typeof value === 'string' && value !== '' ? value : undefined)

function fromAdapter(host: Host, { provider, model }: Route): Listing | undefined {
  const adapter = host.get('llm')?.adapters?.get(provider)?.adapter
  const endpoint = textOf((adapter?.dependencies ?? adapter?.config)?.options?.().baseURL)
  if (endpoint) return { endpoint }
  const snapshot = adapter?.current?.()
  const entry = snapshot?.models.getModel(provider, model)
  if (!snapshot || !entry) return undefined
  return {
    endpoint: textOf(entry.baseUrl),
    cost: Cost.safeParse(entry.cost).data,
    longCache: snapshot.profiles.get(provider)?.cacheRetention === 'long',
  }
}

/** Where the adapter cannot be read, this still tells that DeepSeek's route has been pointed elsewhere. */
function fromEnvironment(host: Host, { provider }: Route): Listing | undefined {
  if (provider !== 'deepseek-official' && provider !== 'deepseek-account') return undefined
  return { endpoint: textOf(host.get('launchEnvironment')?.get('DEEPSEEK_BASE_URL')?.value) }
}

function listingOf(host: Host, route: Route): Listing {
  for (const read of [fromAdapter, fromEnvironment]) {
    try {
      const listing = read(host, route)
      if (listing) return listing
    } catch {
      // This host is built differently. The tariff's source then says that the price is assumed.
    }
  }
  return {}
}

/** Settings can change a route while DSH runs, so an answer is kept only until the next await. */
export function catalogOf(ctx: object): Catalog {
  const known = new Map<string, Listing>()
  return route => {
    const key = routeKey(route)
    if (known.size === 0) queueMicrotask(() => known.clear())
    if (!known.has(key)) known.set(key, listingOf(ctx as Host, route))
    return known.get(key)!
  }
}
