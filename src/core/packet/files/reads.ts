import type { Action } from '../../log/actions.ts'
import { CUT_LINE, READ_CONTINUES, READ_FOOTER } from '../../log/wording.ts'

/** The file's own text in the output of a read, without the tool's line numbers and notes. */
export interface Read {
  readonly lines: readonly string[]
  /** The number of the first line. */
  readonly start: number
  readonly reachesEnd: boolean
}

/** No more of one file is followed, which bounds the time that a fold takes. */
export const MAX_FILE_CHARS = 400_000

const NUMBERED = /^ *(\d+)(?:→|\t|: | {2}|:$)(.*)$/s

export function isCutShort(line: string): boolean {
  return CUT_LINE.test(line)
}

function numberedLines(rows: readonly string[], start: number): string[] {
  const lines: string[] = []
  for (const row of rows) {
    const match = NUMBERED.exec(row)
    if (Number(match?.[1]) !== start + lines.length) break
    lines.push(match![2]!)
  }
  return lines
}

/** Undefined if the output shows no text of a file, as for a folder or a notice. */
export function parseRead({ args, output }: Action): Read | undefined {
  const { offset, limit, view_range: range } = args
  const asked: unknown = Array.isArray(range) ? range[0] : offset
  const start = typeof asked === 'number' && asked > 0 ? asked : 1
  const rows = output.slice(0, MAX_FILE_CHARS).split(/\r?\n/)
  const isTooLong = output.length > MAX_FILE_CHARS
  if (isTooLong) rows.pop()
  const stopsEarly = isTooLong || Array.isArray(range) || READ_CONTINUES.test(output.slice(-400))
  const read = (lines: readonly string[]): Read => {
    const filledLimit = typeof limit === 'number' && lines.length >= limit
    return { lines, start, reachesEnd: !stopsEarly && !filledLimit }
  }

  const first = rows.slice(0, 5).findIndex(row => Number(NUMBERED.exec(row)?.[1]) === start)
  if (first < 0) {
    if (args.command === 'view' || /^(?:<path>|<system-reminder>|\[Line )/.test(output)) return undefined
    const endsInNote = rows.at(-2) === '' && /^\[.*\b(?:lines|offset)\b/.test(rows.at(-1)!)
    return read(endsInNote ? rows.slice(0, -2) : rows)
  }
  const lines = numberedLines(rows.slice(first), start)
  // Without its footer, the host has shortened the result, perhaps in the middle of a line.
  const isShortened = output.startsWith('<path>') && !READ_FOOTER.test(rows[first + lines.length + 1] ?? '')
  return isShortened ? { lines: lines.slice(0, -1), start, reachesEnd: false } : read(lines)
}
