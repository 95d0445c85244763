/** What has become of the things that an old passage says. */
import { actionsOf, resolvePath } from '../log/actions.ts'
import type { History } from '../log/history.ts'
import { stateOf } from '../notes/items.ts'
import type { Item } from '../notes/items.ts'
import { termsOf } from '../text/terms.ts'
import { readable } from './passages.ts'
import type { Passage } from './passages.ts'

/**
 * A passage or a question is about an item if it holds this share of the item's terms, or the item of the question's.
 */
const ABOUT_SHARE = 0.5
/** An item that one passage is not about may still share two of its words with it. */
const MIN_TERMS = 2
/** Words that more items than this have in common, as in "fix the rounding of …", single out none of them. */
const MAX_ALIKE = 4
const MAX_LINES = 3

const terms = new Map<string, readonly string[]>()
const MAX_REMEMBERED = 20_000

function termsOfItem({ key, text }: Item): readonly string[] {
  if (terms.size > MAX_REMEMBERED) terms.clear()
  return terms.get(key) ?? terms.set(key, [...new Set(termsOf(text))]).get(key)!
}

export function holds(wanted: readonly string[], among: ReadonlySet<string>): boolean {
  const held = wanted.filter(term => among.has(term)).length
  return held >= Math.min(MIN_TERMS, wanted.length) && held >= ABOUT_SHARE * wanted.length && held > 0
}

function isStated(item: Item, among: ReadonlySet<string>, items: readonly Item[]): boolean {
  if (!holds(termsOfItem(item), among)) return false
  const shared = termsOfItem(item).filter(term => among.has(term))
  if (shared.length === termsOfItem(item).length) return true
  return items.filter(other => shared.every(term => termsOfItem(other).includes(term))).length <= MAX_ALIKE
}

function changedLater({ work }: History, { node, kind }: Passage): string[] {
  const action = kind === 'text' && !node.elsewhere ? actionsOf([node]).at(-1) : undefined
  const change = action?.effect === 'read' && work.files.get(resolvePath(action.cwd, action.path!))?.change
  return change && change.node.index > node.index
    ? [`Later: that file was changed, last in turn ${change.node.turn}.`]
    : []
}

/**
 * A line for each closed or corrected item that `passage` states, or that comes from its span and answers `question`.
 */
export function laterThan(history: History, items: readonly Item[], passage: Passage, question: string): string[] {
  const { node, from, to } = passage
  const ended = items.filter(item => item.correctedBy ?? (item.closed && item.closed.turn >= node.turn))
  const inPassage = new Set(ended.length > 0 ? termsOf(readable(passage)) : [])
  const asked = [...new Set(termsOf(question))]
  const isAboutIt = (item: Item): boolean => {
    if (item.key === passage.item?.key) return true
    if (item.words && item.node === node) {
      return node.kind === 'result' || (item.words.from < to && item.words.to > from)
    }
    const isOfItsSpan = item.span !== undefined && node.index >= item.span.from && node.index < item.span.to
    return isStated(item, inPassage, items) || (isOfItsSpan && holds(asked, new Set(termsOfItem(item))))
  }
  const own = ended
    .filter(isAboutIt)
    .sort((a, b) => Math.abs(a.node.index - node.index) - Math.abs(b.node.index - node.index))
  const lines = own
    .slice(0, MAX_LINES)
    .map(item => `Later: ${item.key === passage.item?.key ? 'this' : `"${item.text}"`}${stateOf(item)}`)
  return [...lines, ...changedLater(history, passage)]
}
