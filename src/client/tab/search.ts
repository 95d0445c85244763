import type { ReactElement } from 'react'
import { h, react, usePhrases } from '../kit.ts'
import { Badge, hint, loaded } from '../parts/controls.ts'
import { LineForm } from './line-form.ts'
import { List, Row } from './rows.ts'
import { useRemembered, useView } from './session.ts'

/** Past the limit of a query, but short enough for a URL, so that a huge paste gets its proper refusal. */
const SENT_CHARS = 1000

function Hits({ query }: { readonly query: string }): ReactElement {
  const { tab } = usePhrases()
  return loaded(useView('search', { query: query.slice(0, SENT_CHARS) }), found => {
    if ('refused' in found) return h('p', { className: 'dshcs-warning', role: 'alert' }, found.refused)
    const rows = found.hits.map(({ citation, origin, snippet, later, inView, pinLength }, key) => {
      const state =
        inView !== null && h(Badge, inView ? { tone: 'good' } : null, inView ? tab.inView : tab.visibilities.out)
      return h(Row, { key, about: [origin, state], text: [snippet, ...later].join('\n'), citation, pinLength })
    })
    const summary = h(
      'div',
      { role: 'status' },
      rows.length > 0 && hint(tab.hits(rows.length)),
      ...found.remarks.map(hint),
    )
    return h(react.Fragment, null, summary, h(List, { rows }))
  })
}

export function SearchSection(): ReactElement {
  const { tab } = usePhrases()
  // `round` makes the same words a new search, since the conversation may have gone on.
  const [asked, setAsked] = useRemembered('search', { query: '', round: 0 })
  const submit = (query: string): void => setAsked({ query, round: asked.round + 1 })
  return h(
    'section',
    null,
    h(LineForm, { name: 'query', label: tab.query, action: tab.search, submit }),
    hint(tab.queryHint),
    asked.round > 0 && h(Hits, { key: asked.round, query: asked.query }),
  )
}
