/** Reads one string of a model's JSON. `jsonrepair` would drop its backslashes, and split it at a stray quote. */

/** For each quote that may open a string, those that may close it. */
const CLOSERS: Readonly<Record<string, string>> = { '"': '"', "'": "'", '“': '“”"', '”': '“”"', '‘': "‘’'", '’': "‘’'" }

/** Characters on either side of a quote that decide what it is. The bound keeps reading linear. */
const CONTEXT_CHARS = 120

/** What may follow a string: a delimiter, a comment, or the next string where a comma was forgotten. */
const AFTER_KEY = /^\s*(?:[:：,}]|$)/
const AFTER_VALUE = /^\s*(?:[,，\]}]|\/[/*]\s|$)|^\s+["'“‘][\p{L}\p{N}]/u
/** What follows a string and hardly ever a quotation inside one: the next line, list or entry, or the end. */
const SURELY_AFTER_VALUE = [
  /^,?[ \r]*\n\s*["'“‘\]}]/,
  /^\]?,\s*["'“‘]\w+["'”’]\s*:\s*\[/,
  /^\]?\s*\}\s*(?:,\s*\{|[\]}]?\s*(?:\n|$))/,
]
const ENDS_IN_PATH = /^[^"]*\b[c-z]:(?:\\[^\\"]+)+\\$/i

/** Signs that a string holds a Windows path whose backslashes the model did not double. */
const BARE_PATHS = [
  // Not A: or B:, which are far more often an option before a line break than a drive.
  /\b[c-z]:\\\w/i,
  /(?:^|\s)\.\.?\\\w|%\w+%\\\w/,
  /\w\\(?![nrt]|u[\da-fA-F]{4})\w\w/,
  /\w\\[nrt][a-z][\w\\-]{0,80}\.[a-z]{1,4}\b/,
]
const SHARE = /^\\\\[\w.-]{2,}\\\w/
const ESCAPE = /\\(?:u[\da-fA-F]{4}|[nrt"'/\\])/g
const CONTROLS: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' }

export interface ReadString {
  /** Undefined if the string was never closed. */
  readonly value: string | undefined
  /** Where reading goes on. */
  readonly end: number
}

export function opensString(char: string): boolean {
  return char in CLOSERS
}

/** Only what is surely an escape is decoded. Any other backslash stays, as in `\d+`, `\bword` and `C:\new`. */
function unescaped(raw: string): string {
  const undoubled = raw.replaceAll('\\\\', '/')
  const holdsPath = BARE_PATHS.some(path => path.test(undoubled))
  return raw.replace(ESCAPE, (escape: string, at: number) => {
    const char = escape[1]!
    if (char === 'u') return String.fromCharCode(Number.parseInt(escape.slice(2), 16))
    const startsShare = raw.charAt(at - 1).trim() === '' && SHARE.test(raw.slice(at, at + CONTEXT_CHARS))
    // After a real line break comes a capital, an indent or a bullet.
    const startsName = char in CONTROLS && !/[A-Z\s*-]/.test(raw.charAt(at + 2))
    if (holdsPath && (startsShare || startsName)) return escape
    return CONTROLS[char] ?? char
  })
}

/** The string whose opening quote is at `start`. A quote closes it only where what follows reads as JSON. */
export function readString(text: string, start: number, isKey: boolean): ReadString {
  const closers = CLOSERS[text[start]!]!
  let inQuotation = false
  let escaped = false
  for (let at = start + 1; at < text.length; at++) {
    const char = text[at]!
    const wasEscaped: boolean = escaped
    escaped = char === '\\' && !wasEscaped
    if (!closers.includes(char)) continue

    const before = text.slice(Math.max(start + 1, at - CONTEXT_CHARS), at)
    const after = text.slice(at + 1, at + CONTEXT_CHARS)
    // The last backslash of `"C:\work\"` escapes nothing.
    if (wasEscaped && !ENDS_IN_PATH.test(before)) continue

    const startsNextEntry = /^ref["'”’]\s*:/i.test(after) && before.trimEnd().endsWith('{')
    if (startsNextEntry) return { value: undefined, end: text.lastIndexOf('{', at) }

    const mayEnd = (isKey ? AFTER_KEY : AFTER_VALUE).test(after)
    const ends = inQuotation ? SURELY_AFTER_VALUE.some(next => next.test(after)) : mayEnd
    if (ends) return { value: unescaped(text.slice(start + 1, at)), end: at + 1 }

    // An apostrophe or an inch mark follows a word, and has no partner.
    inQuotation = !inQuotation && !/\w/.test(before.slice(-1)) && /^\S/.test(after)
  }
  return { value: undefined, end: text.length }
}
