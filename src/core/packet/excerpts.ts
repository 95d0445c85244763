import { editsOf, writtenText } from '../conversation/actions.ts'
import type { Action, Edit } from '../conversation/actions.ts'

/** Consecutive lines of a file, exactly as one call showed or wrote them, with later edits applied. */
export interface Excerpt {
  lines: string[]
  /** The number of the first line, when it was seen. */
  start: number | undefined
  readonly source: Action
}

export interface KnownFile {
  excerpts: Excerpt[]
  /** The step at which the file was last changed. */
  changed: number | undefined
}

const MAX_CHARS = 400_000
const NUMBERED = /^ *(\d+)(?:→|\t|: | {2}|:$)(.*)$/s

/** The file's own text in the output of a read, without the tool's line numbers and notes. */
function excerptOfRead(action: Action): Excerpt {
  const { offset, view_range: range } = action.args
  const start =
    ([offset, Array.isArray(range) ? range[0] : undefined].find(value => typeof value === 'number' && value > 0) as
      | number
      | undefined) ?? 1
  const raw = action.output.slice(0, MAX_CHARS).split('\n')
  if (action.output.length > MAX_CHARS) raw.pop()
  const first = raw.slice(0, 5).findIndex(line => Number(NUMBERED.exec(line)?.[1]) === start)
  if (first < 0) {
    const noted = raw.at(-2) === '' && /^\[.*\b(?:lines|offset)\b.*\]$/.test(raw.at(-1)!)
    return { lines: noted ? raw.slice(0, -2) : raw, start, source: action }
  }
  const lines: string[] = []
  for (const line of raw.slice(first)) {
    const match = NUMBERED.exec(line)
    if (Number(match?.[1]) !== start + lines.length) break
    lines.push(match![2]!)
  }
  return { lines, start, source: action }
}

/** What is left of `old` beside a newer excerpt of the same file. */
function outside(old: Excerpt, newer: Excerpt): Excerpt[] {
  const { limit, view_range: range } = newer.source.args
  const toEnd = range === undefined && !(typeof limit === 'number' && newer.lines.length >= limit)
  if (old.start === undefined) return toEnd || newer.lines.join('\n').includes(old.lines.join('\n')) ? [] : [old]
  const before = Math.max(0, newer.start! - old.start)
  const after = toEnd ? old.lines.length : Math.max(0, newer.start! + newer.lines.length - old.start)
  return [
    { ...old, lines: old.lines.slice(0, before) },
    { ...old, lines: old.lines.slice(after), start: old.start + after },
  ].filter(excerpt => excerpt.lines.length > 0)
}

/** The length of the longest end of `left` that `right` begins with. */
function overlap(left: string, right: string): number {
  const text = `${right}\uffff${left.slice(Math.max(0, left.length - right.length))}`
  // The prefix function of Knuth, Morris and Pratt, which stays linear on a run of one character.
  const borders = new Int32Array(text.length)
  for (let at = 1, length = 0; at < text.length; at++) {
    while (length > 0 && text[at] !== text[length]) length = borders[length - 1]!
    if (text[at] === text[length]) length++
    borders[at] = length
  }
  return borders.at(-1)!
}

/** Applies an edit to every excerpt that holds it, and cuts from the others the ends that it may have changed. */
function applyEdit(file: KnownFile, { before, after }: Edit, action: Action): void {
  const linesIn = (text: string): number => (text === '' ? 0 : text.split('\n').length)
  let found = false
  for (const excerpt of file.excerpts) {
    const text = excerpt.lines.join('\n')
    if (text.includes(before)) {
      excerpt.lines = text.split(before).join(after).split('\n')
      found = true
    } else if (before.includes(text)) {
      excerpt.lines = []
    } else {
      const dropped = linesIn(text.slice(0, overlap(before, text)))
      excerpt.lines = excerpt.lines.slice(
        dropped,
        excerpt.lines.length - linesIn(before.slice(0, overlap(text, before))),
      )
      if (excerpt.start !== undefined) excerpt.start += dropped
    }
  }
  if (!found && after !== '') file.excerpts.push({ lines: after.split('\n'), start: undefined, source: action })
}

/** What the conversation knows of each file after `actions`. */
export function knownFiles(actions: readonly Action[]): KnownFile[] {
  const files = new Map<string, KnownFile>()
  for (const action of actions) {
    const { effect, file: path, args, node } = action
    if (!effect || !path) continue
    const file = files.get(path) ?? { excerpts: [], changed: undefined }
    files.set(path, file)
    if (effect !== 'read') file.changed = node.step
    if (action.failed || node.rich) continue
    if (effect === 'write') {
      file.excerpts = [{ lines: writtenText(args)!.slice(0, MAX_CHARS).split('\n'), start: 1, source: action }]
    } else if (effect === 'read') {
      const excerpt = excerptOfRead(action)
      file.excerpts = [...file.excerpts.flatMap(old => outside(old, excerpt)), excerpt]
    } else {
      const edits = editsOf(args)
      // An edit that we cannot replay, such as an insert or a patch, leaves nothing that is known to be current.
      if (edits.length === 0) file.excerpts = []
      for (const edit of edits) applyEdit(file, edit, action)
    }
  }
  return [...files.values()]
}
