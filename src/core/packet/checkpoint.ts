import type { Node } from '../conversation/history.ts'
import { cite, resultRef, turnRef } from '../conversation/refs.ts'
import type { Ledger, Span } from '../digest/ledger.ts'
import { estimate, lineCost } from '../text/estimate.ts'
import { defang, fence, head } from '../text/text.ts'

/** In the order shown. `fade` is how fast a field's lines lose their place with age, so decisions go last. */
const FIELDS = [
  { key: 'intent', label: 'goals', fade: 1 },
  { key: 'decisions', label: 'decided', fade: 0 },
  { key: 'risks', label: 'risks', fade: 3 },
  { key: 'files', label: 'changed', fade: 4 },
  { key: 'actions', label: 'did', fade: 8 },
] as const

/** What a group's heading and the labels of its fields take. */
const GROUP_TOKENS = 30
/** With less room than this, no further line is worth looking for. */
const MIN_LINE_TOKENS = 10
/** What the heading and the fence of a carried summary take. */
const SUMMARY_FRAME_TOKENS = 40

interface Group {
  readonly first: number
  last: number
  readonly spans: Span[]
  readonly kept: Map<string, string[]>
}

function heading(first: number, last: number): string {
  return `${first === last ? `Turn ${first}` : `Turns ${first}-${last}`} ${cite(turnRef(first, last))}`
}

function groupsOf(spans: readonly Span[], size: number): Group[] {
  const groups: Group[] = []
  for (const span of spans) {
    const open = groups.at(-1)
    if (open && span.turn - open.first < size) {
      open.spans.push(span)
      open.last = span.turn
    } else {
      groups.push({ first: span.turn, last: span.turn, spans: [span], kept: new Map() })
    }
  }
  return groups
}

/**
 * Older digests rolled up in groups of `groupTurns`. It depends on the digests and the budget alone.
 * Detail fades with age and decisions go last. Groups left empty merge into one range, so every turn keeps a ref.
 */
export function checkpointLayer(ledger: Ledger, spans: readonly Span[], groupTurns: number, budget: number): string[] {
  const groups = groupsOf(spans, groupTurns)
  let age = spans.length
  const details = groups
    .flatMap(group =>
      group.spans.flatMap(span => {
        const digest = ledger.digest(span)
        const old = age--
        return FIELDS.flatMap(({ key, fade }) =>
          [digest[key]].flat().map(text => ({ group, key, text, old, rank: fade * old })),
        )
      }),
    )
    .sort((a, b) => a.rank - b.rank || a.old - b.old)

  const shown = new Set<string>()
  let left = budget - GROUP_TOKENS
  for (const { group, key, text } of details) {
    if (left < MIN_LINE_TOKENS) break
    const cost = shown.has(text) ? Infinity : lineCost(text) + (group.kept.size === 0 ? GROUP_TOKENS : 0)
    if (cost > left) continue
    left -= cost
    shown.add(text)
    group.kept.set(key, [text, ...(group.kept.get(key) ?? [])])
  }

  const lines: string[] = []
  let faded: number | undefined
  groups.forEach(({ first, last, kept }, at) => {
    if (kept.size > 0) {
      lines.push(
        heading(first, last),
        ...FIELDS.flatMap(({ key, label }) => (kept.has(key) ? [`  ${label}: ${kept.get(key)!.join('; ')}`] : [])),
      )
      return
    }
    faded ??= first
    if (groups[at + 1]?.kept.size === 0) return
    lines.push(heading(faded, last))
    faded = undefined
  })
  return lines
}

/** The latest summary of each other compactor that no longer stands on the surface. */
export function carriedSummaries(summaries: readonly Node[], kept: ReadonlySet<Node>, budget: number): string[] {
  const carried = [...new Map(summaries.map(node => [node.source, node])).values()].filter(node => !kept.has(node))
  return carried.flatMap(node => {
    const room = Math.max(0, budget / carried.length - SUMMARY_FRAME_TOKENS)
    const text = node.credentials.redact(node.text)
    const chars = Math.floor(text.length * Math.min(1, room / Math.max(1, estimate(text))))
    return [
      `Summary from an earlier compaction ${cite(resultRef(node.id))}`,
      ...(chars > 0 ? [fence(defang(head(text, chars)))] : []),
    ]
  })
}
