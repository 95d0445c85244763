import type { ReactElement, ReactNode } from 'react'
import { h, react, usePhrases } from '../kit.ts'

interface ButtonProps {
  readonly children?: ReactNode
  /** Without it, the button submits its form. */
  readonly onClick?: () => unknown
  readonly primary?: boolean
  readonly pressed?: boolean
  /** For a button that runs a command. It stays focusable, as a disabled button would lose the keyboard's place. */
  readonly busy?: boolean
}

export function Button({ children, onClick, primary, pressed, busy }: ButtonProps): ReactElement {
  const type = onClick ? 'button' : 'submit'
  const className = primary ? 'dshcs-button dshcs-primary' : 'dshcs-button'
  // The second click of a double click would run a command again, after the first has succeeded.
  const click = ({ detail }: { readonly detail: number }): unknown => (busy === undefined || detail < 2) && onClick?.()
  return h(
    'button',
    { type, className, onClick: click, 'aria-pressed': pressed, 'aria-disabled': busy || undefined },
    children,
  )
}

export function Badge({
  tone,
  children,
}: {
  readonly tone?: 'good' | 'warning'
  readonly children?: ReactNode
}): ReactElement {
  return h('span', { className: 'dshcs-badge', 'data-tone': tone }, children)
}

export function hint(text: string): ReactElement {
  return h('p', { className: 'dshcs-hint' }, text)
}

/** A term and its value, for a `dl`. */
export function fact(term: string, value: ReactNode): ReactElement {
  return h('div', { className: 'dshcs-fact' }, h('dt', null, term), h('dd', null, value))
}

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
    { className: 'dshcs-disclosure', open, onToggle },
    h('summary', null, summary),
    open && h('div', { className: 'dshcs-disclosed' }, children),
  )
}

interface LoadedProps<Data> {
  readonly answer: ContextSteady.Answer<Data> | null
  show(data: Data): ReactNode
}

function Loaded<Data>({ answer, show }: LoadedProps<Data>): ReactElement {
  const { common } = usePhrases()
  return h(
    react.Fragment,
    null,
    answer === null && h('p', { className: 'dshcs-hint', role: 'status' }, common.loading),
    answer?.error !== undefined && h('p', { className: 'dshcs-warning', role: 'alert' }, common.retrying(answer.error)),
    answer?.data !== undefined && show(answer.data),
  )
}

/** The data of an answer, or what there is to say until it comes. */
export function loaded<Data>(answer: LoadedProps<Data>['answer'], show: LoadedProps<Data>['show']): ReactElement {
  return h(Loaded<Data>, { answer, show })
}
