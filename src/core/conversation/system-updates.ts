import type { History } from '../log/history.ts'
import { SYSTEM_SOURCE, tokensOf } from '../log/message.ts'

export interface SystemUpdates {
  readonly messages: number
  /** In the provider's tokens. */
  readonly tokens: number
}

/**
 * The system messages after the first that each request still holds. No fold takes them out. DSH 0.2.1 does so itself
 * after any replace, and later hosts only after native compaction.
 */
export function systemUpdatesOf({ surface, scale }: History): SystemUpdates {
  const system = surface.filter(node => node.kind === 'fixed' && node.source === SYSTEM_SOURCE && node.text !== '')
  const updates = system.slice(1)
  return { messages: updates.length, tokens: Math.round(tokensOf(updates) * scale) }
}
