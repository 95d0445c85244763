import { argumentsOf, callsOf, editsOf, locationOf } from '../conversation/actions.ts'
import type { Node } from '../conversation/history.ts'
import type { Call } from '../conversation/message.ts'
import { findValues, mayNameCredentialFile, namesCredentialFile } from './files.ts'
import { findCredentials } from './find.ts'
import { hide, hideInPart } from './finding.ts'
import type { Finding } from './finding.ts'
import { KnownValues } from './known.ts'
import { findNamed } from './named.ts'
import { isDistinctive, isPlaceholder } from './values.ts'

/** How many characters of unread history that is out of view are read at a time: about 10 ms of work. */
const BACKLOG_CHARS = 300_000
/** Arguments that are nested deeper than this are quoted nowhere. */
const MAX_DEPTH = 6
/** A longer string, in characters, is a text of its own and not the value of its key. */
const MAX_FIELD_CHARS = 200

type Rewrite = (text: string, key: string) => string

/** `value` with each string in it rewritten. It is the same object if none has changed. */
function mapStrings(value: unknown, rewrite: Rewrite, key: string = '', depth: number = 0): unknown {
  if (typeof value === 'string') return rewrite(value, key)
  if (typeof value !== 'object' || value === null) return value
  if (depth > MAX_DEPTH) return null
  const before = Object.entries(value)
  const after = before.map(([name, item]) => [name, mapStrings(item, rewrite, name, depth + 1)] as const)
  if (after.every(([, item], at) => item === before[at]![1])) return value
  return Array.isArray(value) ? after.map(([, item]) => item) : Object.fromEntries(after)
}

/** `node` with its text and the arguments of the calls that it answers rewritten. */
function mapTexts(node: Node, rewrite: Rewrite): Node {
  const mapCall = (call: Call): Call => {
    const args = argumentsOf(call)
    const mapped = mapStrings(args, rewrite)
    return mapped === args ? call : { ...call, arguments: JSON.stringify(mapped) }
  }
  return {
    ...node,
    text: rewrite(node.text, ''),
    call: node.call && mapCall(node.call),
    inner: node.inner?.map(each => ({ ...each, call: mapCall(each.call), text: rewrite(each.text, '') })),
  }
}

/** The credentials in a string, which may be the value of an argument such as `password`. */
function findInField(text: string, key: string, inCredentialFile: boolean): Finding[] {
  const found = findCredentials(text)
  if (inCredentialFile && !/path|description/i.test(key)) return [...found, ...findValues(text)]
  const isField = key !== '' && found.length === 0 && text.length <= MAX_FIELD_CHARS && !/["\n]/.test(text)
  const named = isField && findNamed(`${key}: "${text}"`).length > 0
  return named ? [{ from: 0, to: text.length, distinctive: isDistinctive(text) }] : found
}

/**
 * Keeps one conversation's credentials out of what we copy from it. Give it text whole, and clip afterwards.
 * It reads the log only when it is asked for something, and each message once.
 */
export class Credentials {
  readonly #log: readonly Node[]
  readonly #surface: readonly Node[]
  readonly #known = new KnownValues()
  /** For each message that has been read, whether it gives a credential away by itself. */
  readonly #revealing = new WeakMap<Node, boolean>()
  /** How much of the log has been met, and the messages of it that may be unread, oldest first. */
  #met = 0
  readonly #backlog: Node[] = []

  constructor(log: readonly Node[], surface: readonly Node[]) {
    this.#log = log
    this.#surface = surface
  }

  /** `text` with `[credential]` in place of each one. It has as many lines as before. */
  redact(text: string): string {
    this.#catchUp()
    return hide(text, [...findCredentials(text), ...this.#known.find(text)])
  }

  /** JSON data with each string in it redacted. */
  redactAll<Data>(data: Data): Data {
    return mapStrings(data, text => this.redact(text)) as Data
  }

  /**
   * A copy of `node` to quote from, with its text and the calls that it answers redacted. It knows where the text came
   * from, so it hides all that a file of credentials holds. Offsets into the copy do not hold for the original.
   */
  redactNode(node: Node): Node {
    this.#catchUp()
    if (this.#read(node)) {
      const inFile = touchesCredentialFile(node)
      return mapTexts(node, (text, key) => hide(text, [...findInField(text, key, inFile), ...this.#known.find(text)]))
    }
    return this.#known.isEmpty ? node : mapTexts(node, text => hide(text, this.#known.find(text)))
  }

  /** A stretch of the text of `node`, redacted. Credentials are looked for in all of it, since a cut may split one. */
  redactPart(node: Node, from: number, to: number): string {
    this.#catchUp()
    const own = this.#read(node) ? findInField(node.text, '', touchesCredentialFile(node)) : []
    return hideInPart(node.text, [...own, ...this.#known.find(node.text)], from, to)
  }

  /**
   * Reads all that the model can see, since it may repeat any of it. After a long log is resumed, what is out of view
   * is read a piece at a time, newest first, so that no fold waits for the whole.
   */
  #catchUp(): void {
    if (this.#met === this.#log.length) return
    const fresh = this.#log.slice(this.#met)
    this.#met = this.#log.length
    for (const node of fresh) {
      if (isLikelySource(node)) this.#read(node)
      else this.#backlog.push(node)
    }
    for (const node of this.#surface) if (node.index >= 0 && !node.rewritten) this.#read(node)
    for (let chars = 0; chars < BACKLOG_CHARS && this.#backlog.length > 0;) {
      const node = this.#backlog.pop()!
      if (!this.#revealing.has(node)) chars += node.chars
      this.#read(node)
    }
  }

  /** Learns the values in `node`, and says whether it gives any credential away. */
  #read(node: Node): boolean {
    let revealing = this.#revealing.get(node)
    if (revealing !== undefined) return revealing
    const inFile = touchesCredentialFile(node)
    revealing = false
    mapTexts(node, (text, key) => {
      for (const { from, to, distinctive } of findInField(text, key, inFile)) {
        if (distinctive) this.#known.add(text.slice(from, to))
        revealing = true
      }
      return text
    })
    // An edit that swaps one credential for another need not say what they are.
    for (const { before, after } of callsOf(node).flatMap(call => editsOf(argumentsOf(call)))) {
      if (this.#known.has(before) && /^\S+$/.test(after) && isSwappedIn(after)) this.#known.add(after)
    }
    this.#revealing.set(node, revealing)
    return revealing
  }
}

function isSwappedIn(value: string): boolean {
  return isDistinctive(value) && !isPlaceholder(value) && /\d/.test(value)
}

function touchesCredentialFile(node: Node): boolean {
  return callsOf(node).some(call => namesCredentialFile(locationOf(argumentsOf(call))))
}

/** Most credentials come from the user or from a file of them. Such messages are few, so they never wait. */
function isLikelySource(node: Node): boolean {
  return node.kind === 'words' || callsOf(node).some(call => mayNameCredentialFile(call.arguments))
}
