/** What a note may quote. Nobody asked for it, so it is held to more than a search is. */
import { stripVTControlCharacters } from 'node:util'
import type { Credentials } from '../../log/credentials.ts'
import { HIDDEN } from '../../text/credentials/finding.ts'
import { looksLikePassword } from '../../text/credentials/values.ts'
import { isFiller, type Passage, readable } from '../passages.ts'

/** A longer message would take too long to check for credentials. */
const MAX_SOURCE_CHARS = 300_000

/** Thinking is guesswork, and an old copy of the instructions or the runtime context has been superseded. */
export function isQuotable({ kind, node }: Passage): boolean {
  if (kind === 'digest') return true
  return (
    kind !== 'reasoning' &&
    !(kind === 'text' && isFiller(node)) &&
    node.scopes.length === 0 &&
    node.chars <= MAX_SOURCE_CHARS
  )
}

const NAMES_SECRET = /pass(?:word|phrase|code|wd)|secret|token|credential|\bkey\b|\blogin\b|密码|密钥|口令|令牌/i

function withoutKnownCredentials(credentials: Credentials, passage: Passage): string {
  const { node, kind, text, from, to } = passage
  if (kind === 'digest') return text
  if (kind !== 'call') return credentials.redactPart(node, from, to)
  // The arguments are JSON, in which offsets do not survive redaction.
  const call = node.calls.find(each => each.arguments === text)
  const isClean = credentials.redactNode({ ...node, text: '', call }).call?.arguments === text
  return isClean ? readable(passage) : ''
}

/** The text of `passage` without credentials. Where it or the `prompt` speaks of one, a word's look will do. */
export function redacted(credentials: Credentials, passage: Passage, prompt: string): string {
  // Colour codes can split a credential, and taking them out joins it again.
  const text = credentials.redact(stripVTControlCharacters(withoutKnownCredentials(credentials, passage)))
  if (!NAMES_SECRET.test(prompt) && !NAMES_SECRET.test(text)) return text
  return text.replace(/[\w!@#$%^&*+]{8,}/g, word => (looksLikePassword(word) ? HIDDEN : word))
}
