import { win32 } from 'node:path'

const FILE_SECONDS = 0.1
const SEARCH_SECONDS = 0.5

const envelope = (path, body) => `<path>${path}</path>\n<type>file</type>\n<content>\n${body}\n</content>`

/** DSH's tools over a made-up project, in their own words. Each returns `{ name, args, text, seconds }`. */
export class Tools {
  #root
  #files

  constructor({ root, files }) {
    this.#root = root
    this.#files = files
  }

  /** @param window - `{ offset, limit }`, for a part of the file. */
  read(path, window) {
    const lines = this.#files.get(path)
    const { offset = 1, limit = lines.length } = window ?? {}
    const shown = lines.slice(offset - 1, offset - 1 + limit).map((line, at) => `${offset + at}: ${line}`)
    const end = offset + shown.length - 1
    const footer =
      end < lines.length
        ? `(Showing lines ${offset}-${end} of ${lines.length}. Use offset=${end + 1} to continue.)`
        : `(End of file - total ${lines.length} lines)`
    const file = win32.join(this.#root, path)
    const text = envelope(file, `${shown.join('\n')}\n\n${footer}`)
    return { name: 'read', args: { file_path: file, ...window }, text, seconds: FILE_SECONDS }
  }

  write(path, lines) {
    const file = win32.join(this.#root, path)
    const text = envelope(file, this.#files.has(path) ? 'Updated file' : 'Created file')
    this.#files.set(path, lines)
    return { name: 'write', args: { file_path: file, content: `${lines.join('\n')}\n` }, text, seconds: FILE_SECONDS }
  }

  /** Replaces `count` lines from index `at`. It quotes lines above them until the old text is unique, as DSH asks. */
  edit(path, at, count, replacement) {
    const lines = this.#files.get(path)
    const content = lines.join('\n')
    const quoted = from => lines.slice(from, at + count).join('\n')
    let from = at
    while (content.indexOf(quoted(from)) !== content.lastIndexOf(quoted(from))) from--

    const file = win32.join(this.#root, path)
    const newText = [...lines.slice(from, at), ...replacement].join('\n')
    const args = { file_path: file, old_string: quoted(from), new_string: newText }
    this.#files.set(path, lines.toSpliced(at, count, ...replacement))
    return { name: 'edit', args, text: `The file ${file} has been updated successfully.`, seconds: FILE_SECONDS }
  }

  glob(extension) {
    const text = [...this.#files.keys()].filter(path => path.endsWith(extension)).join('\n')
    return { name: 'glob', args: { pattern: `**/*${extension}` }, text, seconds: SEARCH_SECONDS }
  }

  /** @param name - one that the project holds. */
  grep(name) {
    const sections = []
    let found = 0
    for (const [path, lines] of this.#files) {
      const matches = lines.flatMap((line, at) => (line.includes(name) ? [`Line ${at + 1}: ${line}`] : []))
      if (matches.length > 0) sections.push([path, ...matches].join('\n'))
      found += matches.length
    }
    const text = [`Found ${found} ${found === 1 ? 'match' : 'matches'}`, ...sections].join('\n\n')
    return { name: 'grep', args: { pattern: name }, text, seconds: SEARCH_SECONDS }
  }

  /** To DSH a command that fails is no error: its result ends with the exit code. */
  pwsh({ command, description, output, exitCode = 0, seconds }) {
    const marker = exitCode === 0 ? [] : [`[exit code: ${exitCode}]`]
    return { name: 'pwsh', args: { command, description }, text: [...output, ...marker].join('\n'), seconds }
  }
}
