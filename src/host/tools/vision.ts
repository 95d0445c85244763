import type { Route } from '../../core/log/message.ts'
import type { Llm } from '../dsh.ts'
import { modelInfoOf } from '../loop/side-request.ts'

/**
 * Whether the model declares that it takes images. In doubt it does not: an image stays in the history, and a
 * text-only model then refuses every later request. DSH guards against that itself only from 0.1.5 on, and only for a
 * model that says what it takes.
 */
export async function takesImages(llm: Llm, route: Route | undefined): Promise<boolean> {
  if (!route) return false
  const info = await modelInfoOf(llm, route)
  return info?.inputModalities?.includes('image') ?? false
}
