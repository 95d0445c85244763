import { foldBlocker } from '../../core/conversation/limits.ts'
import { sum } from '../../core/conversation/message.ts'
import { isActive, requestSize } from '../../core/planner.ts'
import { isStub } from '../../core/stub/text.ts'
import type { Conversation } from '../conversation.ts'
import { dialectOf } from '../log/dialect.ts'
import { countTokens } from '../loop/tokenizer.ts'
import type { Plugin } from '../plugin.ts'

export interface Status {
  readonly activated: boolean
  /** Why nothing can be folded, naming the config key if one is the cause. */
  readonly foldingPreventedBy: string | null
  readonly digests: number
  readonly authoritativeDigests: number
  readonly pendingDigests: number
  readonly restoredDigests: number
  readonly lastDigestError: string | null
  readonly sidecarAvailable: boolean
  readonly checkpoint: { readonly spans: number; readonly through: string | null }
  readonly packetOnSurface: boolean
  readonly packetTokens: number
  readonly packetBudget: number
  readonly surfaceNodes: number
  readonly surfaceTokens: number
  readonly requestTokens: number
  readonly ceilingTokens: number
  /** Set where the provider has twice refused a request that its declared window allows. */
  readonly observedWindow: number | null
  readonly coveredSurfaceNodes: number
  readonly stubs: number
  readonly problems: readonly string[]
}

/** Why we write nothing at all to this conversation, if that is so. */
export function standstill(plugin: Plugin, conversation: Conversation): string | undefined {
  const { version } = conversation.header
  if (!dialectOf(version)) return `log format ${version} is unknown to this version, so nothing is written`
  if (conversation.broken) return 'the log could not be read, so nothing is written'
  if (plugin.rivals.steady) return 'dsh-context-steady 0.1 is still loaded, so nothing is written: remove it'
  if (!plugin.config.enabled) return 'enabled is false'
  return conversation.config.enabled ? undefined : '/context-diet off is set for this conversation'
}

export function problemsOf(plugin: Plugin, conversation: Conversation): string[] {
  const { sidecar } = plugin.conversations
  const { unreadableRecords } = conversation.state
  return [
    conversation.error,
    sidecar.error && `sidecar: ${sidecar.error}`,
    unreadableRecords > 0 && `packet records that are damaged or from a newer version: ${unreadableRecords}`,
    plugin.rivals.diet && 'dsh-context-diet is still loaded, so stubs are left to it: remove it',
    ...[...plugin.refused].map(([name, { why }]) => `${name} is not offered: ${why}`),
  ].filter(problem => typeof problem === 'string')
}

export function statusOf(plugin: Plugin, conversation: Conversation): Status {
  const situation = conversation.situation()
  const { history, ledger, limits } = situation
  const packet = history.surface.findLast(node => node.kind === 'packet')
  return {
    activated: isActive(situation),
    foldingPreventedBy: standstill(plugin, conversation) ?? foldBlocker(situation.config) ?? null,
    digests: ledger.spans.length + ledger.waiting,
    authoritativeDigests: sum(ledger.spans, span => Number(span.notes !== undefined)),
    pendingDigests: ledger.pending().length + ledger.waiting,
    restoredDigests: conversation.state.restored,
    lastDigestError: conversation.digestError ?? null,
    sidecarAvailable: plugin.conversations.sidecar.available,
    checkpoint: ledger.checkpoint,
    packetOnSurface: packet !== undefined,
    packetTokens: packet ? countTokens(packet.text) : 0,
    packetBudget: limits.packet,
    surfaceNodes: history.surface.length,
    surfaceTokens: Math.round(history.size - history.header.tokens * history.scale),
    requestTokens: requestSize(situation),
    ceilingTokens: limits.ceiling,
    observedWindow: conversation.outlook.observedWindow ?? null,
    coveredSurfaceNodes: history.log.length - sum(history.surface, node => Number(node.index >= 0)),
    stubs: sum(history.surface, node => Number(isStub(node))),
    problems: problemsOf(plugin, conversation),
  }
}
