/** All that is known of the work, as items. A digest gives most of them, and the log the rest. */
import { type Action, asArguments, describeAction, pick } from '../log/actions.ts'
import type { History } from '../log/history.ts'
import type { Node } from '../log/node.ts'
import { cite, resultRef, shortHash } from '../log/refs.ts'
import { Refusal } from '../log/refusal.ts'
import type { Said } from '../log/said.ts'
import { citeCall, citeText } from '../log/transcript.ts'
import { refusalReason } from '../log/wording.ts'
import { actionOf, type Done, type Work } from '../log/work.ts'
import { inline, quote } from '../text/text.ts'
import { guessedLines } from './guessed.ts'
import type { Ledger, Span } from './ledger.ts'
import { LINE_KINDS, LINE_LISTS, type LineList, type Words } from './notes.ts'
import { linesNamed } from './pins/corrections.ts'
import type { Pin, Pins } from './pins/pins.ts'

/** One conversation, and all that has been noted about it. */
export interface Notebook {
  readonly history: History
  readonly ledger: Ledger
  readonly pins: Pins
}

/** An `aim` is a digest's intent. It states no fact, so it has no id and is never closed. */
export type LineKind = (typeof LINE_KINDS)[LineList] | 'aim'

export interface Item {
  /** It follows from the item itself. Its id is a shorter name for it, which the ledger gives. */
  readonly key: string
  readonly kind: LineKind | 'rule' | 'answer' | 'plan' | 'todo' | 'refusal' | 'job'
  /** One line that can pose as nothing. It may hold a credential that was not known when it was written. */
  readonly text: string
  /** The whole of a plan, an answer or a todo list. */
  readonly body?: string | undefined
  /** The message that it comes from, or the last one of its digest's span. */
  readonly node: Node
  readonly turn: number
  readonly citation: string
  readonly span?: Span
  /** For a rule: who said it, and where. */
  readonly said?: Said
  readonly words?: Words
  /** For a rule, the outcome is the later words that ended or changed it. */
  readonly closed?: { readonly turn: number; readonly outcome: string; readonly byUser?: boolean } | undefined
  readonly correctedBy?: Pin
}

const TITLE_CHARS = 100
/** The most of a rule, and of other words that an item quotes. */
export const WORDS_CHARS = 1500

export function keyOfRule({ said, from }: Words): string {
  return shortHash(`rule ${said} ${from}`)
}

export function isOpen({ kind, closed, correctedBy }: Item): boolean {
  return kind !== 'aim' && !closed && !correctedBy
}

/** Only the user's own words may hold a credential. A model may have written the others. */
function textOfWords({ credentials }: History, said: Said, { from, to }: Words): string {
  const text = said.text.slice(from, to)
  return inline(said.speaker === 'user' ? text : credentials.redact(text), WORDS_CHARS)
}

function itemOfRule(history: History, said: Said, words: Words): Item {
  const { node } = said
  const place = { said, words, node, turn: node.turn, citation: citeText(node, 0) }
  return { ...place, key: keyOfRule(words), kind: 'rule', text: textOfWords(history, said, words) }
}

/** What `continue` has taken over. A todo list of this conversation's own replaces the one that came. */
function itemsTakenOver(history: History): Item[] {
  const { said, todos, takenOver } = history.work
  const rules = said
    .filter(each => each.rule)
    .map((each): Item => {
      const item = itemOfRule(history, each, { said: each.key, from: 0, to: each.text.length })
      const outcome = each.rule!.endedBy
      return outcome === undefined ? item : { ...item, closed: { turn: item.turn, outcome, byUser: outcome === '' } }
    })
  const others = takenOver.flatMap(node => {
    const place = { node, turn: node.turn, citation: citeText(node, 0) }
    return node.carried!.items.map((item, at) => ({ ...item, ...place, key: shortHash(`item ${node.id} ${at}`) }))
  })
  return [...rules, ...others.filter(item => item.kind !== 'todo' || !todos)]
}

function itemsOfSpan({ history, ledger }: Notebook, span: Span, saidByKey: ReadonlyMap<string, Said>): Item[] {
  const nodes = ledger.nodesOf(span)
  const lines = span.notes ?? guessedLines(nodes, history.credentials)
  const place = { span, node: nodes.at(-1)!, turn: span.lastTurn, citation: cite(span.ref) }
  const line = (kind: LineKind, text: string): Item => ({
    ...place,
    kind,
    text,
    key: shortHash(`${nodes[0]!.id} ${kind} ${text}`),
  })
  // A digest that is withheld for hidden text still tells which of the words in view are rules.
  const rules = ((span.notes ?? span.withheld)?.rules ?? []).flatMap((words): Item[] => {
    const said = saidByKey.get(words.said)
    return said && !said.rule ? [{ ...itemOfRule(history, said, words), span }] : []
  })
  const answers = nodes
    .filter(node => span.notes?.keep.includes(node.id))
    .map((node): Item => {
      const text = `Your answer that begins ${quote(history.credentials.redact(node.text), TITLE_CHARS)}`
      return {
        span,
        node,
        turn: node.turn,
        citation: citeText(node, 0),
        key: shortHash(`answer ${node.id}`),
        kind: 'answer',
        text,
        body: node.text,
      }
    })
  const stated = LINE_LISTS.flatMap(list => lines[list].map(text => line(LINE_KINDS[list], text)))
  const all = [...(lines.intent ? [line('aim', lines.intent)] : []), ...stated, ...rules, ...answers]
  return [...new Map(all.map(item => [item.key, item])).values()]
}

function itemOfCall(
  { log, credentials }: History,
  kind: Item['kind'],
  done: Done,
  describe: (action: Action) => Pick<Item, 'text' | 'body'>,
): Item {
  const { node, callId } = done
  const action = actionOf({ node: credentials.redactNode(node), callId })
  const citation = kind === 'plan' || kind === 'todo' ? citeCall(log, node) : cite(resultRef(node.id))
  return { key: shortHash(`${kind} ${node.id} ${callId}`), kind, node, turn: node.turn, citation, ...describe(action) }
}

function describePlan({ args }: Action): Pick<Item, 'text' | 'body'> {
  const body = pick(args, ['plan']) ?? ''
  return { text: `Plan, approved: ${inline(body.trim().split('\n')[0]!.replace(/^#+/, ''), TITLE_CHARS)}`, body }
}

/** Its body is empty once all of it is done. */
function describeTodos({ args }: Action): Pick<Item, 'text' | 'body'> {
  const todos = Array.isArray(args.todos) ? args.todos.map(asArguments) : []
  const lines = todos.map(
    todo =>
      `- (${inline(pick(todo, ['status']) ?? '', TITLE_CHARS)}) ${inline(pick(todo, ['content']) ?? '', WORDS_CHARS)}`,
  )
  return { text: 'Todo list', body: todos.every(todo => todo.status === 'completed') ? '' : lines.join('\n') }
}

/** With the reason that came with it, or else what the user said straight after it. */
function describeRefusal(history: History, action: Action): Pick<Item, 'text'> {
  const { node, output } = action
  const reason = refusalReason(output)
  const next = history.work.said.find(said => said.node.index > node.index && said.speaker === 'user')
  const isReply = next && next.node.step <= node.step + 1
  const after = isReply ? `, and next said ${quote(history.credentials.redact(next.text), WORDS_CHARS / 3)}` : ''
  const why = reason ? `, with the reason ${quote(reason, WORDS_CHARS / 3)}` : after
  return { text: `The user refused ${describeAction(action)}${why}` }
}

function itemsOfLog(history: History): Item[] {
  const { plans, todos, refusals } = history.work
  return [
    ...plans.map(done => itemOfCall(history, 'plan', done, describePlan)),
    ...(todos ? [itemOfCall(history, 'todo', todos, describeTodos)] : []).filter(item => item.body),
    ...[...refusals.values()].map(done =>
      itemOfCall(history, 'refusal', done, action => describeRefusal(history, action)),
    ),
    ...history.running.map(([id, done]) =>
      itemOfCall(history, 'job', done, action => ({ text: `${inline(id, TITLE_CHARS)}: ${describeAction(action)}` })),
    ),
  ]
}

/**
 * By the work, which hiding makes anew, and then by the notes that they were made from, or the span where it has none.
 * They hold on to the whole log, so they must not last as long as a span, which other conversations keep.
 */
const madeFor = new WeakMap<Work, WeakMap<object, Item[]>>()

/** Every item of the conversation with its state: those taken over, the digests' in order, and the log's. */
export function itemsOf(notebook: Notebook): Item[] {
  const { history, ledger, pins } = notebook
  const { work } = history
  const saidByKey = new Map(work.said.map(said => [said.key, said]))
  const made = madeFor.get(work) ?? madeFor.set(work, new WeakMap()).get(work)!
  const ofSpan = (span: Span): Item[] => {
    if (!made.has(span.notes ?? span)) made.set(span.notes ?? span, itemsOfSpan(notebook, span, saidByKey))
    return made.get(span.notes ?? span)!
  }
  const marked = pins.verdicts.marked.flatMap(words => {
    return saidByKey.has(words.said) ? [itemOfRule(history, saidByKey.get(words.said)!, words)] : []
  })
  const noted = ledger.spans.flatMap(ofSpan).filter(item => !marked.some(rule => rule.key === item.key))
  const items = [...itemsTakenOver(history), ...noted, ...marked, ...itemsOfLog(history)]

  const states = new Map<string, Pick<Item, 'closed' | 'correctedBy'>>()
  for (const span of ledger.spans) {
    for (const { item, outcome, words } of (span.notes ?? span.withheld)?.closes ?? []) {
      const said = words && saidByKey.get(words.said)
      if (said) states.set(item, { closed: { turn: said.node.turn, outcome: textOfWords(history, said, words) } })
      else if (!words) states.set(item, { closed: { turn: span.lastTurn, outcome: span.notes ? outcome : '' } })
    }
  }
  for (const [key, { turn, ended }] of pins.verdicts.states) {
    // What the user says after putting a rule back in force may end it again.
    const isEndedAnew = (states.get(key)?.closed?.turn ?? 0) > turn
    if (ended) states.set(key, { closed: { turn, outcome: '', byUser: true } })
    else if (!isEndedAnew) states.set(key, { closed: undefined })
  }
  for (const pin of pins.all) {
    for (const { key } of pin.corrects ? linesNamed(items, pin.corrects) : []) states.set(key, { correctedBy: pin })
  }
  return items.map(item => (states.has(item.key) ? { ...item, ...states.get(item.key) } : item))
}

/** What has become of an item, to stand after its text. */
export function stateOf({ kind, closed, correctedBy }: Item): string {
  if (correctedBy) return ` (wrong, as the user says: ${quote(correctedBy.note ?? '', WORDS_CHARS)})`
  if (!closed) return ''
  if (closed.byUser) return ` (ended by the user in turn ${closed.turn})`
  if (kind === 'rule') return ` (ended or changed in turn ${closed.turn}, by these words: "${closed.outcome}")`
  return ` (closed in turn ${closed.turn}${closed.outcome && `: ${closed.outcome}`})`
}

/** An item's id, as in `n12`, or its key, as the tab gives it. */
const ITEM_NAME = /^\[?(?:n(\d{1,9})|#([\da-f]{12}))\]?$/i

export const isItemName = (text: string): boolean => ITEM_NAME.test(text)

/** It needs no item, since the digest that holds one may be read only after the log. */
export function keyNamed({ ledger }: Notebook, name: string): string | undefined {
  const [, id, key] = ITEM_NAME.exec(name) ?? []
  return key?.toLowerCase() ?? [...ledger.ids].find(([, each]) => each === Number(id))?.[0]
}

/** @throws a `Refusal` if there is none of that name. */
export function itemNamed(notebook: Notebook, name: string): Item {
  const key = keyNamed(notebook, name)
  const item = itemsOf(notebook).find(each => each.key === key)
  if (!item) throw new Refusal({ kind: 'no-such-item' })
  return item
}
