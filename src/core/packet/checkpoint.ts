import type { Span } from '../notes/ledger.ts'
import { lineCost } from '../text/estimate.ts'
import type { Material, Offer } from './material.ts'
import { fieldLines, heading, openNotes } from './notes.ts'
import type { Field, Note } from './notes.ts'

/** The fields in the order in which they claim room, and for how many spans back each is worth any. */
const TIERS: readonly { readonly fields: readonly Field[]; readonly spans: number }[] = [
  { fields: ['decisions', 'nextSteps', 'toolEvidence'], spans: Infinity },
  { fields: ['intent'], spans: Infinity },
  { fields: ['risks'], spans: Infinity },
  { fields: ['files', 'actions'], spans: 6 },
]

/** What a group's heading and the labels of its fields take. */
const GROUP_TOKENS = 30
const CUT_LINE = '(More notes did not fit: expand the refs.)'

interface Group {
  readonly first: number
  last: number
  readonly notes: Note[]
}

function groupsOf(spans: readonly Span[], turns: number): Map<Span, Group> {
  const groups = new Map<Span, Group>()
  let open: Group | undefined
  for (const span of spans) {
    if (!open || span.turn - open.first >= turns) open = { first: span.turn, last: span.turn, notes: [] }
    open.last = span.lastTurn
    groups.set(span, open)
  }
  return groups
}

/** The notes that still hold, in the order of their claims: by tier, and then the latest first. */
function* byClaim(material: Material): Generator<Note> {
  const latestFirst = material.older.toReversed()
  for (const { fields, spans } of TIERS) {
    for (const span of latestFirst.slice(0, spans)) {
      yield* fields.flatMap(field => openNotes(material, span, field))
    }
  }
}

/** Groups that are left empty merge into one range, so every turn keeps a ref. */
function linesOf(material: Material, groups: readonly Group[]): string[] {
  const lines: string[] = []
  let emptyFrom: number | undefined
  groups.forEach(({ first, last, notes }, at) => {
    if (notes.length > 0) {
      const inOrder = notes.toSorted((a, b) => a.span.from - b.span.from)
      lines.push(heading(first, last), ...fieldLines(material, inOrder))
      return
    }
    emptyFrom ??= first
    if (groups[at + 1]?.notes.length === 0) return
    lines.push(heading(emptyFrom, last))
    emptyFrom = undefined
  })
  return lines
}

/**
 * Older digests rolled up in groups of turns. It depends on the digests and the budget alone.
 * Decisions, findings and open work stay until a later digest closes them or room runs out.
 */
export function checkpointLayer(material: Material): Offer {
  const { enabled, everyTurns, maxTokens } = material.config.checkpoint
  return {
    lines(budget) {
      const groups = groupsOf(material.older, everyTurns)
      const shown = new Set<string>()
      let left = (enabled ? Math.min(budget, maxTokens) : 0) - GROUP_TOKENS - lineCost(CUT_LINE)
      const cutLines: string[] = []
      for (const note of byClaim(material)) {
        const { notes } = groups.get(note.span)!
        const cost = lineCost(note.text) + (notes.length === 0 ? GROUP_TOKENS : 0)
        if (shown.has(note.text)) continue
        // An older note must not stay while a later one, which may have overtaken it, goes.
        if (cost > left) {
          if (shown.size > 0) cutLines.push(CUT_LINE)
          break
        }
        left -= cost
        shown.add(note.text)
        notes.push(note)
      }
      return [...linesOf(material, [...new Set(groups.values())]), ...cutLines]
    },
  }
}
