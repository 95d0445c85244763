/** Replays a conversation's calls, to learn what it knows of each local file and how far that still holds. */
import { editsOf, patchOf, pick, resolvePath, writtenText } from '../../log/actions.ts'
import type { Action, Edit } from '../../log/actions.ts'
import { namesCredentialFile } from '../../log/credential-files.ts'
import type { Hunk, PatchedFile } from '../../log/patch.ts'
import type { Work } from '../work.ts'
import { applyEdit, applyInsert, linesOf, outside, textOf } from './excerpts.ts'
import type { Excerpt, Sighting } from './excerpts.ts'
import { isDocument } from './paths.ts'
import { reachOf } from './reach.ts'
import type { Reach } from './reach.ts'
import { MAX_FILE_CHARS, parseRead } from './reads.ts'
import type { Read } from './reads.ts'

export interface KnownFile {
  /** Resolved, and as the model last spelled it. */
  readonly file: string
  path: string
  excerpts: readonly Excerpt[]
  /** The latest call that read or changed it, and the latest that changed it. */
  touched: Sighting
  changed: Sighting | undefined
  /** What was seen of it before the call of this order may no longer be so. */
  doubtedAt: number
  /** Whether a command has named it since it was last touched, and so may have moved or removed it. */
  mayBeGone: boolean
}

/** Of a file that is read and edited in many places, only the latest are followed, so that an edit stays cheap. */
const MAX_EXCERPTS = 60
/** Each hunk is replayed over the whole file, so a patch of more than these only leaves it unknown. */
const MAX_HUNKS = 100
const TEXT_MISSING = /not (?:found|find|appear)|no such file|does not exist/i
const FILE_CHANGED = /(?:changed|modified) since|no longer exists/i
const JOB_TOOL = /^(?:job_|task_?output|bash_?output|wait)/i

function withoutCarriageReturns(text: string): string {
  return text.replaceAll('\r\n', '\n')
}

function contradicts({ excerpts, doubtedAt }: KnownFile, read: Read): boolean {
  return excerpts.some(({ lines, start }) => {
    if (start === undefined) return false
    return lines.some(({ text, seen }, at) => {
      const now = read.lines[start + at - read.start]
      return now !== undefined && now !== text && seen.order >= doubtedAt
    })
  })
}

/** Whether a call that failed shows our copy to be wrong. If that lacks the old text too, the model only misquoted. */
function refutes({ args, output }: Action, { excerpts }: KnownFile): boolean {
  if (FILE_CHANGED.test(output)) return true
  if (!TEXT_MISSING.test(output)) return false
  const holds = ({ before }: Edit): boolean =>
    excerpts.some(({ lines }) => textOf(lines).includes(withoutCarriageReturns(before)))
  const edits = editsOf(args)
  return edits.length === 0 || edits.some(holds)
}

function noteRead(known: KnownFile, seen: Sighting): void {
  const read = parseRead(seen.action)
  if (!read || contradicts(known, read)) known.doubtedAt = seen.order
  if (!read) return
  const lines = read.lines.map(text => ({ text, seen }))
  const rest = known.excerpts.flatMap(old => outside(old, read)).slice(-MAX_EXCERPTS)
  known.excerpts = [...rest, { lines, start: read.start, source: seen.action, isFragment: false }]
}

function noteWrite(known: KnownFile, text: string, seen: Sighting): void {
  const lines = linesOf(withoutCarriageReturns(text.slice(0, MAX_FILE_CHARS)), seen)
  if (text.length > MAX_FILE_CHARS) lines.pop()
  known.excerpts = [{ lines, start: 1, source: seen.action, isFragment: false }]
}

function noteEdit(known: KnownFile, edit: Edit, seen: Sighting): void {
  const plain = { ...edit, before: withoutCarriageReturns(edit.before), after: withoutCarriageReturns(edit.after) }
  const edited = plain.before === '' ? undefined : applyEdit(known.excerpts, plain, seen)
  if (!edited) {
    known.doubtedAt = seen.order
    return
  }
  // The tool found text that our copy of the whole file lacks, so that copy is wrong.
  const wasPlaced = edited.at(-1)?.source !== seen.action
  const isWhole = known.excerpts.length === 1 && known.excerpts[0]!.source.effect === 'write'
  if (!wasPlaced && isWhole) known.doubtedAt = seen.order
  known.excerpts = edited.slice(-MAX_EXCERPTS)
}

/** A hunk matches whole lines, below its anchor. Where our copy holds its text in any other way, it is no guide. */
function noteHunk(known: KnownFile, { before, after, anchor, onlyRemoves }: Hunk, seen: Sighting): void {
  const holders = known.excerpts.map(({ lines }) => `\n${textOf(lines)}\n`).filter(text => text.includes(before))
  const isPlaced = holders.every(text => {
    const at = text.indexOf(`\n${before}\n`)
    return at >= 0 && text.slice(0, at).includes(anchor)
  })
  if (!isPlaced) known.excerpts = []
  noteEdit(known, onlyRemoves ? { before: `${before}\n`, after: '' } : { before, after }, seen)
}

function noteEdits(known: KnownFile, seen: Sighting): void {
  const { args } = seen.action
  if (args.command === 'insert' && typeof args.insert_line === 'number') {
    const lines = linesOf(withoutCarriageReturns(pick(args, ['new_str']) ?? ''), seen)
    known.excerpts = applyInsert(known.excerpts, args.insert_line, lines)
    return
  }
  const edits = editsOf(args)
  if (edits.length === 0) known.doubtedAt = seen.order
  for (const edit of edits) noteEdit(known, edit, seen)
}

class Replay {
  readonly files = new Map<string, KnownFile>()
  readonly #cwd: string
  /** What the jobs that were started in the background may change. */
  #background: Reach[] = []
  /** For each reach, the order of the latest call that had it. A name's key begins with a slash. */
  readonly #reached = new Map<string, number>()

  constructor(cwd: string) {
    this.#cwd = cwd
  }

  add(seen: Sighting): void {
    const { action } = seen
    const patch = patchOf(action.tool, action.args)
    if (patch.length > 0) for (const part of patch) this.#patch(part, seen)
    else if (action.effect) this.#useFileTool(seen)
    else this.#run(seen)
  }

  /** Brings a file's doubts up to date with the commands so far. */
  settle(known: KnownFile): KnownFile {
    const latest = (key: string): number => this.#reached.get(key) ?? -1
    const parts = known.file.toLowerCase().split(/[\\/]/)
    const named = parts.reduce((order, part) => Math.max(order, latest(`/${part}`)), -1)
    const asCode = isDocument(known.file) ? -1 : latest('code')
    known.doubtedAt = Math.max(known.doubtedAt, latest('all'), asCode, named)
    known.mayBeGone = named > known.touched.order
    return known
  }

  #run({ action, order }: Sighting): void {
    const reaches = JOB_TOOL.test(action.tool) ? this.#background : reachOf(action)
    for (const reach of reaches) this.#reached.set(typeof reach === 'string' ? reach : `/${reach.name}`, order)
    if (action.args.run_in_background === true) this.#background = [...new Set([...this.#background, ...reaches])]
  }

  #touch(path: string, seen: Sighting): KnownFile {
    const file = resolvePath(seen.action.cwd, path)
    const blank = { file, path, excerpts: [], touched: seen, changed: undefined, doubtedAt: -1, mayBeGone: false }
    const known: KnownFile = this.files.get(file) ?? blank
    this.files.set(file, known)
    // A relative path from an earlier working directory would now name another file.
    known.path = seen.action.cwd === this.#cwd ? path : file
    known.touched = seen
    if (seen.action.effect !== 'read') known.changed = seen
    return this.settle(known)
  }

  #doubt(path: string, { action, order }: Sighting): void {
    const known = this.files.get(resolvePath(action.cwd, path))
    if (known) known.doubtedAt = order
  }

  #useFileTool(seen: Sighting): void {
    const { effect, path = '', args, failed, node } = seen.action
    if (failed) {
      const known = this.files.get(resolvePath(seen.action.cwd, path))
      if (known && refutes(seen.action, known)) known.doubtedAt = seen.order
      return
    }
    const known = this.#touch(path, seen)
    if (effect === 'write') noteWrite(known, writtenText(args)!, seen)
    else if (effect === 'edit') noteEdits(known, seen)
    else if (!node.rich) noteRead(known, seen)
  }

  #patch({ kind, path, movedTo, hunks }: PatchedFile, seen: Sighting): void {
    if (seen.action.failed) {
      // It was stopped halfway, or refused for lines that the file lacks.
      for (const each of [path, movedTo ?? path]) this.#doubt(each, seen)
      return
    }
    const known = this.#touch(path, seen)
    if (kind === 'Add') noteWrite(known, hunks[0]?.after ?? '', seen)
    else if (hunks.length > MAX_HUNKS) known.excerpts = []
    else for (const hunk of hunks) noteHunk(known, hunk, seen)
    if (namesCredentialFile(path)) known.excerpts = []
    if (kind === 'Delete' || movedTo) this.files.delete(known.file)
    if (movedTo) Object.assign(this.#touch(movedTo, seen), { excerpts: known.excerpts, doubtedAt: known.doubtedAt })
  }
}

const replayed = new WeakMap<Work, KnownFile[]>()

/** The files that the conversation has read or changed, latest first, less those that the host says are gone. */
export function knownFiles(work: Work): KnownFile[] {
  if (!replayed.has(work)) {
    const replay = new Replay(work.cwd)
    const actions = [...work.earlierActions, ...work.exactActions]
    actions.forEach((action: Action, order) => replay.add({ action, order }))
    const files = [...replay.files.values()].filter(({ file }) => work.disk.get(file) !== null)
    replayed.set(
      work,
      files.map(known => replay.settle(known)).sort((a, b) => b.touched.order - a.touched.order),
    )
  }
  return replayed.get(work)!
}
