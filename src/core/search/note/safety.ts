/** What a note may quote. Nobody asked for it, so it is held to more than a search is. */
import { stripVTControlCharacters } from 'node:util'
import type { History } from '../../log/history.ts'
import { allSaid } from '../../log/said.ts'
import type { Ledger } from '../../notes/ledger.ts'
import { Closings } from '../../packet/closings.ts'
import { RuleBook } from '../../packet/words/rules.ts'
import { HIDDEN } from '../../text/credentials/finding.ts'
import { looksLikePassword } from '../../text/credentials/values.ts'
import { readable } from '../passages.ts'
import type { Passage } from '../passages.ts'

/** A longer message would take too long to check for credentials. */
const MAX_SOURCE_CHARS = 300_000

/** Thinking is guesswork, and an old copy of the instructions or the runtime context has been superseded. */
export function isQuotable({ kind, node }: Passage): boolean {
  return kind !== 'reasoning' && node.scopes.length === 0 && node.chars <= MAX_SOURCE_CHARS
}

const NAMES_SECRET = /pass(?:word|phrase|code|wd)|secret|token|credential|\bkey\b|\blogin\b|密码|密钥|口令|令牌/i

function withoutKnownCredentials(passage: Passage): string {
  const { node, kind, text, from, to } = passage
  if (kind !== 'call') return node.credentials.redactPart(node, from, to)
  // The arguments are JSON, in which offsets do not survive redaction.
  const call = node.calls.find(each => each.arguments === text)
  const isClean = node.credentials.redactNode({ ...node, text: '', call }).call?.arguments === text
  return isClean ? readable(passage) : ''
}

/** The text of `passage` without credentials. Where it or the `prompt` speaks of one, a word's look will do. */
export function redacted(passage: Passage, prompt: string): string {
  // Colour codes can split a credential, and taking them out joins it again.
  const text = passage.node.credentials.redact(stripVTControlCharacters(withoutKnownCredentials(passage)))
  if (!NAMES_SECRET.test(prompt) && !NAMES_SECRET.test(text)) return text
  return text.replace(/[\w!@#$%^&*+]{8,}/g, word => (looksLikePassword(word) ? HIDDEN : word))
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
