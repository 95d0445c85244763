/** The next request by part, the packet's exact text, and what goes out of view next. */
import type { ReactElement } from 'react'
import { short } from '../../report/phrases/both.ts'
import { h, usePhrases } from '../kit.ts'
import { fragment, hint, loaded, section } from '../parts/controls.ts'
import { TextBox } from '../parts/text.ts'
import { useView } from './session.ts'

function sized(title: string, tokens: number, all: number): ReactElement {
  return h(
    'li',
    { key: title, className: 'dshcs-part' },
    h('span', { className: 'dshcs-title' }, title),
    h('span', { className: 'dshcs-bar' }, h('span', { style: { width: `${(100 * tokens) / all}%` } })),
    h('span', { className: 'dshcs-size' }, short(tokens)),
  )
}

export function Details(): ReactElement {
  const t = usePhrases()
  return loaded(t, useView('request'), ({ tokens: all, ceiling, parts, layers, next }) => {
    const packet = layers.map(layer => layer.text).join('')
    const sizes = parts.map(({ name, tokens }) => sized(t.tab.parts[name], tokens, all))
    const shares = layers.slice(1).map(({ name, tokens }) => sized(name, tokens, all))
    const text = h(TextBox, { text: packet, label: t.tab.packet })
    return fragment(
      section(t.tab.size(all, ceiling), h('ul', null, sizes)),
      section(t.tab.goesNext, ...next.map(hint)),
      packet && section(t.tab.packet, hint(t.tab.packetIntro), h('ul', null, shares), text),
    )
  })
}
