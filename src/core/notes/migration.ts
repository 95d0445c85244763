/** Reads what any release has stored. The rest of the code knows only today's shape. */
import type { Node } from '../log/node.ts'
import type { Said } from '../log/said.ts'
import { termsOf } from '../text/terms.ts'
import { checked, saidAfter } from './checking.ts'
import { itemsOf } from './items.ts'
import type { Item, Notebook } from './items.ts'
import type { Span } from './ledger.ts'
import type { Notes } from './notes.ts'
import { lettersOf } from './quotes.ts'
import type { AnyStored, Manifest, QuotingNotes } from './stored.ts'

/** Up to version 2, a quote closed a line if either was at least this share of the other. */
const WHOLE_SHARE = 0.6
const MIN_LETTERS = 6
/** Even the shortest clip kept more of a message's start than this. */
const START_CHARS = 40

const letters = new WeakMap<Span | Node, Map<string, string>>()

function lettersOfItem({ span, node, key, text }: Item): string {
  const known = letters.get(span ?? node) ?? new Map<string, string>()
  letters.set(span ?? node, known.set(key, known.get(key) ?? lettersOf(text)))
  return known.get(key)!
}

/** The items that a quote closed, or none if it named only a part of one. Undefined if it named nothing. */
function itemsQuoted(items: readonly Item[], quote: string): Item[] | undefined {
  const pieces = quote.split(/…|\.{3}|\[credential\]/).map(lettersOf)
  const quoted = pieces.join('')
  if (quoted === '') return undefined
  const same = items.filter(item => lettersOfItem(item) === quoted)
  if (same.length > 0) return same
  const holders = items.filter(item => pieces.every(piece => lettersOfItem(item).includes(piece)))
  const isWhole = (item: Item): boolean => {
    // These were named by their title, their opening words or their id.
    const isNamed = item.kind === 'plan' || item.kind === 'answer' || item.kind === 'job' || item.kind === 'rule'
    return isNamed || pieces.length > 1 || quoted.length >= WHOLE_SHARE * lettersOfItem(item).length
  }
  const inside = items.filter(
    item => lettersOfItem(item).length >= WHOLE_SHARE * quoted.length && quoted.includes(lettersOfItem(item)),
  )
  const whole = [...holders.filter(isWhole), ...inside]
  const inTodos = items.some(({ kind, body = '' }) => kind === 'todo' && lettersOf(body).includes(quoted))
  return quoted.length >= MIN_LETTERS && (whole.length + holders.length > 0 || inTodos) ? whole : undefined
}

/** A rule's closing did not say which words ended it. They are taken to be the span's message that is most like it. */
function closingOf(notebook: Notebook, span: Span, { key, words, text }: Item): Notes['closes'] {
  if (!words) return [{ item: key, outcome: '' }]
  const terms = new Set(termsOf(text))
  const likeness = (said: Said): number => termsOf(said.text).filter(term => terms.has(term)).length
  const inSpan = saidAfter(notebook, words).filter(
    ({ node, key }) => key !== words.said && node.index >= span.from && node.index < span.to,
  )
  const [ending] = inSpan.sort((a, b) => likeness(b) - likeness(a))
  return ending ? [{ item: key, outcome: '', words: { said: ending.key, from: 0, to: ending.text.length } }] : []
}

function upgraded(notebook: Notebook, span: Span, { rules, closes = [], keep = [], ...lines }: QuotingNotes): Notes {
  const entry = { ...lines, keep, closes: [], needs: [], rules: rules?.map(quote => ({ quote, withdrawnBy: '' })) }
  const notes = checked(notebook, span, entry, span.ref)
  if (closes.length === 0) return notes
  // A rule could be closed by its own span.
  notebook.ledger.authorise(span, notes)
  const isClosable = ({ kind, node, span: own }: Item): boolean => {
    return !['aim', 'action', 'refusal'].includes(kind) && node.index < span.to && (own !== span || kind === 'rule')
  }
  const earlier = itemsOf(notebook).filter(isClosable)
  const found = closes.map(quote => ({ quote, items: itemsQuoted(earlier, quote) }))
  const parts = found.filter(({ items }) => items?.length === 0).map(({ quote }) => `No longer so, or done: ${quote}`)
  const closings = found.flatMap(({ items = [] }) => items.flatMap(item => closingOf(notebook, span, item)))
  return { ...notes, toolEvidence: [...notes.toolEvidence, ...parts], closes: closings }
}

/**
 * Takes a record or a row of any version into the ledger.
 * @returns how many model digests were new.
 */
export function takeStored(notebook: Notebook, stored: AnyStored, recorded: boolean): number {
  const { ledger } = notebook
  if (stored.version === 3) return ledger.restore(stored, recorded, (_, notes) => notes)
  return ledger.restore({ ...stored, ids: {} }, recorded, (span, notes) => upgraded(notebook, span, notes))
}

/** The manifest of a packet from before there were any, as far as its text tells by holding a message or not. */
export function manifestOfOlder({ text }: Node, all: readonly Said[]): Manifest {
  const { whole = [], clipped = [] } = Object.groupBy(all, said => {
    if (text.includes(`>${said.text}<`) || text.includes(`\n${said.text}\n\`\`\``)) return 'whole'
    return said.text.length > START_CHARS && text.includes(said.text.slice(0, START_CHARS)) ? 'clipped' : 'out'
  })
  const keysOf = (list: readonly Said[]): string[] => list.map(said => said.key)
  return { sections: [{ name: 'whole', chars: text.length }], whole: keysOf(whole), clipped: keysOf(clipped) }
}
