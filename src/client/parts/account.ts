import type { ReactElement } from 'react'
import type { Phrases } from '../../report/phrases/catalog.ts'
import type { Stats } from '../../report/shapes.ts'
import { h } from '../kit.ts'
import { fragment, hint, warning } from './controls.ts'
import { withRefs } from './text.ts'

/** The host's account of a conversation, as the panel and the tab both give it. */
export function accountIn({ common, problems, tab }: Phrases, { account }: Partial<Stats>): ReactElement {
  // The older plugin answers on the same route, with other fields.
  if (!account) return warning(problems['diet-loaded'])
  const [saving, ...basis] = account.saving
  return fragment(
    h('p', { className: 'dshcs-lead' }, withRefs(common.sentences(account.has), tab.seeIt)),
    h('p', { className: 'dshcs-doing', role: 'status' }, common.sentences(account.doing)),
    ...account.attention.map(warning),
    saving && h('div', null, h('p', null, saving), hint(common.sentences(basis))),
  )
}
