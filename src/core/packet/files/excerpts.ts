import type { Action, Edit } from '../../log/actions.ts'
import { MAX_FILE_CHARS } from './reads.ts'
import type { Read } from './reads.ts'

/** A call, and its place in the order of all calls. */
export interface Sighting {
  readonly action: Action
  readonly order: number
}

export interface Line {
  readonly text: string
  /** The latest call that showed or wrote all of it. */
  readonly seen: Sighting
}

/** Consecutive lines of a file, as one call showed or wrote them, with later edits applied. */
export interface Excerpt {
  readonly lines: readonly Line[]
  /** The number of the first line, while that is known. */
  readonly start: number | undefined
  readonly source: Action
  /** Whether it is only the new text of an edit, which may begin and end in the middle of a line. */
  readonly isFragment: boolean
}

export function textOf(lines: readonly Line[]): string {
  return lines.map(line => line.text).join('\n')
}

export function linesOf(text: string, seen: Sighting): Line[] {
  return text.split('\n').map(line => ({ text: line, seen }))
}

function countLines(text: string): number {
  return text === '' ? 0 : text.split('\n').length
}

/** What is left of `old` beside a newer read of the same file. */
export function outside(old: Excerpt, read: Read): Excerpt[] {
  if (old.start === undefined) return read.start === 1 && read.reachesEnd ? [] : [old]
  const before = Math.max(0, read.start - old.start)
  const after = read.reachesEnd ? old.lines.length : Math.max(0, read.start + read.lines.length - old.start)
  return [
    { ...old, lines: old.lines.slice(0, before) },
    { ...old, lines: old.lines.slice(after), start: old.start + after },
  ].filter(excerpt => excerpt.lines.length > 0)
}

/** The length of the longest end of `left` that `right` begins with. */
function overlap(left: string, right: string): number {
  const most = Math.min(left.length, right.length)
  const text = `${right.slice(0, most)}\uffff${left.slice(left.length - most)}`
  // The prefix function of Knuth, Morris and Pratt, which stays linear on a run of one character.
  const borders = new Int32Array(text.length)
  for (let at = 1, length = 0; at < text.length; at++) {
    while (length > 0 && text[at] !== text[length]) length = borders[length - 1]!
    if (text[at] === text[length]) length++
    borders[at] = length
  }
  return borders.at(-1)!
}

/** An excerpt that does not hold all of `before`, less the ends that may be part of it. */
function withoutEnds(excerpt: Excerpt, text: string, before: string): Excerpt {
  if (before.includes(text)) return { ...excerpt, lines: [] }
  const from = countLines(text.slice(0, overlap(before, text)))
  const to = excerpt.lines.length - countLines(before.slice(0, overlap(text, before)))
  return { ...excerpt, lines: excerpt.lines.slice(from, to), start: undefined }
}

/** @param around - the excerpt's text before and after the one place that is replaced. */
function replaceOnce(lines: readonly Line[], around: readonly string[], edit: Edit, seen: Sighting): Line[] {
  const [above, below] = around.map(text => text.split('\n')) as [string[], string[]]
  const [first, last] = [above.length - 1, lines.length - below.length]
  const [lead, trail] = [above.at(-1)!, below[0]!]
  const fresh = linesOf(lead + edit.after + trail, seen)
  // The edit says nothing of the rest of a line that it begins or ends in.
  if (lead.trim() !== '') fresh[0] = { ...fresh[0]!, seen: lines[first]!.seen }
  if (trail.trim() !== '') fresh[fresh.length - 1] = { ...fresh.at(-1)!, seen: lines[last]!.seen }
  return [...lines.slice(0, first), ...fresh, ...lines.slice(last + 1)]
}

function replaceEverywhere(lines: readonly Line[], around: readonly string[], { after }: Edit): Line[] {
  if (around.length * after.length > MAX_FILE_CHARS) return []
  const oldest = lines.reduce((a, b) => (b.seen.order < a.seen.order ? b : a))
  return linesOf(around.join(after), oldest.seen)
}

/** The excerpts after an edit that succeeded, or undefined if there is no telling which place it changed. */
export function applyEdit(excerpts: readonly Excerpt[], edit: Edit, seen: Sighting): Excerpt[] | undefined {
  const texts = excerpts.map(excerpt => textOf(excerpt.lines))
  const pieces = texts.map(text => text.split(edit.before))
  if (!edit.everywhere && pieces.some(around => around.length > 2)) return undefined

  const holder = excerpts.find((_, at) => pieces[at]!.length > 1)
  const place = edit.everywhere ? undefined : holder?.start
  const added = edit.after.split('\n').length - edit.before.split('\n').length
  const edited = excerpts.map((excerpt, at): Excerpt => {
    const { lines, start } = excerpt
    const around = pieces[at]!
    if (around.length > 2) return { ...excerpt, lines: replaceEverywhere(lines, around, edit), start: undefined }
    // It may have been replaced above this excerpt too.
    const moved = edit.everywhere && added !== 0 && { start: undefined }
    if (around.length === 2) return { ...excerpt, lines: replaceOnce(lines, around, edit, seen), ...moved }
    if (place === undefined || start === undefined) return withoutEnds(excerpt, texts[at]!, edit.before)
    return start > place ? { ...excerpt, start: start + added } : excerpt
  })
  if (!holder && edit.after !== '') {
    edited.push({ lines: linesOf(edit.after, seen), start: undefined, source: seen.action, isFragment: true })
  }
  return edited.filter(excerpt => excerpt.lines.length > 0)
}

/** The excerpts with `lines` after line number `after`. One whose place is not known may have been split, and goes. */
export function applyInsert(excerpts: readonly Excerpt[], after: number, lines: readonly Line[]): Excerpt[] {
  return excerpts.flatMap(excerpt => {
    if (excerpt.start === undefined) return []
    const at = after + 1 - excerpt.start
    if (at < 0) return [{ ...excerpt, start: excerpt.start + lines.length }]
    if (at > excerpt.lines.length) return [excerpt]
    return [{ ...excerpt, lines: [...excerpt.lines.slice(0, at), ...lines, ...excerpt.lines.slice(at)] }]
  })
}
