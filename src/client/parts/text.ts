/** Text from the conversation. It is only ever a child of an element, so markup in it stays text. */
import type { ReactElement, ReactNode } from 'react'
import type { Stretch } from '../../core/text/stretches.ts'
import { h } from '../kit.ts'
import { openTab } from '../place.ts'
import { button } from './controls.ts'

const NAME = /dshcs:(?:digest|result):[\da-f]+(?:[.@-][\da-f]+)*/.source
/** As packets and hits cite it, or as a reply gives the next page. */
const REF = new RegExp(String.raw`(\[ref: ${NAME}(?: offset: \d+)?\]|${NAME}(?: offset \d+)?)`)

/** `text`, with each ref in it as a button that opens its original. */
export function withRefs(text: string, label?: string): ReactNode[] {
  return text.split(REF).map((piece, at) => {
    if (at % 2 === 0) return piece
    return button(label ?? piece, () => openTab({ original: piece }), { key: at, className: 'dshcs-link' })
  })
}

/** @param marks - in order. They may overlap. */
export function marked(text: string, marks: readonly Stretch[]): ReactNode[] {
  let end = 0
  const pieces = marks.flatMap(({ from, to }, key) => {
    const [last, start] = [end, Math.max(end, from)]
    end = Math.max(end, to)
    return start < end ? [text.slice(last, start), h('mark', { key }, text.slice(start, end))] : []
  })
  return [...pieces, text.slice(end)]
}

/** A long text in a box of its own, which the keyboard can scroll. */
export function TextBox({ text, label }: { readonly text: string; readonly label: string }): ReactElement {
  return h('pre', { className: 'dshcs-box', tabIndex: 0, role: 'group', 'aria-label': label }, withRefs(text))
}
