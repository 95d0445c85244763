/** Text from the conversation. It is only ever a child of an element, so markup in it stays text. */
import type { ReactElement, ReactNode } from 'react'
import { h } from '../kit.ts'
import { openTab } from '../place.ts'

const NAME = /dshcs:(?:digest|result):[\da-f]+(?:[.@-][\da-f]+)*/.source
/** As packets and hits cite it, or as a reply gives the next page. */
const REF = new RegExp(String.raw`(\[ref: ${NAME}(?: offset: \d+)?\]|${NAME}(?: offset \d+)?)`)

/** `text`, with each ref in it as a button that opens its original. */
function withRefs(text: string): ReactNode[] {
  return text.split(REF).map((piece, at) => {
    const isRef = at % 2 === 1
    const open = (): void => openTab({ original: piece })
    return isRef ? h('button', { key: at, type: 'button', className: 'dshcs-link', onClick: open }, piece) : piece
  })
}

/** A long text in a box of its own, which the keyboard can scroll. */
export function TextBox({ text, label }: { readonly text: string; readonly label: string }): ReactElement {
  return h('pre', { className: 'dshcs-box', tabIndex: 0, role: 'group', 'aria-label': label }, withRefs(text))
}
