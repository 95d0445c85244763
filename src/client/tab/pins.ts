import type { ReactElement } from 'react'
import type { PinView } from '../../core/view/pins.ts'
import { h, react, usePhrases } from '../kit.ts'
import { Badge, Button, hint, loaded } from '../parts/controls.ts'
import { LineForm } from './line-form.ts'
import { List, Reply, Row } from './rows.ts'
import { useCommand, useView } from './session.ts'

export function PinsSection(): ReactElement {
  const t = usePhrases()
  const command = useCommand()
  const section = react.useRef<HTMLElement>(null)
  const row = ({ number, text, citation, corrects, sent }: PinView): ReactElement => {
    const unpin = async (): Promise<void> => {
      // The button is about to go, and the keyboard's place with it.
      if (await command.run(`unpin ${number}`)) section.current?.focus({ preventScroll: true })
    }
    const state = sent ? h(Badge, { tone: 'good' }, t.tab.inView) : h(Badge, null, t.tab.notSentYet)
    const about = [t.tab.pinNumber(number), state, corrects && t.pins.corrects(corrects)]
    return h(
      Row,
      { key: number, about, text, citation },
      h(Button, { onClick: unpin, busy: command.busy }, t.tab.unpin),
    )
  }
  return h(
    'section',
    { ref: section, tabIndex: -1 },
    hint(t.tab.pinsIntro),
    h(LineForm, {
      name: 'note',
      label: t.tab.note,
      action: t.tab.pinNote,
      busy: command.busy,
      submit: text => command.run(`note ${text}`),
    }),
    h(Reply, { command }),
    loaded(useView('pins'), ({ pins, maxPins, tokens, maxTokens }) =>
      h(
        react.Fragment,
        null,
        hint(t.pins.usage(pins.length, maxPins, tokens, maxTokens)),
        h(List, { rows: pins.map(row) }),
      ),
    ),
  )
}
