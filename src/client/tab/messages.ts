/** What the model can see of each of the person's messages, latest first. */
import type { ReactElement } from 'react'
import { h, usePhrases } from '../kit.ts'
import { hint, loaded } from '../parts/controls.ts'
import { describeSource, List, Row } from './rows.ts'
import { useView } from './session.ts'

export function Messages(): ReactElement {
  const t = usePhrases()
  return loaded(t, useView('words'), ({ messages }) => {
    const rows = messages.map(({ time, speaker, preview, chars, visibility, mayBeRule, citation }, key) => {
      const who = speaker !== 'user' && t.recall.speakers[speaker]
      const about = [t.tab.visibilities[visibility], who, describeSource(t, { start: '', time })]
      const passage = `${citation} length ${chars}`
      const actions = { pin: `pin ${passage}`, rule: mayBeRule && `rule ${passage}` }
      return h(Row, { key, text: preview, about, citation: passage, actions })
    })
    return h('section', null, hint(t.tab.messagesIntro), h(List, { rows: rows.reverse() }))
  })
}
