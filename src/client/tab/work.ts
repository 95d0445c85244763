import type { ReactElement } from 'react'
import type { ItemView } from '../../core/view/items.ts'
import { h, react, usePhrases } from '../kit.ts'
import { Button, hint, loaded } from '../parts/controls.ts'
import { LineForm } from './line-form.ts'
import { List, Reply, Row } from './rows.ts'
import { useCommand, useView } from './session.ts'

function ItemRow({ turn, text, citation, isNote }: ItemView): ReactElement {
  const { tab, common } = usePhrases()
  const command = useCommand()
  const [editing, setEditing] = react.useState(false)
  const cancel = (): void => setEditing(false)
  const submit = async (right: string): Promise<void> => {
    // The command takes the longest arrow for the divider.
    let arrow = '=>'
    while (`${text} ${right}`.normalize('NFKC').includes(arrow)) arrow = `=${arrow}`
    if (await command.run(`correct turn ${turn}: ${text} ${arrow} ${right}`)) cancel()
  }
  const form = { name: `correct ${turn} ${text}`, label: tab.whatIsTrue, action: tab.saveCorrection, initial: text }
  return h(
    Row,
    { about: [common.turns(turn)], text, citation },
    isNote && !editing && h(Button, { onClick: () => setEditing(true) }, tab.correct),
    editing && h(LineForm, { ...form, busy: command.busy, submit, cancel }),
    h(Reply, { command }),
  )
}

export function WorkSection(): ReactElement {
  const { tab } = usePhrases()
  return loaded(useView('work'), ({ items }) => {
    const sections = Object.entries(tab.work).map(([kind, title]) => {
      const rows = items.filter(item => item.kind === kind).map(item => h(ItemRow, { ...item, key: item.text }))
      return rows.length > 0 && h('section', { key: kind }, h('h3', null, title), h(List, { rows }))
    })
    return h(react.Fragment, null, hint(tab.workIntro), items.length > 0 ? sections : h('p', null, tab.noWork))
  })
}
