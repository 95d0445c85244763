import { tokensOf } from '../../core/log/message.ts'
import { digestRoute, tariffOf } from '../../core/policy/cost/prices.ts'
import { hasNoCache, whyNoCost } from '../../core/policy/cost/saving.ts'
import { foldBlocker } from '../../core/policy/limits.ts'
import { waitingTokens } from '../../core/policy/stub/choose.ts'
import { isStub } from '../../core/policy/stub/text.ts'
import { sum } from '../../core/text/lists.ts'
import { accountOf } from '../../report/account.ts'
import { footerOf, noticeOf } from '../../report/footer.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import { shownSaving } from '../../report/phrases/dollars.ts'
import { describeBasis, describePrices } from '../../report/prices.ts'
import { describeProblem } from '../../report/problems.ts'
import type { Stats } from '../../report/shapes.ts'
import type { Conversation } from '../conversation.ts'
import { digestProblemOf, haltOf, problemsOf } from '../health.ts'
import type { Plugin } from '../plugin.ts'

function doingOf({ digester }: Conversation): 'holding' | 'digesting' | 'asked' | undefined {
  if (digester?.holding) return 'holding'
  if (digester?.running) return 'digesting'
  return digester?.asked && 'asked'
}

export function activityOf(conversation: Conversation): string {
  const doing = doingOf(conversation)
  if (doing && doing !== 'asked') return doing
  return conversation.digester && conversation.history.turnOpen ? 'working' : ''
}

function pricesUsed(t: Phrases, { history, config, ledger }: Conversation): string {
  const answered = [...history.traffic.visits.values()].map(visit => visit.route)
  const digested = ledger.usage.calls > 0 ? answered.map(route => digestRoute(route, config)) : []
  const routes = answered.length > 0 ? [...answered, ...digested] : [history.route]
  return describePrices(
    t,
    routes.map(route => tariffOf(route, config).basis),
  )
}

export function statsOf(plugin: Plugin, conversation: Conversation, t: Phrases): Stats {
  const { config, digester, header, history, ledger, figures, refetches } = conversation
  const { saving } = figures
  const { basis, price } = tariffOf(history.route, config)
  const noCost = whyNoCost(saving, figures.steps)
  const cost = saving.cost + ledger.usage.cost
  const money = { cost, nativeCost: saving.nativeCost, netSaving: saving.nativeCost - cost }
  const waiting = waitingTokens(conversation)
  const logged = footerOf(t, figures, plugin.config, {
    waitingTokens: waiting,
    refetches: refetches.count,
    isDearer: !noCost && shownSaving(money.nativeCost, cost) < 0,
  })
  const halt = haltOf(plugin, conversation)
  const faults = [...digestProblemOf(conversation), ...problemsOf(plugin, conversation)]
  const problems = halt ? [halt, ...faults] : faults
  const notice = logged === '' || !config.enabled ? '' : noticeOf(t, problems, digester?.holding === true)
  const tokens = tokensOf(history.surface) * history.scale
  const { ceiling, activation } = conversation.situation().limits
  const stats = {
    requestTokens: history.size,
    removedPerRequest: saving.removed,
    savedTokens: saving.saved,
    waitingTokens: waiting,
    folds: saving.folds,
    passes: saving.passes,
    stubs: saving.stubs,
    foldsInForce: history.foldsInForce,
    stubsInView: history.surface.filter(isStub).length,
    compactedInTurn: history.surface.findLast(node => node.kind === 'summary')?.turn ?? null,
    ...(noCost ? { cost: null, nativeCost: null, netSaving: null } : money),
    noCostBecause: noCost && t.money.noCostReasons[noCost],
    side: saving.unpriced ? { ...ledger.usage, cost: 0, wasted: 0 } : ledger.usage,
    prices: { ...describeBasis(t, basis), ...price },
    pricedAt: pricesUsed(t, conversation),
    noCache: hasNoCache(saving, history.route, config),
    ceiling,
    activation,
    points: saving.points,
  }
  const blocker = foldBlocker(config)
  return {
    session: header.id,
    config,
    stats,
    recovery: { refetches: refetches.count, tools: [...refetches.tools.values()] },
    charsPerToken: tokens > 0 ? Math.round((100 * sum(history.surface, node => node.chars)) / tokens) / 100 : 4,
    footer: logged + notice,
    notice,
    problems: problems.map(problem => describeProblem(t, problem)),
    account: accountOf(t, conversation, stats, doingOf(conversation), halt, blocker ? [blocker, ...faults] : faults),
    digesting: digester?.running !== undefined,
    activity: activityOf(conversation),
  }
}
