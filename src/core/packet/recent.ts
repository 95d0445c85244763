import { sum } from '../conversation/message.ts'
import { cite } from '../conversation/refs.ts'
import type { Ledger, Span } from '../digest/ledger.ts'
import { lineCost, within } from '../text/estimate.ts'
import { head } from '../text/text.ts'

/** In the order shown, with the order in which they claim room. */
const FIELDS = [
  { key: 'actions', label: 'did', rank: 3 },
  { key: 'decisions', label: 'decided', rank: 0 },
  { key: 'files', label: 'changed', rank: 4 },
  { key: 'toolEvidence', label: 'found', rank: 2 },
  { key: 'failures', label: 'failed', rank: 5 },
  { key: 'risks', label: 'risks', rank: 2 },
  { key: 'nextSteps', label: 'next', rank: 1 },
] as const

/** The digests of `spans` in full, as far as the budget goes. Each keeps its ref. */
export function recentLayer(ledger: Ledger, spans: readonly Span[], budget: number): string[] {
  const intentChars = Math.max(40, Math.floor(budget / Math.max(1, spans.length)))
  const titles = spans.map(span => `${cite(span.ref)} ${head(ledger.digest(span).intent, intentChars)}`)
  const details = spans.flatMap((span, at) =>
    FIELDS.flatMap(({ key, rank }) =>
      ledger.digest(span)[key].map((text, place) => ({ span, key, text, rank: rank + place + spans.length - at })),
    ),
  )
  const kept = new Set(
    within(
      details.toSorted((a, b) => a.rank - b.rank),
      budget - sum(titles, lineCost),
      detail => lineCost(detail.text) + 2,
    ),
  )
  return spans.flatMap((span, at) => [
    titles[at]!,
    ...FIELDS.flatMap(({ key, label }) => {
      const texts = details
        .filter(detail => detail.span === span && detail.key === key && kept.has(detail))
        .map(detail => detail.text)
      return texts.length > 0 ? [`  ${label}: ${texts.join('; ')}`] : []
    }),
  ])
}
