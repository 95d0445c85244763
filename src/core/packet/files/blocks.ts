import { namesCredentialFile } from '../../log/credential-files.ts'
import { imitates } from '../../text/text.ts'
import type { Work } from '../work.ts'
import { textOf } from './excerpts.ts'
import type { Excerpt, Line, Sighting } from './excerpts.ts'
import type { KnownFile } from './known.ts'
import { isDocument } from './paths.ts'
import { isCutShort } from './reads.ts'

/** Text is chosen in blocks of about a paragraph or a short function. */
const BLOCK_LINES = { min: 3, max: 10 }
/** A longer line of code is minified or data, and nobody edits it from memory. In prose a line is a paragraph. */
const MAX_LINE_CHARS = { code: 400, document: 2000 }

export interface Block {
  readonly known: KnownFile
  readonly excerpt: Excerpt
  readonly from: number
  readonly to: number
  readonly text: string
  /** When the model last saw any of it. */
  readonly seen: Sighting
}

function modelSaw({ text, seen: { action } }: Line): boolean {
  if (!action.inProgram) return true
  const spellings = [text.trim(), JSON.stringify(text.trim()).slice(1, -1)]
  return spellings.some(each => action.node.text.includes(each) || action.node.call!.arguments.includes(each))
}

/**
 * The text of a file that the model is about to lose, in pieces that end at blank lines where they can.
 * A line that cannot be shown exactly is in none, nor is one in doubt that the host cannot check.
 */
export function blocksOf(work: Work, known: KnownFile): Block[] {
  if (namesCredentialFile(known.path)) return []
  const canCheck = work.disk.has(known.file)
  const maxChars = isDocument(known.file) ? MAX_LINE_CHARS.document : MAX_LINE_CHARS.code
  const isWanted = ({ seen }: Line): boolean =>
    !work.stays(seen.action.node) && (canCheck || seen.order >= known.doubtedAt)
  const isExact = (text: string): boolean =>
    text.length <= maxChars && text.isWellFormed() && !imitates(text) && !isCutShort(text)

  return known.excerpts.flatMap(excerpt => {
    const { lines, source } = excerpt
    if (!lines.some(isWanted)) return []
    const redacted = source.node.credentials.redact(textOf(lines)).split('\n')
    const blocks: Block[] = []
    let from = 0
    const cut = (to: number): void => {
      const own = lines.slice(from, to)
      const text = textOf(own)
      if (text.trim() !== '' && !imitates(text)) {
        const { seen } = own.reduce((a, b) => (b.seen.order > a.seen.order ? b : a))
        blocks.push({ known, excerpt, from, to, text, seen })
      }
      from = to
    }
    lines.forEach((line, at) => {
      if (!isWanted(line) || !modelSaw(line) || !isExact(line.text) || line.text !== redacted[at]) {
        cut(at)
        from = at + 1
      } else if (at + 1 - from >= (line.text.trim() === '' ? BLOCK_LINES.min : BLOCK_LINES.max)) {
        cut(at + 1)
      }
    })
    cut(lines.length)
    return blocks
  })
}
