import type { ReactElement } from 'react'
import { h, react, usePhrases } from '../kit.ts'
import { hint, loaded } from '../parts/controls.ts'
import { List, Row } from './rows.ts'
import { useView } from './session.ts'

export function WorkSection(): ReactElement {
  const { tab, common } = usePhrases()
  return loaded(useView('work'), ({ items }) => {
    const sections = [...new Set(items.map(item => item.kind))].map(kind => {
      const rows = items
        .filter(item => item.kind === kind)
        .map(({ text, turn, citation }, at) => h(Row, { key: at, about: [common.turns(turn)], text, citation }))
      return h('section', { key: kind }, h('h3', null, tab.work[kind]), h(List, { rows }))
    })
    return h(react.Fragment, null, hint(tab.workIntro), items.length > 0 ? sections : h('p', null, tab.noWork))
  })
}
