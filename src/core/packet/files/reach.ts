/** Which files a call may have changed behind our back. The rule is any file, unless the call is known to do less. */
import { pick } from '../../log/actions.ts'
import type { Action } from '../../log/actions.ts'
import { anyOf } from '../../text/text.ts'
import { splitPath } from './paths.ts'
import { commandsOf } from './shell.ts'
import type { Command } from './shell.ts'

/** Every file, every file but documents, or those that have `name` as their own name or a folder's. */
export type Reach = 'all' | 'code' | { readonly name: string }

/** A longer script is not worth parsing, and is taken to change anything. */
const MAX_SCRIPT_CHARS = 50_000
/** What a command does is told by its first words. */
const HEAD_CHARS = 300

/** A pattern for a command that starts with one of `names`, which are patterns that spaces separate. */
function starting(names: string, prefix: string = ''): RegExp {
  return new RegExp(`^${prefix}(?:${names.trim().split(/\s+/).join('|')})(?: |$)`, 'i')
}

const RUNNER = '(?:npm|pnpm|yarn|bun|mise|make|just|task|deno|cargo|go|dotnet|mvn|gradlew?) (?:run )?'
/** Words that only lead up to the command proper. */
const LEAD_IN = /^(?:\w+=.*|\$\w+|=|[{}!]|\d+[sm]?|if|then|else|elif|do|while|time|timeout|env|sudo|npx|bunx|uvx)$/s
const WRAPPER = /^(?:(?:uv|poetry) run|(?:pnpm|bundle) exec|python3? -m|mise (?:exec|x) --) /
const GIT_OPTIONS = /^git (?:-[Cc] \S+ |--no-pager )+/

const CHANGES_NOTHING = anyOf(
  starting(String.raw`
    cd pushd popd pwd ls dir tree cat type head tail less wc grep egrep rg find fd diff cmp stat file du df which
    echo printf sort uniq cut tr nl awk sed jq xxd od column basename dirname realpath readlink \w+sum date sleep
    true false test \[\[? for done fi exit export set unset read mkdir touch chmod ps pgrep kill lsof whoami uname
    curl tsc tsgo mypy pyright pytest unittest vitest jest mocha eslint oxlint golangci-lint
    (?:get|select|where|sort|measure|format|test|resolve|join|split|compare|group|convertto|convertfrom)-\w+
    write-(?:host|output) out-(?:string|null|host) set-location start-sleep gc gci sls select`),
  starting(
    String.raw`status diff log show blame grep add commit push fetch branch tag remote config ls-\w+ rev-\w+ reflog
    merge-base cat-file describe shortlog show-ref for-each-ref check-ignore (?:stash|worktree)\slist
    (?:checkout\s-b|switch\s-c)\s\S+$`,
    'git ',
  ),
  /^gh (?!pr (?:checkout|merge)|repo (?:sync|clone)|\w+ download)/,
  /^node --test|^\S+ --(?:version|help)$/,
  starting(String.raw`(?:test|build|typecheck|lint)(?::(?!\S*(?:fix|update))\S+)? vet list doc env version$`, RUNNER),
)
/** The options with which one of the above writes after all, or runs something else. */
const WRITES = anyOf(
  /^(?:sed|awk) (?:.* )?(?:-[a-z]*i|--in-place)/,
  /^(?:sort|curl) (?:.* )?(?:-[a-z]*o|--output)/,
  /^awk .*(?:> ?\S*\.\w|system)/,
  /^(?:find|fd) .*-(?:exec|delete|x\b)/,
  /^(?!git |gh |grep |rg |echo ).* --(?:fix|write|update)/,
  /(?:vitest|jest|test) (?:.* )?-u\b/,
  /^make \S+ [a-z][\w-]*(?: |$)/,
)
const CHANGES_WHAT_IT_NAMES = starting(`
  sed rm mv cp ln tee truncate del ren move copy git\\s(?:rm|mv|restore) git\\scheckout\\s(?:\\S+\\s)?--
  (?:set|add|clear)-content (?:remove|move|copy|rename|new)-item out-file tee-object`)
/** A project's checks often fix what they find, but in code. */
const CHANGES_CODE = anyOf(
  starting(
    'gofmt goimports rustfmt black ruff isort clang-format biome eslint oxlint golangci-lint (?:go|cargo)\\sfmt',
  ),
  starting(String.raw`(?:check|lint|clippy)(?::\S+)?`, RUNNER),
)

/** A task runner prints the command behind a task, and a linter says what it has fixed. */
const REPORTS_FIXES = /^[>$[].{0,300} --(?:fix|write)\b|\b(?:fixed|reformatted) [1-9]/im

/** DSH's own tools that touch no file, and others that their name shows only to look. */
const LOOKING_TOOL = anyOf(
  /^(?:web_?|todo|context.steady|ask_?user|skill$|e\w+plan_?mode$|task(?:create|update|get|list)$|\w+_goal$)/,
  /(?:^|_)(?:read|get|list|search|query|fetch|resolve|glob|grep|find|ls)(?:(?!_(?:and|or)_).)*$/,
)
const LOOKING_AGENT = /^(?:explore|plan)$/i
/** Tools that run whatever they are told to. */
const ACTING_TOOL = /^mcp_|agent|workflow|ralph|^task$|send_?message|terminal|patch|format|exec/i
const PROGRAM_WITH_ACCESS = /\b(?:import|require|process)\b/

/** What a path may stand for. Only its last part is sure, as the command may run in any folder. */
function reachOfPath(path: string): Reach {
  const name = splitPath(/[\\/]$/.test(path) ? path.slice(0, -1) : path)[1]
  const isOpenEnded = /^[.~]*$|[*?$[{,]/.test(name)
  return isOpenEnded ? 'all' : { name: name.toLowerCase() }
}

function reachOfCommand({ words, piped }: Command, reportsFixes: boolean): Reach[] {
  const start = words.findIndex(word => !LEAD_IN.test(word))
  if (start < 0) return []
  const [program = '', ...rest] = words.slice(start)
  const spelled = [splitPath(program)[1].replace(/\.(?:exe|cmd)$/i, ''), ...rest].join(' ')
  const line = spelled.slice(0, HEAD_CHARS).replace(WRAPPER, '').replace(GIT_OPTIONS, 'git ')
  const checksCode = CHANGES_CODE.test(line)
  if (checksCode && reportsFixes) return ['code']
  if (CHANGES_NOTHING.test(line) && !WRITES.test(line)) return []
  if (checksCode) return ['code']
  if (!CHANGES_WHAT_IT_NAMES.test(line)) return ['all']

  const takesPathsElsewhere = (piped && /-item$/i.test(program)) || rest.some(word => /^-[\w-]+[:=]/.test(word))
  if (takesPathsElsewhere) return ['all']
  const operands = rest.filter(word => word !== '' && !word.startsWith('-'))
  // The script of `sed` comes first, and is no path.
  const paths = program === 'sed' ? operands.slice(1) : operands
  // With none, they come through a pipe.
  return paths.length > 0 ? paths.map(reachOfPath) : ['all']
}

function reachOfScript(script: string, output: string): Reach[] {
  if (script.length > MAX_SCRIPT_CHARS) return ['all']
  const reportsFixes = REPORTS_FIXES.test(output.slice(0, MAX_SCRIPT_CHARS))
  return commandsOf(script).flatMap(command => [
    ...reachOfCommand(command, reportsFixes),
    ...command.outputs.map(reachOfPath),
  ])
}

/** The reach of a call that is not one of the local file tools. A call that failed may have got halfway. */
export function reachOf({ tool, args, path, output }: Action): Reach[] {
  const script = pick(args, ['command', 'cmd'])
  if (script !== undefined) return reachOfScript(script, output)
  if (LOOKING_TOOL.test(tool.slice(0, HEAD_CHARS)) && !/replace/i.test(tool)) return []
  if (LOOKING_AGENT.test(pick(args, ['subagent_type']) ?? '')) return []
  // The calls that a program makes are logged one by one.
  if (/^run.code$/.test(tool)) return PROGRAM_WITH_ACCESS.test(pick(args, ['code']) ?? '') ? ['all'] : []
  if (path) return [reachOfPath(path)]
  return ACTING_TOOL.test(tool) ? ['all'] : []
}
