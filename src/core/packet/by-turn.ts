/** The items that say what has happened, under the turns that they come from. */
import { cite, turnRef } from '../log/refs.ts'
import type { Item } from '../notes/items.ts'
import type { Span } from '../notes/ledger.ts'
import { lineCost } from '../text/estimate.ts'
import { costOfLine, cutLine, firstThatFit } from './material.ts'
import type { Line, Material, Offer } from './material.ts'

/** In the order shown. Open items of the other kinds stand further up, and come here once they are closed. */
const HEADINGS: Partial<Record<Item['kind'], string>> = { decision: 'Decided:', finding: 'Found:', action: 'Done:' }
const CLOSED_HEADING = 'Closed:'

/** What a group's title and headings take. */
const GROUP_TOKENS = 30

interface Group {
  readonly spans: Span[]
  readonly items: Item[]
}

/** How early an item claims room. What was done outlasts what was aimed at, which the user's words already say. */
function rankOf({ kind, closed }: Item): number {
  if (closed) return 3
  if (kind === 'aim') return 2
  return kind === 'action' ? 1 : 0
}

function groupsOf(spans: readonly Span[], turns: number): Map<Span, Group> {
  const groups = new Map<Span, Group>()
  let open: Group | undefined
  for (const span of spans) {
    if (!open || span.turn - open.spans[0]!.turn >= turns) open = { spans: [], items: [] }
    open.spans.push(span)
    groups.set(span, open)
  }
  return groups
}

function titleOf({ history }: Material, spans: readonly Span[]): string {
  const [first, last] = [spans[0]!.turn, spans.at(-1)!.lastTurn]
  const ref = cite(spans.length === 1 ? spans[0]!.ref : turnRef(first, last))
  if (first !== last) return `Turns ${first}-${last} ${ref}`
  return `Turn ${first} ${ref}${history.unfinished.has(first) ? ` (it ${history.unfinished.get(first)})` : ''}`
}

function linesOf(material: Material, { spans, items }: Group): (Line | string)[] {
  const inOrder = items.toSorted((a, b) => a.node.index - b.node.index)
  const under = Map.groupBy(inOrder, item => (item.closed ? CLOSED_HEADING : HEADINGS[item.kind]))
  const aims = under.get(undefined)?.map(item => material.history.credentials.redact(item.text))
  const lists = [...Object.values(HEADINGS), CLOSED_HEADING].flatMap(heading => {
    return under.has(heading) ? [heading, ...under.get(heading)!.map(item => material.lineOf(item))] : []
  })
  return [titleOf(material, spans), ...(aims ? [`Aim: ${aims.join('; ')}`] : []), ...lists]
}

/** Groups that are left empty merge into one range, so that every turn keeps a ref. */
function merged(groups: readonly Group[]): Group[] {
  const result: Group[] = []
  for (const group of groups) {
    if (group.items.length === 0 && result.at(-1)?.items.length === 0) result.at(-1)!.spans.push(...group.spans)
    else result.push(group)
  }
  return result
}

/** @param turns - how many turns share a title. With none, each span has its own. */
export function byTurn(material: Material, spans: readonly Span[], turns: number, maxTokens: number): Offer {
  const { ledger } = material
  const own = new Set(spans)
  const spanOf = (item: Item): Span => item.span ?? ledger.spanOf(item.node)!
  const belongs = (item: Item): boolean =>
    item.closed ? item.kind !== 'rule' : item.kind === 'aim' || item.kind in HEADINGS
  const items = material.items.filter(item => belongs(item) && !item.correctedBy && own.has(spanOf(item)))
  const byClaim = items.sort((a, b) => rankOf(a) - rankOf(b) || b.node.index - a.node.index)
  return {
    lines(budget) {
      const groups = groupsOf(spans, turns)
      const opened = new Set<Group>()
      const fitting = firstThatFit(byClaim, Math.min(budget, maxTokens) - GROUP_TOKENS, item => {
        const group = groups.get(spanOf(item))!
        const frame = opened.has(group) ? 0 : GROUP_TOKENS
        opened.add(group)
        return frame + (item.kind === 'aim' ? lineCost(item.text) : costOfLine(material.lineOf(item)))
      })
      for (const item of fitting) groups.get(spanOf(item))!.items.push(item)
      const left = byClaim.slice(fitting.length)
      const lines = merged([...new Set(groups.values())]).flatMap(group => linesOf(material, group))
      return left.length > 0 ? [...lines, cutLine(left.length, 'note', left)] : lines
    },
  }
}
