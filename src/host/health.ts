import { routeKey, TOOL_PREFIX } from '../core/log/message.ts'
import { digestRoute } from '../core/policy/cost/prices.ts'
import { refusalOf } from '../core/state/filtered.ts'
import type { Halt, Problem } from '../core/state/problems.ts'
import type { Conversation } from './conversation.ts'
import { dialectOf } from './log/dialect.ts'
import type { Plugin } from './plugin.ts'

/** Why we write nothing to this conversation, if that is so. Every rewrite and side request asks here first. */
export function haltOf(plugin: Plugin, conversation: Conversation): Halt | undefined {
  const { version } = conversation.header
  if (!dialectOf(version)) return { kind: 'unknown-format', version }
  const { blocker } = plugin.check
  if (blocker) return { kind: 'host-differs', finding: blocker }
  if (conversation.broken) return { kind: 'unreadable-log' }
  if (plugin.olderPlugins.steady) return { kind: 'steady-loaded' }
  // Without it the model could not get folded text back.
  const difference = plugin.refused.get(`${TOOL_PREFIX}expand`)?.why
  if (difference) return { kind: 'host-differs', finding: { name: 'the expand tool', difference } }
  if (!plugin.config.enabled) return { kind: 'disabled' }
  return conversation.config.enabled ? undefined : { kind: 'off' }
}

/** What is wrong, apart from a halt and failing digests. */
export function problemsOf(plugin: Plugin, { error, unreadableRecords, history }: Conversation): Problem[] {
  const { sidecar } = plugin.conversations
  const problems: Problem[] = []
  if (error) problems.push({ kind: 'error', message: error })
  problems.push(...refusalOf(history))
  if (sidecar.error) problems.push({ kind: 'sidecar', message: sidecar.error })
  if (unreadableRecords > 0) problems.push({ kind: 'unreadable-records', count: unreadableRecords })
  if (plugin.badSettings.length > 0) problems.push({ kind: 'bad-settings', keys: plugin.badSettings })
  if (plugin.olderPlugins.diet) problems.push({ kind: 'diet-loaded' })
  for (const [name, { why }] of plugin.refused) problems.push({ kind: 'not-offered', name, why })
  return problems
}

export function digestProblemOf({ digestError: message, history, outlook, config }: Conversation): Problem[] {
  const model = routeKey(digestRoute(history.route ?? outlook.route, config))
  return message ? [{ kind: 'digests', message, model }] : []
}
