import { callsOf } from './actions.ts'
import type { Credentials } from './credentials.ts'
import { nodesNamed, unknownRef } from './lookup.ts'
import { isOwnNote, TOOL_PREFIX } from './message.ts'
import { type Messages, NO_CONTENT, type Node } from './node.ts'
import { formatRef } from './refs.ts'
import type { Citation } from './refs.ts'
import { Refusal } from './refusal.ts'
/**
 * What the user has hidden from the model. A hidden message is emptied where it stands in the history, so nothing
 * that is made from the history can quote it by oversight. Its `original` keeps what it said.
 */

/** The messages that a ref names. DSH's own instructions are no part of a turn: it would only send them again. */
function hidable(messages: Messages, { ref, tag }: Citation): Node[] {
  if (tag || ref.kind === 'part') throw new Refusal({ kind: 'hide-what' })
  const nodes = nodesNamed(messages, ref).filter(node => node.scopes.length === 0)
  if (nodes.length === 0) throw unknownRef(messages, formatRef(ref))
  return nodes
}

/** Whether the message repeats earlier history, as our notes do, and the results of search and expand. */
function isCopy(node: Node): boolean {
  return isOwnNote(node) || callsOf(node).some(call => call.tool.startsWith(TOOL_PREFIX))
}

function empty(node: Node, credentials: Credentials): void {
  if (node.original) return
  // The credentials in it must stay known, as other messages may repeat them.
  credentials.redactNode(node)
  const calls = node.calls.map(call => ({ ...call, arguments: '{}' }))
  Object.assign(node, NO_CONTENT, { calls, carried: undefined, original: { ...node } })
}

export class Hidden {
  /** The nodes of the surface that may show hidden text. The next step replaces them. */
  readonly inView = new Set<Node>()
  private readonly byRef = new Map<string, readonly Node[]>()
  /** The messages that the user has named. Others are empty only because they may repeat one of these. */
  private readonly named = new Set<Node>()
  private readonly history: Messages
  private readonly credentials: Credentials

  constructor(history: Messages, credentials: Credentials) {
    this.history = history
    this.credentials = credentials
  }

  /** The refs that were hidden, as far as any of their text still is. */
  get refs(): string[] {
    return [...this.byRef].filter(([, nodes]) => nodes.some(node => this.named.has(node))).map(([ref]) => ref)
  }

  /** @throws a `Refusal` if the command would change nothing, or may not be done. */
  check(verb: 'hide' | 'unhide', citation: Citation, openTurn: number | undefined): void {
    const nodes = hidable(this.history, citation)
    if (verb === 'unhide') {
      if (!nodes.some(node => this.named.has(node))) throw new Refusal({ kind: 'not-hidden' })
    } else if (nodes.every(node => node.original)) {
      throw new Refusal({ kind: 'hidden-already' })
    } else if (citation.ref.kind === 'turns' && citation.ref.last >= (openTurn ?? Infinity)) {
      throw new Refusal({ kind: 'hide-open-turn' })
    }
  }

  /** @returns the messages that it has emptied. */
  hide(citation: Citation): Node[] {
    const { log, surface, summaries } = this.history
    const named = hidable(this.history, citation)
    const isLater = (node: Node): boolean => node.handle > named[0]!.handle
    // A summary stands for what has left the surface, and may quote any of that.
    const raw = new Set(surface.map(node => node.index))
    const summarised = named.some(node => !raw.has(node.index)) ? summaries.filter(isLater) : []
    const nodes = [...named, ...log.filter(node => isLater(node) && isCopy(node)), ...summarised]
    const places = new Set(nodes.map(node => node.index))
    for (const node of surface) {
      const showsIt = node.index >= 0 ? places.has(node.index) : nodes.includes(node)
      if (showsIt || (node.kind === 'packet' && isLater(node))) this.inView.add(node)
    }
    for (const node of nodes) empty(node, this.credentials)
    for (const node of named) this.named.add(node)
    this.byRef.set(formatRef(citation.ref), named)
    return nodes
  }

  /** @returns the messages that have their text back. */
  unhide(citation: Citation): Node[] {
    for (const node of hidable(this.history, citation)) this.named.delete(node)
    const first = [...this.named].reduce((least, node) => Math.min(least, node.handle), Infinity)
    const mayRepeat = (node: Node): boolean => node.handle > first && isCopy(node)
    const nodes = this.history.log.filter(node => node.original && !this.named.has(node) && !mayRepeat(node.original))
    for (const node of nodes) Object.assign(node, node.original)
    // A stub, or a message without its images, has the index of its original.
    const places = new Set(nodes.map(node => node.index))
    for (const node of this.inView) if (places.has(node.index)) this.inView.delete(node)
    return nodes
  }

  /** Another compactor that runs before the next step may put hidden text into its summary. */
  replaced(nodes: readonly Node[], by: Node, isOurs: boolean): void {
    const showedIt = nodes.filter(node => this.inView.delete(node)).length > 0
    if (!showedIt || isOurs) return
    if (by.kind === 'summary') empty(by, this.credentials)
    this.inView.add(by)
  }
}
