/** The model judges what is a rule, what has ended and what to keep. Here code checks what it can of that. */
import type { Said } from '../log/said.ts'
import { count, head } from '../text/text.ts'
import { listsFrom } from './asking/reply.ts'
import { LIMITS } from './asking/task.ts'
import { itemsOf, keyOfRule } from './items.ts'
import type { Notebook } from './items.ts'
import type { Span } from './ledger.ts'
import type { Entry, Notes, Words } from './notes.ts'
import { lettersOf, Quotable } from './quotes.ts'

type Closing = Notes['closes'][number]

/** A line loses its credentials before it is cut to the limit, since nothing recognises half of one. */
function storable({ history }: Notebook, line: string): string {
  const text = history.credentials.redact(line)
  const over = text.length - LIMITS.lineChars
  return over > 0 ? `${head(text, LIMITS.lineChars)} (${count(over, 'more character')} cut here)` : text
}

/** What may end a rule: what the user said later, or whoever gave it. A coordinator cannot end the user's. */
export function saidAfter({ history }: Notebook, rule: Words): Said[] {
  const { said } = history.work
  const at = said.findIndex(each => each.key === rule.said)
  const rest = { ...said[at]!, text: ' '.repeat(rule.to) + said[at]!.text.slice(rule.to) }
  return [rest, ...said.slice(at + 1)].filter(({ speaker }) => speaker === 'user' || speaker === rest.speaker)
}

function endingOf(notebook: Notebook, span: Span, rule: Words, quote: string): Closing[] {
  const later = quote === '' ? [] : saidAfter(notebook, rule)
  // A short quote such as "no" may stand in many messages, and those of the entry's own span are the likeliest.
  const inSpan = later.filter(({ node }) => node.index >= span.from && node.index < span.to)
  const words = new Quotable(inSpan).find(quote) ?? new Quotable(later).find(quote)
  return words ? [{ item: keyOfRule(rule), outcome: '', words }] : []
}

function rulesOf(notebook: Notebook, span: Span, entry: Entry): Pick<Notes, 'rules' | 'judged' | 'closes'> {
  const said = notebook.history.work.said.filter(({ node }) => node.index >= span.from && node.index < span.to)
  const quotable = new Quotable(said)
  const found = (entry.rules ?? []).flatMap(rule => {
    const sentence = quotable.find(rule.quote)
    return sentence ? [{ ...rule, sentence }] : []
  })
  // Two rules in one sentence must be able to end apart.
  const bySentence = [...Map.groupBy(found, ({ sentence }) => keyOfRule(sentence)).values()]
  const rules = bySentence.flatMap(own => {
    return own.map(({ sentence, quote, withdrawnBy }) => {
      return { words: own.length > 1 ? quotable.narrow(sentence, quote) : sentence, withdrawnBy }
    })
  })
  return {
    rules: rules.map(rule => rule.words),
    judged: found.length === entry.rules?.length,
    closes: rules.flatMap(({ words, withdrawnBy }) => endingOf(notebook, span, words, withdrawnBy)),
  }
}

function closingsOf(notebook: Notebook, span: Span, { closes }: Entry): Closing[] {
  const earlier = closes.length > 0 ? itemsOf(notebook).filter(item => item.node.index < span.to) : []
  const byId = new Map(earlier.map(item => [notebook.ledger.ids.get(item.key), item]))
  return closes.flatMap(({ id, outcome, quote }) => {
    const item = byId.get(id)
    if (!item || item.closed) return []
    if (item.words) return endingOf(notebook, span, item.words, quote || outcome)
    return [{ item: item.key, outcome: storable(notebook, outcome || quote) }]
  })
}

function answersOf({ ledger }: Notebook, span: Span, { keep }: Entry): string[] {
  const answers = ledger.nodesOf(span).filter(node => node.kind === 'assistant')
  const openings = keep.map(opening => lettersOf(opening.split(/…|\.{3}/)[0]!)).filter(Boolean)
  return openings.flatMap(opening => answers.findLast(({ text }) => lettersOf(text).includes(opening))?.id ?? [])
}

/** The notes that `entry` gives for `span`. What cannot be borne out is left out. */
export function checked(notebook: Notebook, span: Span, entry: Entry, batch: string): Notes {
  const rules = rulesOf(notebook, span, entry)
  const closes = [...rules.closes, ...closingsOf(notebook, span, entry)]
  return {
    intent: storable(notebook, entry.intent),
    ...listsFrom(list => entry[list].map(line => storable(notebook, line))),
    needs: entry.needs.map(need => storable(notebook, need)),
    ...rules,
    closes,
    keep: answersOf(notebook, span, entry),
    batch,
  }
}
