import { findCredentials } from '../text/credentials/find.ts'
import { hide, hideInPart } from '../text/credentials/finding.ts'
import type { Finding } from '../text/credentials/finding.ts'
import { KnownValues } from '../text/credentials/known.ts'
import { findNamed } from '../text/credentials/named.ts'
import { isDistinctive, isPlaceholder } from '../text/credentials/values.ts'
import { argumentsOf, asArguments, callsOf, editsOf, pick } from './actions.ts'
import { exposesFile, findValues } from './credential-files.ts'
import type { Call } from './message.ts'
import type { Node } from './node.ts'

/** Arguments that are nested deeper than this are quoted nowhere. */
const MAX_DEPTH = 6
/** A longer string, in characters, is a text of its own and not the value of its key. */
const MAX_FIELD_CHARS = 200

type Finder = (text: string, key: string) => Finding[]
type Rewrite = (text: string, key: string) => string

/** `value` with each string in it rewritten. It is the same object if none has changed. */
function mapStrings(value: unknown, rewrite: Rewrite, key: string = '', depth: number = 0): unknown {
  if (typeof value === 'string') return rewrite(value, key)
  if (typeof value !== 'object' || value === null) return value
  if (depth > MAX_DEPTH) return null
  const before = Object.entries(value)
  // In `{ name: 'DB_PASSWORD', value }`, the value goes by the name beside it.
  const pairName = pick(asArguments(value), ['name', 'key', 'Name', 'Key'])
  const keyOf = (name: string): string => (/^value$/i.test(name) && pairName) || name
  const after = before.map(([name, item]) => [name, mapStrings(item, rewrite, keyOf(name), depth + 1)] as const)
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

/** Finds what a string of `node` gives away by itself: its output, whose key is empty, or an argument. */
function ownFinderFor(node: Node): Finder {
  const calls = callsOf(node).map(argumentsOf)
  const inOutput = calls.some(args => exposesFile(args, 'output'))
  const inArguments = calls.some(args => exposesFile(args, 'arguments'))
  return (text, key) => {
    const found = findCredentials(text)
    const isOfFile = key === '' ? inOutput : inArguments && !/path|description/i.test(key)
    if (isOfFile) return [...found, ...findValues(text)]
    const isField = key !== '' && found.length === 0 && text.length <= MAX_FIELD_CHARS && !/["\n]/.test(text)
    const named = isField && findNamed(`${key}: "${text}"`).length > 0
    return named ? [{ from: 0, to: text.length, distinctive: isDistinctive(text) }] : found
  }
}

/**
 * Keeps one conversation's credentials out of what we copy from it. Give it text whole, and clip afterwards.
 * It reads the log only when it is asked for something, and each message once.
 */
export class Credentials {
  readonly #log: readonly Node[]
  readonly #known = new KnownValues()
  /** The messages that give no credential away by themselves, and so need no second search. */
  readonly #clean = new WeakSet<Node>()
  /** How many messages of the log have been read. */
  #met = 0

  constructor(log: readonly Node[]) {
    this.#log = log
  }

  /** `text` with `[credential]` in place of each one. It has as many lines as before. */
  redact(text: string): string {
    this.#catchUp()
    return hide(text, [...findCredentials(text), ...this.#known.find(text)])
  }

  /**
   * A copy of `node` to quote from, with its text and the calls that it answers redacted. It knows where the text came
   * from, so it hides all that a file of credentials holds. Offsets into the copy do not hold for the original.
   */
  redactNode(node: Node): Node {
    const find = this.#finderFor(node)
    return mapTexts(node, (text, key) => hide(text, find(text, key)))
  }

  /** The same, with its thinking and the calls that it makes. It is for a reader on any provider. */
  redactAll(node: Node): Node {
    const calls = node.calls.map(call => this.redactNode({ ...node, text: '', call }).call!)
    return { ...this.redactNode(node), calls, reasoning: node.reasoning && this.redact(node.reasoning) }
  }

  /** A stretch of the text of `node`, redacted. Credentials are looked for in all of it, since a cut may split one. */
  redactPart(node: Node, from: number, to: number): string {
    return hideInPart(node.text, this.#finderFor(node)(node.text, ''), from, to)
  }

  /**
   * Reads about `chars` more characters of the log ahead of need, so that no fold has to read a long one at once.
   * @returns whether all is read.
   */
  readOn(chars: number): boolean {
    for (let left = chars; left > 0 && this.#met < this.#log.length;) {
      const node = this.#log[this.#met++]!
      this.#learn(node)
      left -= node.chars
    }
    return this.#met === this.#log.length
  }

  #finderFor(node: Node): Finder {
    this.#catchUp()
    if (this.#clean.has(node)) return text => this.#known.find(text)
    const findOwn = ownFinderFor(node)
    return (text, key) => [...findOwn(text, key), ...this.#known.find(text)]
  }

  /** Reads what is folded too, since a digest or a recalled passage may repeat any of it. */
  #catchUp(): void {
    this.readOn(Infinity)
  }

  #learn(node: Node): void {
    const findOwn = ownFinderFor(node)
    this.#clean.add(node)
    mapTexts(node, (text, key) => {
      for (const { from, to, distinctive } of findOwn(text, key)) {
        if (distinctive) this.#known.add(text.slice(from, to))
        this.#clean.delete(node)
      }
      return text
    })
    // An edit that swaps one credential for another need not say what they are.
    for (const { before, after } of callsOf(node).flatMap(call => editsOf(argumentsOf(call)))) {
      const isSwap = this.#known.has(before) && /^\S+$/.test(after) && /\d/.test(after)
      if (isSwap && isDistinctive(after) && !isPlaceholder(after)) this.#known.add(after)
    }
  }
}
