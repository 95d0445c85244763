import type { Context } from './dsh.ts'

/** The older plugins that are loaded beside us. While one is, its kind of rewrite is left to it. */
export interface Rivals {
  /** dsh-context-steady 0.1, which has our name and two of our tools' names. */
  readonly steady: boolean
  readonly diet: boolean
}

/** @param own - our `apply`, by which the registry knows us. */
export function findRivals(ctx: Context, own: unknown): Rivals {
  const names = new Set<string | undefined>()
  for (const { name, callback, fibers } of ctx.registry.values()) {
    if (name?.includes('context-') && callback !== own && [...fibers].some(fiber => fiber.config?.enabled !== false)) {
      names.add(name.replace(/^dsh-/, ''))
    }
  }
  return { steady: names.has('context-steady'), diet: names.has('context-diet') }
}
