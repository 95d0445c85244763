import type { FormEvent, KeyboardEvent, ReactElement } from 'react'
import { h, react, useKept, usePhrases } from '../kit.ts'
import { button } from '../parts/controls.ts'
import { useSession } from './session.ts'

interface LineFormProps {
  /** What was typed is kept under this. */
  readonly name: string
  readonly label: string
  readonly action: string
  readonly initial?: string
  /** The field is emptied if this gives true. Otherwise what was typed stays. */
  submit(text: string): unknown
  /** A form that can be cancelled has just been opened, and takes the focus. */
  readonly cancel?: () => void
}

/** A field and its button. */
export function LineForm({ name, label, action, initial = '', submit, cancel }: LineFormProps): ReactElement {
  const { common } = usePhrases()
  const [text, setText] = useKept(`${useSession().sessionId} ${name}`, initial)
  const form = react.useRef<HTMLFormElement>(null)
  react.useEffect(() => void (cancel && form.current?.scrollIntoView({ block: 'nearest' })), [])
  const onSubmit = async (event: FormEvent): Promise<void> => {
    event.preventDefault()
    const isTaken = text.trim() !== '' && (await submit(text)) === true
    // The person may have typed on meanwhile.
    if (isTaken && (form.current?.querySelector('input')?.value ?? text) === text) setText('')
  }
  const onChange = (event: FormEvent<HTMLInputElement>): void => setText(event.currentTarget.value)
  const onKeyDown = ({ key, nativeEvent }: KeyboardEvent): void => {
    // Escape also closes the list of an input method, as for Chinese.
    if (key === 'Escape' && !nativeEvent.isComposing) cancel?.()
  }
  return h(
    'form',
    { ref: form, className: 'dshcs-form', onSubmit, onKeyDown },
    h('label', null, label, h('input', { value: text, onChange, required: true, autoFocus: cancel !== undefined })),
    button(action),
    cancel && button(common.cancel, cancel),
  )
}
