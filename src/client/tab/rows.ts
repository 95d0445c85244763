/** The lists of the tab, and the actions on their rows. */
import type { ReactElement, ReactNode } from 'react'
import { h, react, usePhrases } from '../kit.ts'
import { Button } from '../parts/controls.ts'
import { moveTo } from '../place.ts'
import { useCommand } from './session.ts'
import type { Commanding } from './session.ts'

/** Rows that are shown at first, and that each click adds. */
const PAGE_ROWS = 50

/** Each row has a key. An element costs next to nothing until it is rendered. */
export function List({ rows }: { readonly rows: readonly ReactElement[] }): ReactElement {
  const { common } = usePhrases()
  const [shown, setShown] = react.useState(PAGE_ROWS)
  const more = h(Button, { onClick: () => setShown(shown + PAGE_ROWS) }, common.showMore(rows.length - shown))
  return h(
    react.Fragment,
    null,
    h('ul', { className: 'dshcs-list' }, rows.slice(0, shown)),
    rows.length > shown && more,
  )
}

/** What a command answered. The region is there from the start, or a screen reader would not announce it. */
export function Reply({ command: { busy, reply } }: { readonly command: Commanding }): ReactElement {
  const { chat } = usePhrases()
  const region = react.useRef<HTMLDivElement>(null)
  // In a small window it may be behind the message box.
  react.useEffect(() => void (reply && region.current?.scrollIntoView({ block: 'nearest' })), [reply])
  const failed = !busy && reply?.kind === 'error'
  return h(
    'div',
    { ref: region, className: 'dshcs-reply', role: 'status', 'data-failed': failed || undefined },
    busy ? chat.running : reply?.text,
  )
}

interface RowProps {
  /** What stands above the text: the turn, and any badges. */
  readonly about: readonly ReactNode[]
  readonly text: string
  readonly citation: string | null
  /** The characters to pin from the citation on, if the row can be pinned. */
  readonly pinLength?: number | null
  /** Further buttons. */
  readonly children?: ReactNode
}

export function Row({ about, text, citation, pinLength, children }: RowProps): ReactElement {
  const { tab } = usePhrases()
  const command = useCommand()
  const passage = pinLength ? `${citation} length ${pinLength}` : citation
  const pin = (): unknown => command.run(`pin ${passage}`)
  const actions = h(
    'span',
    { className: 'dshcs-actions' },
    passage && h(Button, { onClick: () => moveTo({ original: passage }) }, tab.original),
    pinLength ? h(Button, { onClick: pin, busy: command.busy }, tab.pin) : null,
    children,
  )
  return h(
    'li',
    null,
    h('div', { className: 'dshcs-about' }, ...about.map(part => part && h('span', null, part)), actions),
    h('p', { className: 'dshcs-said' }, text),
    pinLength ? h(Reply, { command }) : null,
  )
}
