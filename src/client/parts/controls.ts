import type { ReactElement, ReactNode } from 'react'
import type { Phrases } from '../../report/phrases/catalog.ts'
import { h, react } from '../kit.ts'

/** A button that submits its form, unless it has an `onClick`. */
export function button(label: string, onClick?: () => unknown, attributes: object = {}): ReactElement {
  const type = onClick ? 'button' : 'submit'
  // The second click of a double click would land on whatever the first has moved there.
  const click = ({ detail }: { readonly detail: number }): unknown => detail < 2 && onClick?.()
  return h('button', { type, className: 'dshcs-button', onClick: click, ...attributes }, label)
}

export const choices = (...buttons: ReactNode[]): ReactElement => h('div', { className: 'dshcs-choices' }, ...buttons)

export const hint = (text: string): ReactElement => h('p', { className: 'dshcs-hint' }, text)

export const warning = (text: string): ReactElement => h('p', { className: 'dshcs-warning', role: 'alert' }, text)

export const fragment = (...children: ReactNode[]): ReactElement => h(react.Fragment, null, ...children)

export const section = (title: string, ...children: ReactNode[]): ReactElement =>
  h('section', null, h('h3', null, title), ...children)

interface DisclosureProps {
  readonly summary: ReactNode
  readonly startsOpen?: boolean
  /** It is made only once it is opened, so it may be large or ask for data. */
  readonly children?: ReactNode
}

export function Disclosure({ summary, startsOpen = false, children }: DisclosureProps): ReactElement {
  const [open, setOpen] = react.useState(startsOpen)
  const onToggle = (event: { readonly currentTarget: HTMLDetailsElement }): void => setOpen(event.currentTarget.open)
  return h(
    'details',
    { open, onToggle },
    h('summary', null, summary),
    open && h('div', { className: 'dshcs-disclosed' }, children),
  )
}

/** The data of an answer, or what there is to say until it comes. */
export function loaded<Data>(
  { common }: Phrases,
  answer: ContextSteady.Answer<Data> | null,
  show: (data: Data) => ReactNode,
): ReactElement {
  return fragment(
    answer === null && h('p', { className: 'dshcs-hint', role: 'status' }, common.loading),
    answer?.error !== undefined && warning(common.retrying(answer.error)),
    answer?.data !== undefined && show(answer.data),
  )
}
