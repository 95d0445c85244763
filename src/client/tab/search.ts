import type { ReactElement } from 'react'
import { h, useKept, usePhrases } from '../kit.ts'
import { fragment, hint, loaded, warning } from '../parts/controls.ts'
import { marked } from '../parts/text.ts'
import { LineForm } from './line-form.ts'
import { describeSource, List, Row } from './rows.ts'
import { useSession, useView } from './session.ts'

/** Past the limit of a query, but short enough for a URL, so that a huge paste gets its proper refusal. */
const SENT_CHARS = 1000
/** Where the model is told in which turn something was overtaken. Chat has no turn numbers. */
const IN_TURN = /(?<=closed|changed|by the user)(?:, last)? in turn \d+/

function Hits({ query }: { readonly query: string }): ReactElement {
  const t = usePhrases()
  return loaded(t, useView('search', { query: query.slice(0, SENT_CHARS) }), found => {
    if ('refused' in found) return warning(found.refused)
    const pins = found.pins.map(text => h(Row, { key: text, text, about: [t.recall.pinned] }))
    const hits = found.hits.map(hit => {
      const { citation, speaker, source, elsewhere, snippet, marks, isCode, later, inView, pinLength } = hit
      const state = !elsewhere && t.tab.visibilities[inView ? 'kept' : 'out']
      const about = [state, speaker, describeSource(t, source, elsewhere)]
      const actions = { pin: pinLength !== null && `pin ${citation} length ${pinLength}` }
      const since = later.map(line => hint(line.replace(IN_TURN, '')))
      return h(
        Row,
        { key: citation + snippet, text: marked(snippet, marks), isCode, about, citation, actions },
        ...since,
      )
    })
    const rows = [...pins, ...hits]
    const summary = t.common.sentences([rows.length > 0 ? t.tab.hits(rows.length) : '', ...found.remarks])
    return fragment(h('p', { className: 'dshcs-hint', role: 'status' }, summary), h(List, { rows }))
  })
}

export function Search(): ReactElement {
  const { tab } = usePhrases()
  // `round` makes the same words a new search, since the conversation may have gone on.
  const [{ query, round }, setAsked] = useKept(`${useSession().sessionId} search`, { query: '', round: 0 })
  const submit = (text: string): void => setAsked({ query: text, round: round + 1 })
  const form = h(LineForm, { name: 'query', label: tab.query, action: tab.sections.search, submit })
  return h('section', null, form, round > 0 ? h(Hits, { key: round, query }) : hint(tab.queryHint))
}
