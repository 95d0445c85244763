/** All that concerns the two plugins that this one replaces: dsh-context-steady 0.1 and dsh-context-diet. */
import { MARKER_PREFIX } from '../core/policy/fold/build.ts'
import type { Context, HostMessage } from './dsh.ts'

/** The 0.1 plugin made our storage domain, and the host refuses a domain whose version number has changed. */
export const SHARED_DOMAIN_VERSION = 0

export interface OlderPlugins {
  /** It has our name, and its `context_steady_expand` knows none of our refs. Beside it we write nothing. */
  readonly steady: boolean
  /** Beside it we fold, and leave stubs to it. */
  readonly diet: boolean
}

/** The names of the other plugins that are at work. A host that does not list them gives none. */
export function loadedPlugins(ctx: Context, own: unknown): string[] {
  const names: string[] = []
  for (const { name, callback, fibers } of ctx.registry?.values?.() ?? []) {
    if (!name || callback === own) continue
    // After 0.2.1 `config` is as it was written, which may be an expression.
    const configs = [...fibers].map(fiber => fiber.effectiveConfig ?? fiber.config)
    // A key that the settings page can change is read through a getter.
    const switches = configs.map(config =>
      typeof config?.enabled === 'object' ? config.enabled?.get?.() : config?.enabled,
    )
    if (switches.some(enabled => enabled !== false)) names.push(name.replace(/^dsh-/, ''))
  }
  return names
}

/** @param own - our `apply`, by which the registry knows us. */
export function findOlderPlugins(ctx: Context, own: unknown): OlderPlugins {
  const names = loadedPlugins(ctx, own)
  return { steady: names.includes('context-steady'), diet: names.includes('context-diet') }
}

/** Whether a message with our source and no record is a packet of the 0.1 plugin, which wrote under our name. */
export function isOlderPacket({ content }: HostMessage): boolean {
  return !content[0]?.text?.startsWith(MARKER_PREFIX)
}

/**
 * Runs `claim` once all plugins have loaded. The diet plugin has our command and our endpoint too, and if we took
 * them first it would stop DSH from starting.
 */
export function afterOlderPlugins(ctx: Context, claim: () => void): void {
  const loader = ctx.get('loader')
  if (loader) loader.await().then(claim, claim)
  else claim()
}
