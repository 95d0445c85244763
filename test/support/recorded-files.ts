import { parsed } from './in-view.ts'

/** What one call of DSH's `read` returns at most. */
const READ_LINES = 2000
const READ_BYTES = 50 * 1024
/** A shorter line, such as a closing bracket, may stand anywhere in a file, and so places nothing. */
const ANCHOR_CHARS = 20

const linesOf = text => text.replace(/\r?\n$/, '').split(/\r?\n/)
const stringAt = (args, ...keys) => keys.map(key => args?.[key]).find(value => typeof value === 'string')

/** What a recorded call does to a file: `{ path }` with `read`, `content` or `edits`. Other calls give nothing. */
export function fileUseOf(call) {
  const args = parsed(call.arguments)
  const path = stringAt(args, 'file_path', 'path')
  if (!path) return undefined
  const action = call.name === 'str_replace_editor' ? String(args.command) : call.name
  if (/^(?:read|view)$/i.test(action)) return { path, read: args }
  const content = stringAt(args, 'content', 'file_text')
  if (/^(?:write|create)$/i.test(action) && content !== undefined) return { path, content }
  const edits = (Array.isArray(args.edits) ? args.edits : [args])
    .map(edit => ({
      before: stringAt(edit, 'old_string', 'oldText', 'old_str'),
      after: stringAt(edit, 'new_string', 'newText', 'new_str') ?? '',
      everywhere: edit?.replace_all === true,
    }))
    .filter(edit => edit.before)
  return edits.length > 0 ? { path, edits } : undefined
}

/** The lines that a read showed, the index of the first, and whether the file ends with them. */
function shownBy({ offset, limit, view_range: range }, text) {
  const rows = linesOf(text)
  const numbered = rows.map(row => /^ *(\d+)(?:→|\t|: ?| {2})(.*)$/s.exec(row)).filter(Boolean)
  const start = Math.max(1, Number(offset ?? range?.[0]) || 1)
  // DSH and Claude Code number the lines. pi does not, and ends a part with a note in brackets.
  const isNumbered = numbered.length > 0 && numbered.every(([, number], at) => Number(number) === start + at)
  const lines = isNumbered ? numbered.map(([, , line]) => line) : linesOf(text.replace(/\n\n\[.*\]$/, ''))
  const isCut =
    range !== undefined || /Use offset=\d+/.test(rows.slice(-3).join()) || lines.length >= (limit ?? READ_LINES)
  return { lines, from: start - 1, isEnd: !isCut }
}

function overlay(lines, from, shown) {
  const head = Array.from({ length: from }, (_, at) => lines[at] ?? '')
  return [...head, ...shown, ...lines.slice(from + shown.length)]
}

/** Keeps a workspace's files as a transcript shows them. A line that it has never shown is blank. */
export class RecordedFiles {
  #lines = new Map()
  #workspace

  constructor(workspace) {
    this.#workspace = workspace
  }

  #get(path) {
    return this.#lines.get(this.#workspace.nameOf(path)) ?? []
  }

  #set(path, lines) {
    const name = this.#workspace.nameOf(path)
    // Some agents list a folder with their tool for reading.
    if (name === this.#workspace.nameOf('.')) return
    this.#lines.set(name, lines)
    this.#workspace.write(path, `${lines.join('\n')}\n`)
  }

  /** Takes in a call that succeeded, with the `text` of its result. */
  follow(call, text) {
    const { path, read, content, edits = [] } = fileUseOf(call) ?? {}
    if (content !== undefined) this.#set(path, linesOf(content))
    if (read) {
      const { lines, from, isEnd } = shownBy(read, text)
      this.#set(path, overlay(this.#get(path).slice(0, isEnd ? from : undefined), from, lines))
    }
    for (const { before, after, everywhere } of edits) {
      const [old, fresh] = [before, after].map(each => each.replaceAll('\r\n', '\n'))
      this.#set(path, linesOf(this.#holding(path, old)[everywhere ? 'replaceAll' : 'replace'](old, () => fresh)))
    }
  }

  /**
   * The file's text, which holds `old`, since an edit of it succeeded. If no read has shown it there, as when a
   * search did, it goes where one of its lines stands already, or else at the end.
   */
  #holding(path, old) {
    const lines = this.#get(path)
    const text = `${lines.join('\n')}\n`
    if (text.includes(old)) return text
    const wanted = linesOf(old)
    const placesIt = line => line.length >= ANCHOR_CHARS && lines.filter(each => each === line).length === 1
    const anchor = wanted.findIndex(placesIt)
    const from = anchor < 0 ? lines.length : Math.max(0, lines.indexOf(wanted[anchor]) - anchor)
    this.#set(path, overlay(lines, from, wanted))
    return `${this.#get(path).join('\n')}\n`
  }

  /**
   * The `{ args, text }` of a call of DSH's `read` that shows `old`, the text that an edit is about to replace.
   * It is the whole file, or of a longer one as much as one call returns.
   */
  read(path, old) {
    const wanted = old.replaceAll('\r\n', '\n')
    const text = this.#holding(path, wanted)
    const lines = linesOf(text)
    const first = text.slice(0, text.indexOf(wanted)).split('\n').length - 1
    const last = first + linesOf(wanted).length
    const endFrom = from => {
      let bytes = 0
      const over = lines.slice(from).findIndex((line, at) => {
        bytes += Buffer.byteLength(line) + 1
        return at >= READ_LINES || bytes > READ_BYTES
      })
      return over < 0 ? lines.length : from + over
    }
    const from = endFrom(0) >= last ? 0 : first
    const end = Math.max(endFrom(from), last)
    const shown = lines.slice(from, end).map((line, at) => `${from + at + 1}: ${line}`)
    const footer =
      end < lines.length
        ? `(Showing lines ${from + 1}-${end} of ${lines.length}. Use offset=${end + 1} to continue.)`
        : `(End of file - total ${lines.length} lines)`
    return {
      args: { file_path: path, ...(from > 0 && { offset: from + 1 }) },
      text: `<path>${path}</path>\n<type>file</type>\n<content>\n${shown.join('\n')}\n\n${footer}\n</content>`,
    }
  }
}
