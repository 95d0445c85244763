import { endOf } from '../text/credentials/finding.ts'
import type { Finding } from '../text/credentials/finding.ts'
import { isPlaceholder, looksLikePassword, looksRandom } from '../text/credentials/values.ts'
import { locationOf, pick } from './actions.ts'
import type { Arguments } from './actions.ts'
/** Files that exist to hold credentials. In them every value counts as one, whatever its name. */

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

/** Whether a path, or a command, names a file of credentials. */
export function namesCredentialFile(pathOrCommand: string): boolean {
  return pathOrCommand
    .split(/[\s"'`<>|;&(),=:]+/)
    .map(path => path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1))
    .some(name => name.length <= MAX_NAME_CHARS && FILE_NAME.test(name) && !HARMLESS.test(name))
}

/** What stands between two of a shell's operators. */
const STATEMENT = /(?:\\[^]|"[^"]*"|'[^']*'|[^;&|\n"'\\]+)+/g
/** A name that a command leaves out, or searches for: `--exclude=.env`, `-g '!.env'`, `grep .env .gitignore`. */
const EXCLUDED = /--(?:exclude|ignore)[\w-]{0,9}[= ]\S+|!\S+/g
const SEARCHED_FOR = /(grep|\brg)((?: -(?!g |-glob |-include )\S{1,80}){0,9}) (?:"[^"]*"|'[^']*'|[^\s-]\S*)/
const PAGERS = /cat|bat|tac|nl|head|tail|less|more|type|gc|Get-Content|strings|xxd|od|base64|diff|show|blame|log -p/
const FILTERS = /[ef]?grep(?! -[qcl])|rg|findstr|Select-String|sed(?! -i)|g?awk|perl|cut|sort|uniq|column|paste|[jy]q/
/** These print the files that follow them, unless `$(…)` captures that. Other programs are taken to only use them. */
const PROGRAM = String.raw`(?<![\w-]|[$<]\()(?:${PAGERS.source}|${FILTERS.source})\s`
const PRINTS = new RegExp(String.raw`${PROGRAM}|\b(?:print|log|open|read\w{0,9})\(|(?<!<)<(?![<(])`, 'i')
/** These print a file that is named elsewhere in the command: `source .env && env`, `echo $KEY`, `xargs cat`. */
const PRINTS_ALL = /(?:^|\s)(?:env|set|export -p)\s*$|printenv|(?:xargs|-exec) (?:cat|grep)/
const PRINTS_VARIABLE = /\b(?:echo|printf|cat) [^$]{0,80}\$(?:\{?[a-z]|\(cat|\(grep)/i
const WRITES = />|\b(?:tee|sed|perl|\w{3}-Content|Out-File) /i

/** Whether a call's output, or else its arguments, are likely to hold what is in a file of credentials. */
export function exposesFile(args: Arguments, part: 'output' | 'arguments'): boolean {
  const location = locationOf(args)
  if (!namesCredentialFile(location)) return false
  if (location !== pick(args, ['command', 'cmd'])) return true
  const statements = location.match(STATEMENT) ?? []
  if (part === 'arguments') return statements.some(each => namesFileAfter(WRITES, each))
  const used = statements.map(each => each.replace(EXCLUDED, '').replace(SEARCHED_FOR, '$1$2'))
  const prints = (each: string): boolean =>
    namesFileAfter(PRINTS, each) || PRINTS_ALL.test(each) || PRINTS_VARIABLE.test(each)
  return used.some(namesCredentialFile) && used.some(prints)
}

function namesFileAfter(verb: RegExp, statement: string): boolean {
  const at = statement.search(verb)
  return at >= 0 && namesCredentialFile(statement.slice(at))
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
