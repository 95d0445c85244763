/** The one kind of list that the tab has. */
import type { ReactElement, ReactNode } from 'react'
import type { Opening } from '../../core/view/opening.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import { h, react, usePhrases } from '../kit.ts'
import { button, fragment } from '../parts/controls.ts'
import { moveTo } from '../place.ts'
import { useSession } from './session.ts'

const PAGE_ROWS = 20
const WHEN = { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' } as const

/** @param first - how many rows are shown before any click. Each row has a key. */
export function List({ rows, first = PAGE_ROWS }: { rows: readonly ReactElement[]; first?: number }): ReactElement {
  const { common } = usePhrases()
  const [shown, setShown] = react.useState(first)
  const more = button(common.showMore(rows.length - shown), () => setShown(shown + PAGE_ROWS))
  return fragment(h('ul', { className: 'dshcs-list' }, rows.slice(0, shown)), rows.length > shown && more)
}

/** The opening words and the time of a message, by which a person can find it in Chat. */
export function describeSource({ common, tab }: Phrases, { start, time }: Opening, elsewhere?: string | null): string {
  const year = new Date(time).getFullYear() === new Date().getFullYear() ? undefined : 'numeric'
  const when = time > 0 && new Date(time).toLocaleString(common.locale, { ...WHEN, year }).replaceAll(' ', '\u00A0')
  return [elsewhere ? tab.elsewhere(elsewhere) : start && `“${start}”`, when].filter(Boolean).join(' · ')
}

export interface RowProps {
  readonly text: ReactNode
  readonly isCode?: boolean
  /** What stands under the text: its kind, its state and its source. */
  readonly about?: readonly (string | false | null)[]
  readonly citation?: string | null
  /** By the name of its label, the command or the function of each action that applies. */
  readonly actions?: { readonly [Name in keyof Phrases['tab']['actions']]?: string | false | (() => void) }
  readonly children?: ReactNode
}

export function Row({ text, isCode, about = [], citation, actions, children }: RowProps): ReactElement {
  const { tab } = usePhrases()
  const { run } = useSession()
  const id = react.useId()
  const all = { original: citation && ((): void => moveTo({ original: citation })), ...actions }
  const buttons = Object.entries(all).map(([key, action]) => {
    const onClick = typeof action === 'string' ? (): unknown => run(action) : action
    const label = tab.actions[key as keyof typeof all]
    return onClick && button(label, onClick, { key, className: 'dshcs-action', 'aria-describedby': id })
  })
  return h(
    'li',
    null,
    h(isCode ? 'pre' : 'p', { id, className: isCode ? 'dshcs-code' : 'dshcs-said' }, text),
    children,
    h('div', { className: 'dshcs-about' }, h('small', null, about.filter(Boolean).join(' · ')), buttons),
  )
}
