/** What the model can see of each of the person's messages, latest first. */
import type { ReactElement } from 'react'
import { h, usePhrases } from '../kit.ts'
import { hint, loaded } from '../parts/controls.ts'
import { describeSource, List, Row } from './rows.ts'
import { useSession, useView, withoutTurn } from './session.ts'

export function Messages(): ReactElement {
  const t = usePhrases()
  const { run } = useSession()
  return loaded(t, useView('words'), ({ messages }) => {
    const rows = messages.map((message, key) => {
      const { turn, time, speaker, preview, chars, visibility, mayBeRule, isCarried, citation } = message
      const who = speaker !== 'user' && t.recall.speakers[speaker]
      const about = [t.tab.visibilities[visibility], who, describeSource(t, { start: '', time })]
      const passage = `${citation} length ${chars}`
      const verb = visibility === 'hidden' ? 'unhide' : 'hide'
      const actions = {
        pin: verb === 'hide' && !isCarried && `pin ${passage}`,
        rule: verb === 'hide' && mayBeRule && `rule ${passage}`,
        [verb]: (): unknown => run(`${verb} dshcs:digest:${turn}`, withoutTurn),
      }
      return h(Row, { key, text: preview, about, citation: passage, actions })
    })
    return h('section', null, hint(t.tab.messagesIntro), h(List, { rows: rows.reverse() }))
  })
}
