import type { ReactElement } from 'react'
import { short } from '../../report/phrases/both.ts'
import { dollars, shownSaving } from '../../report/phrases/dollars.ts'
import type { Totals } from '../../report/shapes.ts'
import { h, usePhrases, useRoute } from '../kit.ts'
import { fact, hint, loaded } from '../parts/controls.ts'

/** @param revision - moves with the conversation that is being looked at, which is part of the sum. */
export function AllConversations({ revision }: { readonly revision: number }): ReactElement {
  const { panel } = usePhrases()
  return loaded(useRoute<Totals>('totals', {}, revision), totals => {
    const { conversations, savedTokens, cost, nativeCost, unpriced, unread, activity } = totals
    if (savedTokens === 0 && !activity) return null
    const hasMoney = unpriced < conversations
    const net = dollars(shownSaving(nativeCost, cost), Math.max(nativeCost, cost))
    return h(
      'section',
      { className: 'dshcs-totals' },
      h('h3', null, panel.allConversations),
      h('dl', null, fact(panel.totalTokens, short(savedTokens)), hasMoney && fact(panel.netSaving, net)),
      hasMoney && unpriced > 0 && hint(panel.unpriced(unpriced)),
      unread > 0 && hint(panel.unread(unread)),
      activity && hint(panel.counting),
    )
  })
}
