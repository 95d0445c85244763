/** Each fold and stub pass: when it was, why, and what it cost and saved. */
import type { ReactElement, ReactNode } from 'react'
import type { RewriteView } from '../../core/view/rewrites.ts'
import { short } from '../../report/phrases/both.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import { dollars } from '../../report/phrases/dollars.ts'
import { h, react, usePhrases } from '../kit.ts'
import { Disclosure, fact, hint, loaded } from '../parts/controls.ts'
import { usePlace } from '../place.ts'
import { StandIns } from './digests.ts'
import { List } from './rows.ts'
import { useView } from './session.ts'

function facts({ rewrites, common }: Phrases, rewrite: RewriteView): ReactNode[] {
  const { kind, why, messages, turns, requests, savedTokens, money } = rewrite
  const took = turns && fact(rewrites.took, rewrites.messagesOf(messages, common.turns(...turns)))
  if (kind === 'summary') return [took]
  // A fold stores its reason, and a stub pass cannot.
  const isInferred = kind === 'stubs' && why !== 'asked'
  const misses = dollars(money?.misses ?? 0)
  const cost = kind === 'fold' ? rewrites.costOf(dollars(money?.digests ?? 0), misses) : rewrites.missesOnly(misses)
  return [
    fact(isInferred ? rewrites.likelyWhy : rewrites.why, rewrites.reasons[why]),
    took,
    money && fact(rewrites.cost, cost),
    fact(rewrites.saved, rewrites.savedOver(savedTokens, requests, money ? dollars(money.saved) : undefined)),
  ]
}

/** @param wanted - whether the person came here from this fold's mark in Chat. */
function Rewrite({ rewrite, wanted }: { readonly rewrite: RewriteView; readonly wanted: boolean }): ReactElement {
  const t = usePhrases()
  const { id, kind, turn, time, before, after } = rewrite
  const row = react.useRef<HTMLLIElement>(null)
  react.useEffect(() => {
    if (wanted) row.current?.querySelector('summary')?.focus()
  }, [wanted])
  const when =
    time === null ? '' : new Date(time).toLocaleString(t.common.locale, { dateStyle: 'medium', timeStyle: 'short' })
  const summary = h(
    react.Fragment,
    null,
    h(
      'span',
      { className: 'dshcs-title' },
      `${t.rewrites.kinds[kind]} · ${t.common.turns(turn)} `,
      h('small', null, when),
    ),
    h('span', { className: 'dshcs-size' }, `${short(before)} → ${short(after)}`),
  )
  const details = h('dl', { className: 'dshcs-details' }, ...facts(t, rewrite))
  return h(
    'li',
    { ref: row, className: 'dshcs-rewrite' },
    h(Disclosure, { summary, startsOpen: wanted }, details, h(StandIns, { id })),
  )
}

export function RewritesSection(): ReactElement {
  const t = usePhrases()
  const { fold } = usePlace()
  const list = loaded(useView('rewrites'), ({ rewrites }) => {
    if (rewrites.length === 0) return h('p', null, t.rewrites.none)
    const rows = rewrites.map(rewrite => h(Rewrite, { key: rewrite.id, rewrite, wanted: rewrite.id === fold }))
    return h(List, { rows, reach: rewrites.findIndex(({ id }) => id === fold) })
  })
  return h('section', null, hint(t.rewrites.intro), list)
}
