import { waitingTokens } from '../../core/conversation/figures.ts'
import { sum, tokensOf } from '../../core/conversation/message.ts'
import type { Halt, Problem } from '../../core/conversation/problems.ts'
import { tariffOf } from '../../core/cost/prices.ts'
import { hasNoCache, whyNoCost } from '../../core/cost/saving.ts'
import { countRefetches } from '../../core/stub/refetches.ts'
import { footerOf, noticeOf } from '../../report/footer.ts'
import { describeProblem } from '../../report/problems.ts'
import type { Stats } from '../../report/shapes.ts'
import { NO_COST_REASONS } from '../../report/status.ts'
import type { Conversation } from '../conversation.ts'
import { haltOf, problemsOf } from '../health.ts'
import type { Plugin } from '../plugin.ts'

export function activityOf({ digester, history }: Conversation): string {
  if (digester?.holding) return 'holding'
  if (digester?.running) return 'digesting'
  return digester && history.turnOpen ? 'working' : ''
}

export function statsOf(plugin: Plugin, conversation: Conversation): Stats {
  const { config, digestError, digester, header, history, ledger, figures } = conversation
  const { saving } = figures
  const { name, source, price } = tariffOf(history.route, config)
  const noCost = whyNoCost(saving, figures.steps)
  const cost = saving.cost + ledger.usage.cost
  const money = { cost, nativeCost: saving.nativeCost, netSaving: saving.nativeCost - cost }
  const logged = footerOf(figures, plugin.config)
  const halt = haltOf(plugin, conversation)
  const problems: (Halt | Problem)[] = halt ? [halt] : []
  if (digestError) problems.push({ kind: 'digests', message: digestError })
  problems.push(...problemsOf(plugin, conversation))
  const notice = logged === '' ? '' : noticeOf(problems, digester?.holding === true)
  const tokens = tokensOf(history.surface) * history.scale
  return {
    session: header.id,
    config,
    stats: {
      removedPerRequest: saving.removed,
      savedTokens: saving.saved,
      waitingTokens: waitingTokens(figures, plugin.config),
      folds: saving.folds,
      passes: saving.passes,
      stubs: saving.stubs,
      ...(noCost ? { cost: null, nativeCost: null, netSaving: null } : money),
      noCostBecause: noCost && NO_COST_REASONS[noCost],
      side: saving.unpriced ? { ...ledger.usage, cost: 0, wasted: 0 } : ledger.usage,
      prices: { name, source, ...price },
      noCache: hasNoCache(saving, history.route, config),
      ceiling: conversation.situation().limits.ceiling,
      points: saving.points,
    },
    recovery: { refetches: countRefetches(figures.refetches), tools: figures.refetches.tools },
    charsPerToken: tokens > 0 ? Math.round((100 * sum(history.surface, node => node.chars)) / tokens) / 100 : 4,
    footer: logged + notice,
    notice,
    problems: problems.map(describeProblem),
    digesting: digester?.running !== undefined,
    activity: activityOf(conversation),
  }
}
