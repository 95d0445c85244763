/** What a click on the footer opens. */
import type { ReactElement, ReactNode } from 'react'
import { short } from '../../report/phrases/both.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import { dollars, shownSaving } from '../../report/phrases/dollars.ts'
import type { Stats } from '../../report/shapes.ts'
import { h, react, usePhrases } from '../kit.ts'
import { Button, fact, hint, loaded } from '../parts/controls.ts'
import { openTab } from '../place.ts'
import { Chart } from './chart.ts'
import { Popover } from './popover.ts'
import { AllConversations } from './totals.ts'

/** A tool's name comes from the model, and may be of any length. */
const TOOL_CHARS = 80

function saving(
  t: Phrases,
  { cost, nativeCost, noCostBecause, removedPerRequest, pricedAt }: Stats['stats'],
): ReactNode[] {
  const keptOut = fact(t.panel.keptOut, short(removedPerRequest))
  if (cost === null || nativeCost === null) return [h('dl', null, keptOut), hint(t.money.noCost(noCostBecause!))]
  const net = shownSaving(nativeCost, cost)
  const money = (amount: number): string => dollars(amount, Math.max(nativeCost, cost))
  const percent = Math.round((100 * net) / nativeCost)
  const share = percent ? ` ${t.panel.share(percent)}` : ''
  const outlook = removedPerRequest > 0 ? [t.panel.repaying] : []
  return [
    h(
      'dl',
      null,
      keptOut,
      fact(t.panel.costWithout, money(nativeCost)),
      fact(t.panel.costWith, money(cost)),
      fact(t.panel.netSaving, h('strong', null, money(net) + share)),
    ),
    net < 0 && hint(t.common.sentences([t.panel.dearer, ...outlook])),
    hint(t.panel.estimate(pricedAt)),
  ]
}

function figures(t: Phrases, { stats, config, recovery, problems }: Stats): ReactElement {
  const { requestTokens, ceiling, compactedInTurn } = stats
  const hasWorked = stats.folds + stats.passes + stats.side.calls > 0
  const isWaiting = !hasWorked && config.enabled
  const guarded = recovery.tools.filter(entry => entry.protected).map(entry => entry.tool.slice(0, TOOL_CHARS))
  return h(
    react.Fragment,
    null,
    h('dl', null, fact(t.panel.requestNow, h('strong', null, t.panel.ofCeiling(requestTokens, ceiling)))),
    ...problems.map(problem => h('p', { className: 'dshcs-warning' }, `⚠ ${problem}`)),
    compactedInTurn !== null && h('p', null, t.status.compacted(compactedInTurn)),
    isWaiting && h('h3', null, t.panel.nothingYet),
    isWaiting && compactedInTurn === null && hint(t.panel.whenItStarts(stats.activation)),
    ...(hasWorked ? [h(Chart, { stats }), ...saving(t, stats)] : []),
    guarded.length > 0 && hint(t.status.protectedTools(t.common.list(guarded))),
    h(AllConversations, { revision: stats.savedTokens }),
  )
}

export function Panel({ answer, anchor, close }: ContextSteady.PanelProps): ReactElement {
  const t = usePhrases()
  const seeTab = (): void => {
    close()
    openTab({ section: 'request' })
  }
  return h(
    Popover,
    { anchor, close, label: t.footer.title },
    // The older plugin answers on the same route, with other fields.
    loaded(answer, data => (data.notice === undefined ? hint(t.problems['diet-loaded']) : figures(t, data))),
    h(Button, { onClick: seeTab }, t.panel.openTab),
  )
}
