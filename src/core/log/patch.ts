export interface Hunk {
  readonly before: string
  readonly after: string
}

/** What a patch does to one file. An added file has one hunk, whose `after` is its text. */
export interface PatchedFile {
  readonly kind: 'Add' | 'Update' | 'Delete'
  readonly path: string
  readonly movedTo: string | undefined
  readonly hunks: readonly Hunk[]
}

const FILE_HEADER = /^(?=\*\*\* (?:Add|Update|Delete) File: )/m
const MOVE = '*** Move to: '

function hunkOf(text: string): Hunk[] {
  const lines = text
    .replace(/^(?:@@.*)?\n*/, '')
    .split('\n')
    .filter(line => !line.startsWith('***'))
  while (lines.at(-1) === '') lines.pop()
  const without = (sign: string): string =>
    lines.flatMap(line => (line.startsWith(sign) ? [] : [line.slice(1)])).join('\n')
  return lines.length > 0 ? [{ before: without('+'), after: without('-') }] : []
}

/** The files of a patch in the format of `apply_patch`, in order. */
export function parsePatch(patch: string): PatchedFile[] {
  const sections = patch.replaceAll('\r\n', '\n').split(FILE_HEADER)
  return sections.flatMap(section => {
    const [header = '', ...body] = section.split('\n')
    const [, kind, path] = /^\*\*\* (Add|Update|Delete) File: (.+)/.exec(header) ?? []
    if (!path) return []
    const movedTo = body[0]?.startsWith(MOVE) ? body[0].slice(MOVE.length).trim() : undefined
    const hunks = body
      .join('\n')
      .split(/^(?=@@)/m)
      .flatMap(hunkOf)
    return [{ kind: kind as PatchedFile['kind'], path: path.trim(), movedTo, hunks }]
  })
}
