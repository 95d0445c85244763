/** What a note may quote. Nobody asked for it, so it is held to more than a search is. */
import type { History } from '../../conversation/history.ts'
import { allSaid } from '../../conversation/said.ts'
import type { Ledger } from '../../digest/ledger.ts'
import { Closings } from '../../packet/closings.ts'
import { RuleBook } from '../../packet/words/rules.ts'
import { head } from '../../text/text.ts'
import { readable } from '../search/passages.ts'
import type { Passage } from '../search/passages.ts'

/** A longer message would take too long to check for credentials. */
const MAX_SOURCE_CHARS = 300_000

/** Thinking is guesswork, and an old copy of the instructions or the runtime context has been superseded. */
export function isQuotable({ kind, node }: Passage): boolean {
  return kind !== 'reasoning' && node.scopes.length === 0 && node.chars <= MAX_SOURCE_CHARS
}

/** The text of `passage` without credentials. They are looked for in the whole message, since a cut may split one. */
export function redacted(passage: Passage): string {
  const { node, kind, text, from, to } = passage
  if (kind === 'call') {
    const call = node.calls.find(each => each.arguments === text)
    const isClean = node.credentials.redactNode({ ...node, text: '', call }).call?.arguments === text
    return isClean && node.credentials.redact(text) === text ? readable(passage) : ''
  }
  const own = text.slice(from, to)
  const whole = node.credentials.redactNode(node).text
  if (whole === text) return own
  // Redacting keeps the lines, so they still say where the passage is.
  const first = text.slice(0, from).split('\n').length - 1
  const lines = whole.split('\n').slice(first, first + own.trimEnd().split('\n').length)
  return head(lines.join('\n'), own.length)
}

/** Whether the passage is from a message with a rule that a later message may have taken back. */
export function mayBeWithdrawn(history: History, ledger: Ledger): (passage: Passage) => boolean {
  let book: RuleBook | undefined
  let all: ReturnType<typeof allSaid> | undefined
  return ({ node }) => {
    if (allSaid([node]).length === 0) return false
    all ??= allSaid(history.log)
    const rules = (book ??= new RuleBook(all, ledger, new Closings(ledger.spans)))
    const own = all.filter(said => said.node === node)
    return own.flatMap(said => rules.rulesOf(said)).some(rule => rules.sequelsOf(rule).length > 0)
  }
}
