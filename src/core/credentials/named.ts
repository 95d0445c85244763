/** Values that the name before them gives away, in any syntax: `NAME=value`, `"name": "value"`, `--name value`. */
import { endOf, matchesOf } from './finding.ts'
import type { Finding } from './finding.ts'
import { hasLetterAndDigit, isDistinctive, isPlaceholder, looksRandom } from './values.ts'

/** A name counts by its last word, so `token_count` and `password_file` do not. */
const LAST_WORD = /(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|credential|auth(?:orization)?|cookie|密码|密钥|令牌)/
const VARIANT = /(?:[_-](?:\d\d?|base|prod|dev|test|live|value))?/
const NAME_END = /(?:\\?["'`\]*]){0,2}/
/** With a type before it, as in `password: str = `, or on the next line, as Kubernetes has it. */
const ASSIGNS = /(?:: ?&?\w{1,12}| string)? {0,40}(?::=|=>|\??=(?!=))|\s{1,40}value:| {0,2}[:：](?!:)(?:\*\* )?/
const ADJOINS = /,(?= ?["'])|>| is\b| ?[是为]|(?= )/
const SCHEME = /(?:(?:Bearer|Basic|Token) )?/
const JOINT = `(${NAME_END.source})(?:(${ASSIGNS.source})|(${ADJOINS.source}))([ \t]{0,40})`
const NAME = new RegExp(`${LAST_WORD.source}${VARIANT.source}(?=${JOINT})`, 'gi')
/** A value with no quotes stops at what ends one in a shell, a URL, a list or a sentence in Chinese. */
const BARE = /(?:[^\s"'`\\<,;&\u3000-\uffef]|[,;&](?![\w-]{1,40}=)(?=\w)){1,8000}/
const QUOTED = String.raw`\\?(["'\x60])${SCHEME.source}([^\n]{0,1000}?)\\?\1`
const VALUE = new RegExp(`${QUOTED}|["']?${SCHEME.source}(${BARE.source})`, 'y')

/** How far back a name is read, in characters. */
const NAME_CHARS = 48
/** A token that is shorter than this, in characters, is a lexer's or a test's. */
const MIN_TOKEN_CHARS = 8
/** A password that is shorter than this, in characters, is a flag or a count. */
const MIN_PASSWORD_CHARS = 3
/** Names inside a bare value of more characters than this are passed over, or `key=key=…` would be read many times. */
const LONG_VALUE_CHARS = 100

const PASSWORD = /pass(?:word|wd|phrase)|[_.-](?:pass|pwd)$|^(?:pass|Pwd)$|(?:db|user|admin)pass$|secret|密码/i
/** Maps, caches and tables have keys too. */
const PLAIN_KEY = /(?<!(?:api|access|secret|private|signing|encryption|master|licen[cs]e|auth|app|account)[_.-]?)key$/i
const NO_CREDENTIAL = /^(?:(?:old)?pwd|pass|bypass|compass)$|(?:pub(?:lic)?[_-]?key|page_?token)$/i
const TYPE = /^(?:string|str|text|bytes|bool(?:ean)?|any|unknown|number|int|required|optional|varchar|hashed)$/
const IDENTIFIER = /^[!&*@$]{0,2}[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*[!?]?$/
const CALL = /^[!&*@$]{0,2}[A-Za-z_][\w.:?>-]*[([{]/
const NUMBERED_NAME = /^(?:u?int|float|base|sha|utf|oauth|ed|x)\d|\./i
/** The name of a constant, or an address. A password inside an address is found by its place. */
const POINTS_ELSEWHERE = /^[A-Z]+(?:_[A-Z]+)+$|^https?:\/\//
const SENTENCE = /^[A-Z][a-z]* |[\u3000-\uffef]/

interface Assignment {
  readonly name: string
  readonly value: string
  readonly quoted: boolean
  /** What stands between the two, spaces included, and whether it is a sign that assigns. */
  readonly joint: string
  readonly assigns: boolean
  /** The character after the value. */
  readonly next: string
}

/** In a shell, a `.env` file or a URL, a value needs no quotes to be a literal. */
function isShellStyle({ name, joint }: Assignment): boolean {
  const isFlag = name.startsWith('-')
  return (isFlag && joint === ' ') || (joint === '=' && (isFlag || name === name.toUpperCase()))
}

/** Whether a value with no quotes is code, such as a variable, a type or a call. */
function isCode(assignment: Assignment): boolean {
  const { value, joint, next } = assignment
  if (CALL.test(value) || TYPE.test(value)) return true
  if (isShellStyle(assignment) || !IDENTIFIER.test(value)) return false
  if (looksRandom(value) && !value.includes('.')) return false
  const inList = /[,)}]/.test(next) || (next === ';' && joint !== '=')
  if (inList || NUMBERED_NAME.test(value)) return true
  if (/\d/.test(value)) return false
  // What is left of YAML: one plain word that ends its line.
  const endsLine = /^[\r\n]?$/.test(next)
  return !(joint.startsWith(':') && !joint.includes('=') && endsLine && /^[a-z]+$/.test(value))
}

function isCredential(assignment: Assignment): boolean {
  const { name, value, quoted, assigns } = assignment
  if (value.length < MIN_PASSWORD_CHARS || NO_CREDENTIAL.test(name)) return false
  if (isPlaceholder(value) || POINTS_ELSEWHERE.test(value)) return false
  if (!quoted && isCode(assignment)) return false

  if (PLAIN_KEY.test(name)) return /^[A-Z\d_]+_KEY$/.test(name) && looksRandom(value)
  const isLabel = SENTENCE.test(value) || (LAST_WORD.test(value.toLowerCase()) && !/\d/.test(value))
  const isCertain = isShellStyle(assignment) && assigns
  if (isLabel && !isCertain && !looksRandom(value)) return false

  const isMadeUp = !value.includes(' ') && (hasLetterAndDigit(value) || looksRandom(value))
  if (PASSWORD.test(name)) {
    // In prose any word may follow "password", and in a help text any word may follow its flag.
    const isStated = assigns || (quoted && name === name.toUpperCase()) || (name.startsWith('-') && /[a-z]/.test(value))
    return isStated || (isMadeUp && isDistinctive(value))
  }
  if (value.length < MIN_TOKEN_CHARS) return false
  if (assigns || name.startsWith('-') || /^[A-Z\d]+_[A-Z\d_]+$/.test(name)) return isMadeUp || isCertain
  return isMadeUp && looksRandom(value)
}

function nameBefore(text: string, end: number, lastWord: string): string {
  let from = end - lastWord.length
  while (from > end - NAME_CHARS && /[\w-]/.test(text[from - 1] ?? '')) from--
  return text.slice(from, end)
}

/** The values in `text` that are given to a name such as `password` or `API_KEY`. */
export function findNamed(text: string): Finding[] {
  const findings: Finding[] = []
  let done = 0
  for (const { 0: lastWord, 1: nameEnd = '', 2: sign, 3: other, 4: gap, index } of matchesOf(NAME, text)) {
    if (index < done) continue
    const end = index + lastWord.length
    const joint = `${sign ?? other}${gap}`
    VALUE.lastIndex = end + nameEnd.length + joint.length
    const match = VALUE.exec(text)
    if (!match) continue

    const quoted = match[2] !== undefined
    const value = match[2] ?? withoutPunctuation(match[3]!)
    const { from, to } = endOf(match, value, false)
    const name = nameBefore(text, end, lastWord)
    if (isCredential({ name, value, quoted, joint, assigns: sign !== undefined, next: text[to] ?? '' })) {
      findings.push({ from, to, distinctive: isDistinctive(value) })
      done = to
    } else if (!quoted && value.length > LONG_VALUE_CHARS) {
      done = to
    }
  }
  return findings
}

/** A bare value without the full stop or the brackets that close what it stands in. */
function withoutPunctuation(value: string): string {
  return value.endsWith('...') ? value : value.replace(/[.:)\]}]{1,3}$/, '')
}
