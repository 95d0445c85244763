import { preview } from '../core/text/text.ts'
import type { Phrases } from './phrases/catalog.ts'
import { dollars, shownSaving } from './phrases/dollars.ts'
import type { Stats, Status } from './shapes.ts'

function describeSaving({ status, common }: Phrases, { stats }: Stats): string {
  const { foldsInForce, stubsInView, removedPerRequest, savedTokens, compactedInTurn } = stats
  const compacted = compactedInTurn === null ? [] : [status.compacted(compactedInTurn)]
  if (foldsInForce + stubsInView > 0) {
    return common.sentences([...compacted, status.keptOut(foldsInForce, stubsInView, removedPerRequest, savedTokens)])
  }
  const hasWorked = stats.folds + stats.passes > 0
  return common.sentences([...compacted, hasWorked ? status.savedBefore(savedTokens) : status.nothingYet])
}

/** Until something has been done, the only cost is that of our tools' descriptions, which is next to nothing. */
function describeMoney(t: Phrases, { stats }: Stats): string[] {
  const { cost, nativeCost, noCostBecause, pricedAt } = stats
  if (cost === null || nativeCost === null) return [t.money.noCost(noCostBecause!)]
  if (stats.folds + stats.passes + stats.side.calls === 0) return []
  const net = shownSaving(nativeCost, cost)
  const say = net < 0 ? t.status.netCost : t.status.netSaving
  return [say(dollars(Math.abs(net), Math.max(nativeCost, cost)), pricedAt)]
}

/**
 * The reply to the bare command.
 * @param blocker - the config key that prevents folds, in words.
 */
export function describeStatus(
  t: Phrases,
  status: Status,
  all: Stats,
  lifetimeMs: number,
  blocker: string | undefined,
): string {
  const { stats, recovery, config, problems } = all
  const { requestTokens, ceilingTokens, observedWindow, systemUpdates } = status
  const cache = stats.noCache ? t.status.noCache : t.status.cacheLifetime(t.common.duration(lifetimeMs))
  const guarded = recovery.tools.filter(entry => entry.protected).map(entry => preview(entry.tool, 60))
  const lines = [
    t.common.sentences([config.enabled ? t.status.on : t.status.off, t.status.size(requestTokens, ceilingTokens)]),
    observedWindow && t.status.observedWindow(observedWindow),
    describeSaving(t, all),
    ...describeMoney(t, all),
    t.status.digests(status.authoritativeDigests, status.pendingDigests),
    t.status.stubs(config.mode, config.keepTurns, cache, recovery.refetches),
    systemUpdates.messages > 0 && t.status.systemUpdates(systemUpdates.messages, systemUpdates.tokens),
    guarded.length > 0 && t.status.protectedTools(t.common.list(guarded)),
    status.hidden.length > 0 && t.hide.list(t.common.list(status.hidden)),
    blocker && t.show.blocked(blocker),
    ...problems.map(t.status.note),
    t.status.next,
  ]
  return lines.filter(Boolean).join('\n')
}
