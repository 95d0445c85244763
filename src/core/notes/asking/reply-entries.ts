/** Finds the entries in a model's reply. Each is repaired alone, so that one beyond repair costs no other. */
import { jsonrepair } from 'jsonrepair'
import { parseJson } from '../../text/text.ts'
import { opensString, readString } from './reply-string.ts'

/** Levels of brackets. A wrapped entry with objects in its lists has five, and each level may be parsed once. */
const MAX_DEPTH = 12
/** Characters in an entry that needs repair. A digest has far fewer, and repair is quadratic at worst. */
const MAX_REPAIR_CHARS = 32_000

/** Where JSON starts. Brackets in prose, such as `[1]` or `{name}`, do not look like this. */
const OPENING = /(?:\[\s*)?\{\s*(?=["'“‘]|(?:ref|intent)\s*:|\/\/|$)|\[\s*(?=\/\/|null\s*,|$)/gi
/** Outside a string: space or a comment, a bare word, or any one character. */
const TOKEN = /(\s+|\/\/.*|\/\*[^]*?(?:\*\/|$))|[\p{L}\p{N}_][\p{L}\p{N}_'’./-]*|[^]/uy
const FULL_WIDTH: Readonly<Record<string, string>> = { '，': ',', '：': ':' }

export interface FoundEntry {
  readonly value: unknown
  /** The key that it stands under, which is its ref where the reply is an object keyed by ref. */
  readonly key: string | undefined
}

/** An object or an array that is still open. */
interface Frame {
  readonly closer: '}' | ']'
  readonly under: string | undefined
  /** How many tokens and entries came before it. */
  readonly tokens: number
  readonly entries: number
  key?: string
  inValue?: boolean
  isEntry?: boolean
}

/** `jsonrepair` takes a bracket that is open inside a string as a sign that the string goes on. */
function literal(value: string): string {
  return JSON.stringify(value).replace(/[[{(]/g, bracket => `\\u00${bracket.charCodeAt(0).toString(16)}`)
}

function repaired(json: string): unknown {
  const value = parseJson(json)
  if (value !== undefined || json.length > MAX_REPAIR_CHARS) return value
  try {
    return parseJson(jsonrepair(json))
  } catch {
    return undefined
  }
}

/** Follows the brackets of a reply, and collects each object that has an intent and closes properly. */
class Scanner {
  readonly entries: FoundEntry[] = []
  private readonly tokens: string[] = []
  private readonly open: Frame[] = []
  private readonly text: string

  constructor(text: string) {
    this.text = text
  }

  /** Reads the value that opens at `start`. Gives the position after it, or undefined if it never closes. */
  read(start: number): number | undefined {
    let at = start
    while (at < this.text.length && this.open.length <= MAX_DEPTH) {
      at = opensString(this.text[at]!) ? this.string(at) : this.token(at)
      if (this.open.length === 0) return at
    }
    return undefined
  }

  private get atKey(): boolean {
    const frame = this.open.at(-1)
    return frame?.closer === '}' && !frame.inValue
  }

  private string(at: number): number {
    const { value, end } = readString(this.text, at, this.atKey)
    if (value === undefined) {
      if (end < this.text.length) this.abandonEntry()
      return end
    }
    this.word(value)
    this.tokens.push(literal(value))
    return end
  }

  private token(at: number): number {
    TOKEN.lastIndex = at
    const [written, blank] = TOKEN.exec(this.text)!
    const token = FULL_WIDTH[written[0]!] ?? written
    const frame = this.open.at(-1)
    if (token === '{' || token === '[') this.enter(token === '{' ? '}' : ']')
    else if (token === ':' || token === ',') frame!.inValue = token === ':'
    else if (/^\w/.test(token)) this.word(token)
    this.tokens.push(blank ? ' ' : token)
    if (token === '}' || token === ']') this.leave(token)
    return at + written.length
  }

  private word(word: string): void {
    const frame = this.open.at(-1)!
    if (this.atKey) {
      frame.key = word
      frame.isEntry ||= /^\s*intent\s*$/i.test(word)
    }
    frame.inValue = false
  }

  private enter(closer: Frame['closer']): void {
    // An object where a key belongs is the next entry, after one that lacks its closing brace.
    if (closer === '}' && this.atKey) this.abandonEntry()
    const parent = this.open.at(-1)
    if (parent) parent.inValue = false
    const under = parent?.key ?? parent?.under
    this.open.push({ closer, under, tokens: this.tokens.length, entries: this.entries.length })
  }

  /** Closes the nearest frame that `closer` fits. Those inside it were left open, and give nothing. */
  private leave(closer: Frame['closer']): void {
    const depth = this.open.findLastIndex(frame => frame.closer === closer)
    if (depth < 0) return
    const frame = this.open.splice(depth)[0]!
    if (!frame.isEntry) return
    // What looks like an entry inside an entry is only quoted by it.
    this.entries.length = frame.entries
    this.entries.push({ value: repaired(this.tokens.slice(frame.tokens).join('')), key: frame.under })
  }

  private abandonEntry(): void {
    const entry = this.open.findLastIndex(frame => frame.isEntry)
    const depth = entry < 0 ? this.open.findLastIndex(frame => frame.closer === '}') : entry
    if (depth >= 0) this.open.length = depth
  }
}

/** The entries of `text`, in order. There are none if any of its JSON is cut off, however much came before. */
export function findEntries(text: string): FoundEntry[] {
  const scanner = new Scanner(text)
  const opening = new RegExp(OPENING)
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const end = scanner.read(match.index)
    if (end === undefined) return []
    opening.lastIndex = end
  }
  return scanner.entries
}
