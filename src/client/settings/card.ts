import type { FormEvent, ReactElement } from 'react'
import type { Form } from '../../core/config/form.ts'
import type { SettingsSection } from '../dsh.ts'
import { h, react, usePhrases } from '../kit.ts'
import { Button, Disclosure, hint } from '../parts/controls.ts'
import { ceilingOf, draftOf, formIn, MIN_CEILING, reset, save } from './draft.ts'
import type { Draft } from './draft.ts'

interface SettingsProps {
  readonly section: SettingsSection<Form>
}

interface FieldProps {
  readonly label: string
  readonly help: string
  readonly value: string | boolean
  readonly placeholder?: string
  change(value: string | boolean): void
}

function Field({ label, help, value, placeholder, change }: FieldProps): ReactElement {
  const id = react.useId()
  const isSwitch = typeof value === 'boolean'
  const onChange = ({ currentTarget }: FormEvent<HTMLInputElement>): void =>
    change(isSwitch ? currentTarget.checked : currentTarget.value)
  const state = isSwitch ? { type: 'checkbox', checked: value } : { value, placeholder, spellCheck: false }
  const input = h('input', { ...state, onChange, 'aria-describedby': id })
  return h(
    'div',
    { className: 'dshcs-setting' },
    isSwitch ? h('label', { className: 'dshcs-check' }, input, label) : h('label', null, label, input),
    h('p', { id, className: 'dshcs-hint' }, help),
  )
}

interface FormProps extends SettingsProps {
  /** Whether DSH keeps these settings apart from the profile, as it does up to 0.1.5. */
  readonly overProfile?: boolean
}

export function SettingsForm({ section, overProfile }: FormProps): ReactElement {
  const { settings: t, common } = usePhrases()
  const { writable } = react.useSyncExternalStore(
    changed => section.subscribe(changed),
    () => section.getSnapshot(),
  )
  const form = formIn(section)
  const [changes, setChanges] = react.useState<Partial<Draft>>({})
  const [outcome, setOutcome] = react.useState<'saved' | 'notSaved' | 'badCeiling'>()
  if (!form) return h('div', { className: 'dshcs' }, hint(writable ? common.loading : t.readOnly))

  const draft = { ...draftOf(form), ...changes }
  const field = (name: keyof Draft, label: string, help: string, placeholder?: string): ReactElement => {
    const change = (value: string | boolean): void => {
      setChanges({ ...changes, [name]: value })
      setOutcome(undefined)
    }
    return h(Field, { label, help, placeholder, value: draft[name], change })
  }
  const report = async (writing: Promise<boolean>): Promise<void> => {
    const taken = await writing.catch(() => false)
    if (taken) setChanges({})
    setOutcome(taken ? 'saved' : 'notSaved')
  }
  const onSubmit = (event: FormEvent): void => {
    event.preventDefault()
    if (changes.ceiling !== undefined && ceilingOf(changes.ceiling) === undefined) setOutcome('badCeiling')
    else void report(save(section, changes))
  }
  const message = outcome === 'badCeiling' ? t.badCeiling(MIN_CEILING) : outcome && t[outcome]
  return h(
    'form',
    { className: 'dshcs', onSubmit },
    h(
      'fieldset',
      { disabled: !writable },
      field('enabled', t.enabled, t.enabledHint),
      field('ceiling', t.ceiling, t.ceilingHint),
      field('recall', t.recall, t.recallHint),
      field('model', t.model, t.modelHint, t.same),
      field('provider', t.provider, t.providerHint, t.same),
      field('footer', t.footer, t.footerHint),
      h(
        'div',
        { className: 'dshcs-choices' },
        h(Button, { primary: true }, t.save),
        h(Button, { onClick: () => report(reset(section)) }, overProfile ? t.reset : t.resetToDefaults),
      ),
    ),
    h(
      'div',
      { className: 'dshcs-reply', role: 'status', 'data-failed': outcome === 'saved' ? undefined : true },
      writable ? message : t.readOnly,
    ),
  )
}

/** One of the cards under Settings, Plugins. DSH wraps it, so as an `li` it would have no list for a parent. */
export function SettingsCard({ section }: SettingsProps): ReactElement {
  const { settings: t } = usePhrases()
  const summary = h('span', { className: 'dshcs-title' }, h('strong', null, t.title), h('small', null, t.description))
  const form = h(SettingsForm, { section, overProfile: true })
  return h('div', { className: 'dshcs dshcs-settings' }, h(Disclosure, { summary }, form))
}
