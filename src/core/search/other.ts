/** A conversation as others may see it. It is a copy, with no credential and no hidden text. */
import type { Elsewhere } from '../log/carried.ts'
import type { History } from '../log/history.ts'
import { NO_CONTENT, type Node } from '../log/node.ts'
import { saidIn } from '../log/said.ts'
import { render, textStart } from '../log/transcript.ts'
import { type Item, itemsOf, type Notebook } from '../notes/items.ts'
import { sum } from '../text/lists.ts'
import { inline } from '../text/text.ts'
import type { Originals } from './expand.ts'
import { isFiller, type Passage } from './passages.ts'
import { SearchIndex } from './shelves.ts'

const TITLE_CHARS = 80
/** What stays true beyond the conversation's own work. */
const LASTING: readonly Item['kind'][] = ['decision', 'finding', 'action']

export interface Other extends Elsewhere, Originals {
  /** When it was last active. */
  readonly time: number
  readonly items: readonly Item[]
  readonly index: SearchIndex
  /** The turns in which tools were called. What the user said in those was an order for that conversation's work. */
  readonly workTurns: ReadonlySet<number>
  /** The ids of its hidden messages, of which its forks hold copies. */
  readonly hiddenIds: readonly string[]
  /** The id of the message that its title is made from. */
  readonly titleId: string | undefined
}

/** DSH makes a title from the first message, so it is hidden with that. */
export function titleOf({ title, log, credentials }: History): string {
  const first = log.find(node => node.kind === 'words')
  return first?.original ? '' : inline(credentials.redact(title || (first?.text ?? '')), TITLE_CHARS)
}

function redactedLog({ log, credentials }: History, elsewhere: Elsewhere): Node[] {
  let start = 0
  return log.map((node, at) => {
    if (node.turn !== log[at - 1]?.turn) start = 0
    // A mention's snapshot is exact, and only the conversation that it was made from knows the credentials in it.
    const isSnapshot = node.mentions.length > 0 && !node.carried
    const safe = isSnapshot ? { ...node, ...NO_CONTENT } : credentials.redactAll(node)
    const copy = { ...safe, original: undefined, carried: undefined, elsewhere, start }
    start += sum(render(copy), segment => segment.length)
    return copy
  })
}

/** `node` with only what was said in it, at the same offset in its turn. */
function talkIn(node: Node): Node | undefined {
  const answers = node.kind === 'result' ? saidIn(node).map(said => `${said.asked} ${said.text}`) : []
  if (answers.length > 0) return { ...node, ...NO_CONTENT, text: answers.join('\n') }
  const isSaid = node.kind === 'words' || (node.kind === 'assistant' && !isFiller(node))
  if (!isSaid || node.text === '') return undefined
  const talk = { ...node, ...NO_CONTENT, text: node.text }
  return { ...talk, start: node.start + textStart(node) - textStart(talk) }
}

/** @param depth - with `talk`, it holds only what was said and what was found, and takes a small part of the memory. */
export function otherOf(notebook: Notebook, id: string, depth: 'all' | 'talk'): Other {
  const { history, ledger } = notebook
  const safe = (text: string): string => history.credentials.redact(text)
  const elsewhere = { id, title: titleOf(history) }
  const all = redactedLog(history, elsewhere)
  const emptied = ({ index }: Node): Node => ({ ...all[index]!, ...NO_CONTENT })
  const nothing = all[0] && emptied(all[0])
  const log = depth === 'all' ? all : all.map(node => talkIn(node) ?? nothing!)
  const isWanted = ({ kind, span }: Item): boolean =>
    kind === 'rule' || (Boolean(span) && (depth === 'all' || LASTING.includes(kind)))
  const items = itemsOf(notebook)
    .filter(isWanted)
    .map(({ said: _said, closed, correctedBy, ...item }): Item => ({
      ...item,
      node: log[item.node.index]!.text ? log[item.node.index]! : emptied(item.node),
      text: safe(item.text),
      ...(closed && { closed: { ...closed, outcome: safe(closed.outcome) } }),
      ...(correctedBy && { correctedBy: { ...correctedBy, note: safe(correctedBy.note ?? '') } }),
    }))
  const index = new SearchIndex(log)
  index.digests.catchUp(items)
  const workTurns = new Set(all.filter(node => node.calls.length > 0).map(node => node.turn))
  const hiddenIds = history.log.filter(node => node.original).map(node => node.id)
  return {
    ...elsewhere,
    time: all.at(-1)?.time ?? 0,
    log,
    summaries: [],
    spans: ledger.spans,
    items,
    index,
    workTurns,
    hiddenIds,
    titleId: history.log.find(node => node.kind === 'words')?.id,
  }
}

/** The ids of the messages that are hidden in any of these conversations. A fork holds its parent's messages. */
export function hiddenIdsIn({ log, hidden }: History, others: readonly Other[]): Set<string> {
  const own = hidden.refs.length > 0 ? log.filter(node => node.original).map(node => node.id) : []
  return new Set([...own, ...others.flatMap(other => other.hiddenIds)])
}

/** `other`, with nothing left of the messages that its forks or its parent have hidden. */
export function withoutKinsHidden(other: Other, own: History, others: readonly Other[]): Originals {
  const ids = hiddenIdsIn(own, others)
  return { ...other, log: other.log.map(node => (ids.has(node.id) ? { ...node, ...NO_CONTENT } : node)) }
}

/** Tells what must not be found in others: copies of hidden messages, and of those that this conversation holds. */
export function copyTest(
  own: History,
  others: readonly Other[],
  hiddenIds: Set<string>,
): (passage: Passage) => boolean {
  const hasKin = others.some(other => other.log[0]?.id === own.log[0]?.id)
  const ids = new Set([...hiddenIds, ...(hasKin ? own.log.map(node => node.id) : [])])
  // A digest may quote any message of its span, and only the conversation that hid one has withheld it.
  const hiders = [...others.filter(other => other.hiddenIds.length > 0), ...(own.hidden.refs.length > 0 ? [own] : [])]
  const inDoubt = others.filter(other => hiders.some(hider => hider !== other && hider.log[0]?.id === other.log[0]?.id))
  return ({ node: { id, elsewhere }, item }) => {
    if (!elsewhere) return false
    return ids.has(id) || (item !== undefined && inDoubt.some(other => other.id === elsewhere.id))
  }
}
