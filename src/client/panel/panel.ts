/** What a click on the footer opens. */
import type { ReactElement } from 'react'
import type { Phrases } from '../../report/phrases/catalog.ts'
import type { Stats } from '../../report/shapes.ts'
import { h, react, usePhrases } from '../kit.ts'
import { Button, hint, loaded } from '../parts/controls.ts'
import { openTab } from '../place.ts'
import { Chart } from './chart.ts'
import { Popover } from './popover.ts'
import { AllConversations } from './totals.ts'

function figures({ common }: Phrases, { stats, account }: Stats): ReactElement {
  return h(
    react.Fragment,
    null,
    h('p', null, common.sentences([...account.has, ...account.doing])),
    ...account.attention.map(line => h('p', { className: 'dshcs-warning' }, line)),
    h('p', null, common.sentences(account.saving)),
    stats.folds + stats.passes > 0 && h(Chart, { stats }),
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
