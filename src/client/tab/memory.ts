const NAMED_CHARS = 1900

/** What goes from one conversation of the workspace to the others, and what has been recalled in this one. */
import type { ReactElement } from 'react'
import { h, usePhrases } from '../kit.ts'
import { button, fragment, hint, loaded, section, warning } from '../parts/controls.ts'
import { describeSource, List, Row } from './rows.ts'
import { useSession, useView } from './session.ts'

export function Memory(): ReactElement {
  const t = usePhrases()
  const { run } = useSession()
  const shared = loaded(t, useView('memory'), ({ remembered, problem, isOn, others }) => {
    const rows = remembered.map((text, key) => {
      // The text stays right if the list has changed, but a command has room for only so much.
      return h(Row, { key, text, actions: { forget: `forget ${text.length < NAMED_CHARS ? text : key + 1}` } })
    })
    const list = rows.length > 0 ? h(List, { rows }) : h('p', null, t.memory.none)
    // The page says the rest of the reply itself.
    const turn = (): unknown => run(`memory ${isOn ? 'off' : 'on'}`, lines => lines.slice(2))
    const gain = others > 0 ? t.memory.others(others) : t.tab.noOthers
    return fragment(
      section(t.tab.remembered, hint(t.tab.rememberedIntro), problem ? warning(problem) : list),
      section(
        t.tab.others,
        h('p', null, t.common.sentences([isOn ? t.memory.isOn : t.memory.isOff, gain])),
        hint(t.common.sentences([t.tab.othersIntro, t.memory.mayLeave])),
        button(isOn ? t.tab.othersOff : t.tab.othersOn, turn),
      ),
    )
  })
  const recalled = loaded(t, useView('recalled'), ({ passages }) => {
    const rows = passages.map(({ prompt, source, elsewhere, day, text, citation }, key) => {
      const about = [describeSource(t, source, elsewhere), day]
      return h(Row, { key, text, about, citation }, hint(t.tab.recalledFor + describeSource(t, prompt)))
    })
    return section(t.tab.recalled, rows.length === 0 && hint(t.tab.noRecall), h(List, { rows }))
  })
  return fragment(shared, recalled)
}
