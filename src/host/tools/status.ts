import { foldBlocker } from '../../core/policy/limits.ts'
import { isActive, requestSize } from '../../core/policy/situation.ts'
import { isStub } from '../../core/policy/stub/text.ts'
import { sum } from '../../core/text/lists.ts'
import { PHRASES } from '../../report/phrases/catalog.ts'
import { describeProblem } from '../../report/problems.ts'
import type { Status } from '../../report/shapes.ts'
import type { Conversation } from '../conversation.ts'
import { haltOf, problemsOf } from '../health.ts'
import { countTokens } from '../loop/tokenizer.ts'
import type { Plugin } from '../plugin.ts'

/** The model reads this, so it is in English whatever the person's language. */
const t = PHRASES.en

export function statusOf(plugin: Plugin, conversation: Conversation): Status {
  const situation = conversation.situation()
  const { history, ledger, limits } = situation
  const difference = plugin.check.blocker?.difference
  const obstacle = haltOf(plugin, conversation) ?? foldBlocker(conversation.config)
  const packet = history.surface.findLast(node => node.kind === 'packet')
  return {
    activated: isActive(situation),
    foldingPreventedBy: obstacle ? describeProblem(t, obstacle) : null,
    digests: ledger.spans.length + ledger.waiting,
    authoritativeDigests: sum(ledger.spans, span => Number(span.notes !== undefined)),
    pendingDigests: ledger.pending().length + ledger.waiting,
    restoredDigests: conversation.restored,
    lastDigestError: conversation.digestError ?? null,
    sidecarAvailable: plugin.conversations.sidecar.available,
    checkpoint: ledger.checkpoint,
    packetOnSurface: packet !== undefined,
    packetTokens: packet ? countTokens(packet.text) : 0,
    packetBudget: limits.packet,
    surfaceNodes: history.surface.length,
    surfaceTokens: Math.round(history.size - history.header.tokens * history.scale),
    systemUpdates: history.systemUpdates,
    requestTokens: requestSize(situation),
    ceilingTokens: limits.ceiling,
    observedWindow: conversation.outlook.observedWindow ?? null,
    coveredSurfaceNodes: history.log.length - sum(history.surface, node => Number(node.index >= 0)),
    stubs: sum(history.surface, node => Number(isStub(node))),
    hidden: history.hidden.refs,
    problems: [
      ...(difference ? [difference] : []),
      ...problemsOf(plugin, conversation).map(problem => describeProblem(t, problem)),
    ],
  }
}
