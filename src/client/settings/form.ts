import type { ChangeEvent, FormEvent, ReactElement } from 'react'
import type { Form } from '../../core/config/form.ts'
import type { ModelChoice } from '../../report/shapes.ts'
import type { SettingsSection } from '../dsh.ts'
import { h, react, useKept, usePhrases, useRoute } from '../kit.ts'
import { button, choices, hint, warning } from '../parts/controls.ts'
import { ceilingOf, type Draft, draftOf, formIn, MIN_CEILING, reset, save } from './draft.ts'

type Typed = ChangeEvent<HTMLInputElement>

export function SettingsForm({ section }: { readonly section: SettingsSection<Form> }): ReactElement {
  const { settings: t, common } = usePhrases()
  const { writable } = react.useSyncExternalStore(
    changed => section.subscribe(changed),
    () => section.getSnapshot(),
  )
  const id = react.useId()
  const models = useRoute<ModelChoice[]>('models', {})?.data ?? []
  const [changes, setChanges] = useKept<Partial<Draft>>('settings', {})
  const [outcome, setOutcome] = react.useState<'saved' | 'notSaved' | 'badCeiling'>()
  const form = formIn(section)
  if (!form) return h('div', { className: 'dshcs' }, hint(writable ? common.loading : t.readOnly))

  const draft = { ...draftOf(form), ...changes }
  const change = (given: Partial<Draft>): void => {
    setChanges({ ...changes, ...given })
    setOutcome(undefined)
  }
  const field = (name: Exclude<keyof Draft, 'provider'>, tag: string, attributes: object, error = ''): ReactElement =>
    h(
      'div',
      { className: 'dshcs-setting' },
      h('label', { htmlFor: id + name }, t[name]),
      h(tag, { id: id + name, name, 'aria-describedby': `${id}${name}-hint`, 'aria-invalid': !!error, ...attributes }),
      h('div', { id: `${id}${name}-hint` }, error && warning(error), hint(t[`${name}Hint`])),
    )
  const checkbox = (name: 'enabled' | 'recall' | 'footer'): ReactElement => {
    const onChange = ({ target }: Typed): void => change({ [name]: target.checked })
    return field(name, 'input', { type: 'checkbox', checked: draft[name], onChange })
  }
  const ceiling = { value: draft.ceiling, onChange: ({ target }: Typed) => change({ ceiling: target.value }) }

  const isChosen = ({ provider, model }: ModelChoice): boolean => provider === draft.provider && model === draft.model
  const offered = [{ provider: '', model: '', name: t.same }, ...models]
  // The profile may name a model that DSH does not list.
  if (!offered.some(isChosen)) offered.push({ ...draft, name: `${draft.provider} ${draft.model}` })
  const model = {
    value: offered.findIndex(isChosen),
    children: offered.map(({ name }, key) => h('option', { key, value: key }, name)),
    onChange({ target }: Typed): void {
      const chosen = offered[Number(target.value)]!
      change({ provider: chosen.provider, model: chosen.model })
    },
  }

  const report = async (writing: Promise<boolean>): Promise<void> => {
    const taken = await writing.catch(() => false)
    if (taken) setChanges({})
    setOutcome(taken ? 'saved' : 'notSaved')
  }
  const onSubmit = (event: FormEvent): void => {
    event.preventDefault()
    if (changes.ceiling === undefined || ceilingOf(changes.ceiling)) return void report(save(section, changes))
    setOutcome('badCeiling')
    document.getElementById(`${id}ceiling`)?.focus()
  }
  const unsaved = Object.keys(changes).length > 0 && t.unsaved
  const status = outcome === 'saved' || outcome === 'notSaved' ? t[outcome] : unsaved
  return h(
    'form',
    { className: 'dshcs', onSubmit },
    hint(writable ? t.description : t.readOnly),
    h(
      'fieldset',
      { disabled: !writable },
      checkbox('enabled'),
      field('ceiling', 'input', ceiling, outcome === 'badCeiling' ? t.badCeiling(MIN_CEILING) : ''),
      field('model', 'select', model),
      checkbox('recall'),
      checkbox('footer'),
      choices(
        button(t.save),
        button(t.reset, () => report(reset(section))),
        h('p', { role: 'status' }, status),
      ),
    ),
  )
}
