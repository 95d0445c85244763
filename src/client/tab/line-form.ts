import type { FormEvent, ReactElement, ReactNode } from 'react'
import { h, react } from '../kit.ts'
import { Button } from '../parts/controls.ts'

interface LineFormProps {
  readonly label: string
  readonly action: string
  readonly initial?: string
  readonly busy?: boolean
  readonly autoFocus?: boolean
  /** The field is emptied if this gives true. Otherwise what was typed stays. */
  submit(text: string): unknown
  /** Further buttons. */
  readonly children?: ReactNode
}

/** A field and its button. */
export function LineForm({
  label,
  action,
  initial = '',
  busy,
  autoFocus,
  submit,
  children,
}: LineFormProps): ReactElement {
  const [text, setText] = react.useState(initial)
  const onSubmit = async (event: FormEvent): Promise<void> => {
    event.preventDefault()
    if ((await submit(text)) === true) setText('')
  }
  const onChange = (event: FormEvent<HTMLInputElement>): void => setText(event.currentTarget.value)
  return h(
    'form',
    { className: 'dshcs-form', onSubmit },
    h('label', null, label, h('input', { value: text, onChange, autoFocus })),
    h(Button, { primary: true, busy }, action),
    children,
  )
}
