import { posix, win32 } from 'node:path'
import stableStringify from 'fast-json-stable-stringify'
import { inline, parseJson, quote } from '../text/text.ts'
import { TOOL_PREFIX } from './message.ts'
import type { Call, InnerCall } from './message.ts'
import type { Node } from './node.ts'
import { parsePatch } from './patch.ts'
import type { PatchedFile } from './patch.ts'
import { shortHash } from './refs.ts'
import { exitedBadly, isRefusal, patchStopped } from './wording.ts'

export type Arguments = Readonly<Record<string, unknown>>

/** One finished tool call. */
export interface Action {
  readonly callId: string
  readonly tool: string
  readonly args: Arguments
  readonly output: string
  readonly failed: boolean
  readonly refused: boolean
  /** Set only for the known tools that work on local files. For a patch, `path` is the first of its files. */
  readonly effect: 'read' | 'edit' | 'write' | undefined
  readonly path: string | undefined
  /** The folder that the call's relative paths start from. */
  readonly cwd: string
  /** The logged result that holds it. */
  readonly node: Node
  /** Whether a program made the call. The model then saw only what the program returned. */
  readonly inProgram: boolean
}

export interface Edit {
  readonly before: string
  readonly after: string
}

const PATH_KEYS = ['file_path', 'path', 'filePath', 'notebook_path']
const READ_TOOL = /^(?:read|view)(?:_?file)?$/i
const WRITE_TOOL = /^(?:write|create)_?file$|^write$/i
const EDIT_TOOL = /^(?:multi_?|notebook_?)?edit(?:_?file)?$/i
const EDITOR_TOOL = /^str_replace_(?:editor|based_edit_tool)$/
const WINDOWS_ROOT = /^(?:[a-z]:[\\/]|\\\\)/i
const SUBJECT_KEYS = ['file_path', 'pattern', 'path', 'command', 'query', 'url', 'name', 'skill', 'ref', 'description']
const ERROR_LINE =
  /\b(?:error|fail(?:ed|ure)?|fatal|panic|exception|traceback|denied|not found)\b|\w(?:Error|Exception)\b|错误|失败|异常/i

/** The call that a result answers, and those that were made inside it. */
export function callsOf({ call, inner }: Node): Call[] {
  if (!call) return []
  return inner ? [call, ...inner.map(each => each.call)] : [call]
}

export function asArguments(value: unknown): Arguments {
  return typeof value === 'object' && value !== null ? (value as Arguments) : {}
}

export function argumentsOf(call: Call): Arguments {
  return asArguments(parseJson(call.arguments))
}

/** The first of `keys` that holds a string. */
export function pick(args: Arguments, keys: readonly string[]): string | undefined {
  return keys.map(key => args[key]).find(value => typeof value === 'string')
}

/** The argument that says most about a call. */
export function subjectOf(args: Arguments): string {
  return pick(args, SUBJECT_KEYS) ?? pick(args, Object.keys(args)) ?? ''
}

/** The argument that says which files a call touches: its path, or else its command. */
export function locationOf(args: Arguments): string {
  const patched = (): string[] => parsePatch(pick(args, ['input']) ?? '').map(file => file.path)
  return pick(args, [...PATH_KEYS, 'command', 'cmd']) ?? patched().join(' ')
}

/** One name for one file, by the rules of the system that the path is from. Windows ignores letter case. */
export function resolvePath(cwd: string, path: string): string {
  const onWindows = WINDOWS_ROOT.test(path) || WINDOWS_ROOT.test(cwd)
  return onWindows ? win32.resolve(cwd, path).toLowerCase() : posix.resolve(cwd, path)
}

/** The files that a call patches. Empty for any tool but `apply_patch`. */
export function patchOf(tool: string, args: Arguments): PatchedFile[] {
  return tool === 'apply_patch' ? parsePatch(pick(args, ['input', 'patch']) ?? '') : []
}

/** Equal for calls that do the same thing, whatever their key order, spacing, caption or plea for approval. */
export function callKey(tool: string, { description: _caption, justification: _plea, ...args }: Arguments): string {
  try {
    return shortHash(stableStringify([tool, args]))
  } catch {
    // JSON.parse takes nesting that overflows the stack here.
    return tool
  }
}

export function editsOf(args: Arguments): Edit[] {
  return (Array.isArray(args.edits) ? args.edits.map(asArguments) : [args]).flatMap(edit => {
    const before = pick(edit, ['old_string', 'oldText', 'old_str'])
    const after = pick(edit, ['new_string', 'newText', 'new_str']) ?? ''
    return before ? [{ before, after }] : []
  })
}

function writtenText(args: Arguments): string | undefined {
  return pick(args, ['content', 'file_text'])
}

function effectOf(tool: string, args: Arguments): Action['effect'] {
  if (!pick(args, PATH_KEYS)) return undefined
  const isEditor = EDITOR_TOOL.test(tool)
  if (READ_TOOL.test(tool) || (isEditor && args.command === 'view')) return 'read'
  const writes = WRITE_TOOL.test(tool) || (isEditor && args.command === 'create')
  if (writes && writtenText(args) !== undefined) return 'write'
  return isEditor || EDIT_TOOL.test(tool) ? 'edit' : undefined
}

function toAction(made: InnerCall, node: Node): Action {
  const { call, text, isError, cwd = node.cwd } = made
  const args = argumentsOf(call)
  const [patched] = patchOf(call.tool, args)
  const path = patched?.path ?? pick(args, PATH_KEYS)
  const effect = patched ? 'edit' : effectOf(call.tool, args)
  const stoppedHalfway = patched !== undefined && patchStopped(text)
  // Our own tools repeat old output, with the status that it had then.
  const givesStatus = !effect && !call.tool.startsWith(TOOL_PREFIX)
  const failed = isError || stoppedHalfway || (givesStatus && exitedBadly(text))
  const [refused, inProgram] = [isRefusal(text, isError), call !== node.call]
  return { callId: call.id, tool: call.tool, args, output: text, failed, refused, effect, path, cwd, node, inProgram }
}

/** The actions among `nodes`, in order, with those made inside programs. */
export function actionsOf(nodes: readonly Node[]): Action[] {
  return nodes.flatMap(node => {
    const { call, text, isError, inner = [] } = node
    return call ? [...inner, { call, text, isError }].map(each => toAction(each, node)) : []
  })
}

/** The first `limit` lines of `text` that report a problem. */
export function errorLines(text: string, limit: number): string[] {
  const found: string[] = []
  for (let from = 0; from < text.length && found.length < limit;) {
    const end = text.indexOf('\n', from)
    const line = text.slice(from, Math.min(end < 0 ? text.length : end, from + 1000))
    if (ERROR_LINE.test(line)) found.push(line)
    from = end < 0 ? text.length : end + 1
  }
  return found
}

export function describeAction({ tool, args }: Pick<Action, 'tool' | 'args'>): string {
  return `${inline(tool, 60)} ${quote(subjectOf(args), 140)}`
}

export function describeCall(call: Call): string {
  return describeAction({ tool: call.tool, args: argumentsOf(call) })
}
