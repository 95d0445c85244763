/** Files that exist to hold credentials. In them every value counts as one, whatever its name. */
import { endOf } from './finding.ts'
import type { Finding } from './finding.ts'
import { isPlaceholder, looksLikePassword, looksRandom } from './values.ts'

const FILE_NAMES = [
  /\.env(?:rc|[.-][\w.*-]*|\*)?|(?!process\.)[\w-]+\.env|\.dev\.vars/,
  /[._]netrc|\.(?:npmrc|pypirc|pgpass|htpasswd|my\.cnf|git-credentials|vault-token)/,
  /id_(?:rsa|dsa|ecdsa|ed25519)(?:_\w+)?|[\w.-]+\.(?:pem|ppk)/,
  /\.?credentials(?:\.(?:json|ya?ml|toml|ini|csv))?|\.?secrets?\.(?:json|ya?ml|toml|ini)/,
]
const FILE_NAME = new RegExp(`^(?:${FILE_NAMES.map(name => name.source).join('|')})$`, 'i')
/** Templates of such files, and source code that is named after them. */
const HARMLESS = /example|sample|template|\.(?:dist|defaults?|[cm]?[jt]s|md)$/i
/** No file's name has more characters. */
const MAX_NAME_CHARS = 255

/** Each of those names holds one of these. */
const HINT =
  /\.(?:env|dev\.vars|npmrc|pypirc|pgpass|htpasswd|my\.cnf|vault|pem|ppk)|netrc|id_[rde]|credentials|secrets?\./i

/** A quick test that passes all text in which `namesCredentialFile` would find a name, and little else. */
export function mayNameCredentialFile(text: string): boolean {
  return HINT.test(text)
}

/** Whether a path, or a command, names a file of credentials. */
export function namesCredentialFile(pathOrCommand: string): boolean {
  if (!mayNameCredentialFile(pathOrCommand)) return false
  return pathOrCommand
    .split(/[\s"'`<>|;&(),=:]+/)
    .map(path => path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1))
    .some(name => name.length <= MAX_NAME_CHARS && FILE_NAME.test(name) && !HARMLESS.test(name))
}

/** `NAME=value` anywhere, as `echo` and `sed` have it, and `"name": value` or `name: value` at the start of a line. */
const SETTING = /(?:\w ?= ?|^[ \d:→\t]{0,16}"?[a-z][\w-]{0,60}"?: )(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"']+))/gm
/** A value with no name: a line of a key, or what `cut` left. The read tool may have numbered it. */
const LONE_WORD = /^(?: {0,8}\d{1,6}(?:→|\t|: ))?([^\s=<]+={0,2})\r?$/gm
const ADDRESS = /^(?:\w+:\/\/|[~.]{0,2}\/)/

/** The values in text that came from such a file, or went to one. */
export function findValues(text: string): Finding[] {
  return [...text.matchAll(SETTING), ...text.matchAll(LONE_WORD)].flatMap(match => {
    const value = match[1] ?? match[2] ?? match[3]!
    // Such files hold ports, hosts and the names of models too, which other text must be free to mention.
    const distinctive = (looksRandom(value) || looksLikePassword(value)) && !ADDRESS.test(value)
    return isPlaceholder(value) ? [] : [endOf(match, value, distinctive)]
  })
}
