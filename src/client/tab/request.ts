/** What the model sees now, by part, and the packet by layer. */
import type { ReactElement, ReactNode } from 'react'
import type { Part } from '../../core/view/request.ts'
import { short } from '../../report/phrases/both.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import type { Views } from '../../report/shapes.ts'
import { h, react, usePhrases } from '../kit.ts'
import { Button, Disclosure, hint, loaded } from '../parts/controls.ts'
import { TextBox } from '../parts/text.ts'
import { Reply } from './rows.ts'
import { useCommand, useView } from './session.ts'

function sized(title: string, tokens: number, all: number): ReactNode {
  const bar = h('span', { className: 'dshcs-bar' }, h('span', { style: { width: `${(100 * tokens) / all}%` } }))
  return h(
    react.Fragment,
    null,
    h('span', { className: 'dshcs-title' }, title),
    bar,
    h('span', { className: 'dshcs-size' }, short(tokens)),
  )
}

function part(t: Phrases, { name, tokens }: Part, all: number): ReactElement {
  return h('div', { key: name, className: 'dshcs-plain' }, sized(t.tab.parts[name], tokens, all))
}

function packet({ tab }: Phrases, { layers, tokens: all }: Views['request']): ReactElement {
  const disclosures = layers.map(({ name, text, tokens }, at) => {
    const label = tab.layers[name as keyof typeof tab.layers] ?? name
    return h(Disclosure, { key: `${at} ${name}`, summary: sized(label, tokens, all) }, h(TextBox, { text, label }))
  })
  return h('section', null, h('h3', null, tab.packet), hint(tab.packetIntro), h('div', null, disclosures))
}

function Steering({ view: { tokens, halted, next } }: { readonly view: Views['request'] }): ReactElement {
  const { tab } = usePhrases()
  const command = useCommand()
  // A reply speaks of the next request, so it goes once that has been made.
  const [askedAt, setAskedAt] = react.useState<number>()
  const button = (input: string, label: string): ReactElement => {
    const onClick = (): void => {
      setAskedAt(tokens)
      void command.run(input)
    }
    return h(Button, { onClick, busy: command.busy }, label)
  }
  const maySwitch = !halted || halted.byCommand
  return h(
    react.Fragment,
    null,
    halted && h('p', { className: 'dshcs-warning' }, halted.byCommand ? tab.isOff : next[0]),
    h(
      'div',
      { className: 'dshcs-choices' },
      !halted && button('now', tab.shrink),
      maySwitch && (halted ? button('on', tab.turnOn) : button('off', tab.turnOff)),
    ),
    h(Reply, { command: askedAt === tokens ? command : { ...command, reply: undefined } }),
  )
}

export function RequestSection(): ReactElement {
  const t = usePhrases()
  return loaded(useView('request'), view => {
    const parts = view.parts.map(each => part(t, each, view.tokens))
    return h(
      react.Fragment,
      null,
      h(
        'section',
        null,
        h('h3', null, t.tab.size(view.tokens, view.ceiling)),
        h(Steering, { view }),
        h('div', null, parts),
      ),
      view.layers.length > 0 && packet(t, view),
      !view.halted && h('section', null, h('h3', null, t.show.next), ...view.next.map(hint)),
    )
  })
}
