/** Values that the name before them gives away, in any syntax: `NAME=value`, `"name": "value"`, `--name value`. */
import { endOf, matchesOf } from './finding.ts'
import type { Finding } from './finding.ts'
import { kindOf, TELLING } from './names.ts'
import { isDistinctive, isOrdinary, isPlaceholder, looksLikePassword, looksRandom } from './values.ts'

/** A dot joins the words of a name only before `=`. Before a colon it is a file's, as in `token.go:12`. */
const REST_OF_NAME = /(?:[\w.-]{0,40}(?==)|[\w-]{0,40})/
const NAME_END = /(?:\\?["'`\]*]){0,2}/
/** A type may stand before the sign, as in `password: str = `. */
const ASSIGNS = /(?:: ?&?\w{1,12}| string)? {0,40}(?::=|=>|\??=(?!=))| {0,2}[:：](?!:)(?:\*\* )?/
const ADJOINS = /,(?= ?["'](?!\w{1,40}["']:))|>| is\b| ?[是为]|(?= )/
const SCHEME = /(?:(?:Bearer|Basic|Token) )?/
const JOINT = `(${NAME_END.source})(?:(${ASSIGNS.source})|(${ADJOINS.source}))([ \t]{0,40})`
const NAME = new RegExp(`(?:${TELLING.source})${REST_OF_NAME.source}(?=${JOINT})`, 'gi')
/** A value with no quotes stops at what ends one in a shell, a URL, a list or a sentence in Chinese. */
const BARE = /(?:[^\s"'`\\<,;&\u3000-\uffef]|[,;&](?![\w-]{1,40}=)(?=\w)){1,8000}/
const QUOTED = String.raw`\\?(["'\x60])${SCHEME.source}([^\n]{0,1000}?)\\?\1`
const VALUE = new RegExp(`${QUOTED}|["']?${SCHEME.source}(${BARE.source})`, 'y')
/** What precedes the telling word in a name, with the `-` of a flag, or the `?`, `&` or `#` of a URL's parameter. */
const NAME_START = /(?<=([?&#]?[\w-]{0,40}))/y
/** A token that is shorter than this, in characters, is a lexer's or a test's. */
const MIN_TOKEN_CHARS = 8
/** A password that is shorter than this, in characters, is a flag or a count. */
const MIN_PASSWORD_CHARS = 3
/** Names inside a bare value of more characters than this are passed over, or `key=key=…` would be read many times. */
const LONG_VALUE_CHARS = 100

const TYPE = /^(?:string|str|text|bytes|bool(?:ean)?|any|unknown|number|int|required|optional|varchar|hashed)$/
const IDENTIFIER = /^[!&*@$]{0,2}[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*[!?]?$/
const CALL = /^[!&*@$]{0,2}[A-Za-z_][\w.:?>-]*[([{]/
const NUMBERED_NAME = /^(?:u?int|float|base|sha|utf|oauth|ed|x)\d|\./i
/** The name of a constant, or an address. A password inside an address is found by its place. */
const POINTS_ELSEWHERE = /^[A-Z]+(?:_[A-Z]+)+$|^https?:\/\//
const SENTENCE = /^[A-Z][a-z]* |[\u3000-\uffef]/

interface Value extends Finding {
  readonly value: string
  readonly quoted: boolean
  /** The character after it. */
  readonly next: string
}

interface Assignment extends Value {
  readonly name: string
  /** What stands between the two, spaces included, and whether it is a sign that assigns. */
  readonly joint: string
  readonly assigns: boolean
}

/** In a shell, a `.env` file or a URL, a value needs no quotes to be a literal. */
function isShellStyle({ name, joint }: Assignment): boolean {
  if (joint === ' ') return name.startsWith('-')
  return joint === '=' && (/^[-?&#]/.test(name) || name === name.toUpperCase())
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
  // What is left of YAML: one word that ends its line, and is not in camel case.
  const isYaml = joint.startsWith(':') && !joint.includes('=') && /^[\r\n]?$/.test(next)
  return !(isYaml && (/^[a-z]+$/.test(value) || !isOrdinary(value)))
}

function isCredential(assignment: Assignment): boolean {
  const { name, value, quoted, assigns } = assignment
  const kind = kindOf(name)
  if (!kind || value.length < MIN_PASSWORD_CHARS || isPlaceholder(value) || POINTS_ELSEWHERE.test(value)) return false
  if (!quoted && isCode(assignment)) return false
  const isCertain = isShellStyle(assignment) && assigns
  const isLabel = SENTENCE.test(value) || (TELLING.test(value.toLowerCase()) && !/\d/.test(value))
  if (isLabel && !isCertain && !looksRandom(value)) return false

  const isMadeUp = !isOrdinary(value) && /^\S*\d\S*$|^[\w+/=-]+$/.test(value)
  // In prose any word may follow "password", and in a help text a word in capitals may follow its flag.
  const isFlag = name.startsWith('-') && /[a-z]/.test(value)
  const isStated = assigns || isFlag || (name === name.toUpperCase() && (quoted || (isMadeUp && name.includes('_'))))
  if (kind === 'password') return isStated || (isMadeUp && /\d/.test(value) && isDistinctive(value))
  if (kind === 'possible') return isStated && isMadeUp && isDistinctive(value)
  if (value.length < MIN_TOKEN_CHARS) return false
  if (kind === 'token' && isStated) return isMadeUp || isCertain || /^[a-z]\S*\d\S*$/i.test(value)
  if (kind === 'token') return isMadeUp && looksRandom(value)
  return isStated && looksLikePassword(value) && looksRandom(value)
}

function valueAt(text: string, at: number): Value | undefined {
  VALUE.lastIndex = at
  const match = VALUE.exec(text)
  if (!match) return undefined
  // A bare value ends before a full stop, and before the brackets that close what it stands in.
  const value = match[2] ?? match[3]!.replace(/(?<!\.)[.:)\]}]{1,3}$(?<!\.\.\.)/, '')
  const finding = endOf(match, value, isDistinctive(value))
  return { ...finding, value, quoted: match[2] !== undefined, next: text.charAt(finding.to) }
}

/** The values in `text` that are given to a name such as `password` or `API_KEY_OPENAI`. */
export function findNamed(text: string): Finding[] {
  const findings: Finding[] = []
  let done = 0
  for (const { 0: rest, 1: nameEnd = '', 2: sign, 3: other, 4: gap, index } of matchesOf(NAME, text)) {
    const joint = `${sign ?? other}${gap}`
    const found = index >= done && valueAt(text, index + rest.length + nameEnd.length + joint.length)
    if (!found) continue
    NAME_START.lastIndex = index
    const name = NAME_START.exec(text)![1] + rest
    const isFound = isCredential({ ...found, name, joint, assigns: sign !== undefined })
    if (isFound) findings.push(found)
    if (isFound || (!found.quoted && found.value.length > LONG_VALUE_CHARS)) done = found.to
  }
  return findings
}

/** The name or the value of a pair, or else where a record starts or ends: a brace, a tag, an item of a YAML list. */
const PAIR_PART = /(?<!<\/)(?:(name|key)|(value))\\?["']? {0,9}(?::|=>?|>) {0,9}|[{}]|\/>|(?<![\w-])- /gi
/** The two fields of a pair are within this many characters of each other. */
const PAIR_CHARS = 200

/** The values in records such as `{"name": "DB_PASSWORD", "value": "…"}`, whichever field comes first. */
export function findPaired(text: string): Finding[] {
  if (!/value\\?["']? {0,9}[:=>]/i.test(text)) return []
  const findings: Finding[] = []
  let pair: { name?: Value; value?: Value } = {}
  let done = 0
  for (const { 0: part, 1: isName, 2: isValue, index } of matchesOf(PAIR_PART, text)) {
    if (index < done) continue
    const field = (isName ?? isValue) ? valueAt(text, index + part.length) : undefined
    if (!field || index - done > PAIR_CHARS) pair = {}
    if (!field) continue
    done = field.to
    pair[isName ? 'name' : 'value'] = field
    const { name, value } = pair
    if (!name || !value) continue
    if (isCredential({ ...value, name: name.value, joint: ': ', assigns: true })) findings.push(value)
    pair = {}
  }
  return findings
}
