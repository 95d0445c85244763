import { isOwnNote, TOOL_PREFIX } from '../log/message.ts'
import type { Node } from '../log/node.ts'
import type { Item, Notebook } from '../notes/items.ts'
import { isDigestLine } from '../notes/ledger.ts'
import { endOfPassage, isTalk, type Passage, readable } from './passages.ts'
import { Integers, TermTable } from './table.ts'

/** Passages that can be ranked. Each is known by its number in `table`. */
export interface Shelf {
  readonly table: TermTable
  passage(at: number): Passage
  /** For each, the passage of the call or prompt that led to it, or -1. Absent where they are not a sequence. */
  readonly causes?: Integers
}

const isOwn = (tool: string): boolean => tool.startsWith(TOOL_PREFIX)

/** A message's texts in the order of its expansion. What only repeats history is left empty. */
function textsOf(node: Node): string[] {
  const repeats = isOwnNote(node) || isOwn(node.call?.tool ?? '') || node.inner?.every(each => isOwn(each.call.tool))
  const calls = node.calls.map(call => (isOwn(call.tool) ? '' : call.arguments))
  return [node.reasoning, repeats ? '' : node.text, ...calls]
}

const FIRST_CALL = 2
/** What is kept of each passage. */
const COLUMN = { node: 0, part: 1, from: 2, to: 3 }
const COLUMNS = 4

/** The passages of a log, in order. It reads on only when it is told to. */
export class LogShelf implements Shelf {
  readonly table = new TermTable()
  readonly causes = new Integers()
  private readonly rows = new Integers()
  private readonly log: readonly Node[]
  private readonly reader = this.read()
  /** For each message that has been begun, its first passage. */
  private readonly starts = new Integers()
  private next = 0

  constructor(log: readonly Node[]) {
    this.log = log
  }

  get isComplete(): boolean {
    return this.next === this.log.length
  }

  /** Reads about `chars` more characters, if there are any. */
  grow(chars: number): void {
    for (let left = chars; left > 0 && !this.isComplete;) left -= this.reader.next().value
  }

  passage(at: number): Passage {
    const node = this.log[this.cell(at, COLUMN.node)]!
    const part = this.cell(at, COLUMN.part)
    const [from, to] = [this.cell(at, COLUMN.from), this.cell(at, COLUMN.to)]
    if (part >= FIRST_CALL) return { node, kind: 'call', text: node.calls[part - FIRST_CALL]!.arguments, from, to }
    return part === 0
      ? { node, kind: 'reasoning', text: node.reasoning, from, to }
      : { node, kind: 'text', text: node.text, from, to }
  }

  /** The first passage of the message at this position in the log, or of any after it. */
  startOf(index: number): number {
    return index < this.starts.length ? this.starts.values[index]! : this.table.size
  }

  private cell(at: number, column: number): number {
    return this.rows.values[at * COLUMNS + column]!
  }

  /** Yields the characters read, a passage at a time, so that a huge message holds nothing up. */
  private *read(): Generator<number, never> {
    let prompt = -1
    let calls = new Map<string, number>()
    for (;;) {
      const node = this.log[this.next]!
      if (node.kind === 'assistant') calls = new Map()
      const start = this.table.size
      this.starts.push(start)
      for (const [part, text] of textsOf(node).entries()) {
        const first = this.table.size
        if (part >= FIRST_CALL && text !== '') calls.set(node.calls[part - FIRST_CALL]!.id, first)
        for (let from = 0, to = 0; from < text.length; from = to) {
          to = endOfPassage(text, from)
          const opening = from > 0 ? first : -1
          const asked = node.kind === 'assistant' && node.calls.length === 0 ? prompt : opening
          for (const cell of [node.index, part, from, to]) this.rows.push(cell)
          this.causes.push(calls.get(node.callId ?? '') ?? asked)
          const passage = this.passage(this.table.size)
          this.table.add(readable(passage) + (node.isError ? ' error failed' : ''), isTalk(passage))
          yield to - from
        }
      }
      if (node.kind === 'words' && this.table.size > start) prompt = start
      this.next++
      yield 0
    }
  }
}

/** The lines of the digests that a model wrote. They often name a thing in the words that one would ask with. */
class DigestShelf implements Shelf {
  readonly table = new TermTable()
  private readonly passages: Passage[] = []
  private readonly known = new Set<string>()

  catchUp(items: readonly Item[]): void {
    for (const item of items) {
      const { key, span, node, text } = item
      if (!isDigestLine(item) || !span?.notes || this.known.has(key)) continue
      this.known.add(key)
      this.passages.push({ node, kind: 'digest', text, from: 0, to: text.length, item })
      this.table.add(text, false)
    }
  }

  passage(at: number): Passage {
    return this.passages[at]!
  }
}

/** All that can be searched of one conversation. */
export class SearchIndex {
  readonly log: LogShelf
  readonly digests = new DigestShelf()

  constructor(log: readonly Node[]) {
    this.log = new LogShelf(log)
  }
}

export interface Searchable extends Notebook {
  readonly index: SearchIndex
}
