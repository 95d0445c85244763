import type { Route } from '../../core/conversation/message.ts'
import type { Llm } from '../dsh.ts'
import { waitFor } from '../loop/deadline.ts'

/** How long an adapter may take to describe a model, in milliseconds. Most answer at once, from a table. */
const LOOKUP_MS = 3000

/**
 * Whether the model declares that it takes images. In doubt it does not: an image stays in the history, and a
 * text-only model then refuses every later request.
 */
export async function takesImages(llm: Llm, route: Route | undefined): Promise<boolean> {
  if (!route) return false
  const lookup = llm.resolveModelInfo(route.provider, route.model).catch(() => undefined)
  const info = await waitFor(lookup, LOOKUP_MS)
  return info?.inputModalities?.includes('image') ?? false
}
