/** What a click on the footer opens. */
import type { ReactElement } from 'react'
import { dollars, shownSaving } from '../../report/phrases/dollars.ts'
import type { Stats, Totals } from '../../report/shapes.ts'
import { h, usePhrases, useRoute } from '../kit.ts'
import { accountIn } from '../parts/account.ts'
import { button, choices, fragment, hint, loaded, section } from '../parts/controls.ts'
import { openTab, type Section } from '../place.ts'
import { Chart } from './chart.ts'
import { Popover } from './popover.ts'

/** @param revision - moves with the conversation that is being looked at, which is part of the sum. */
function AllConversations({ revision }: { readonly revision: number }): ReactElement {
  const t = usePhrases()
  return loaded(t, useRoute<Totals>('totals', {}, revision), totals => {
    const { conversations, savedTokens, cost, nativeCost, unpriced, unread, activity } = totals
    if (savedTokens === 0 && !activity) return null
    const hasMoney = unpriced < conversations
    const net = dollars(shownSaving(nativeCost, cost), Math.max(nativeCost, cost))
    return section(
      t.panel.allConversations,
      h('p', null, t.common.sentences([t.panel.totalTokens(savedTokens), hasMoney ? t.panel.netSaving(net) : ''])),
      hasMoney && unpriced > 0 && hint(t.panel.unpriced(unpriced)),
      unread > 0 && hint(t.panel.unread(unread)),
      activity && hint(t.panel.counting),
    )
  })
}

function figures({ account, stats }: Stats): ReactElement {
  const chart = stats.folds + stats.passes > 0 && h(Chart, { stats })
  return account && fragment(chart, h(AllConversations, { revision: stats.savedTokens }))
}

export function Panel({ answer, anchor, close }: ContextSteady.PanelProps): ReactElement {
  const t = usePhrases()
  const wayTo = (place: Section, label: string): ReactElement =>
    button(label, () => {
      close()
      openTab({ section: place })
    })
  return h(
    Popover,
    { anchor, close, label: t.footer.title },
    loaded(t, answer, data => fragment(accountIn(t, data), figures(data))),
    choices(wayTo('overview', t.panel.openTab), wayTo('settings', t.tab.sections.settings)),
  )
}
