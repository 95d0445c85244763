import { editsOf } from '../conversation/actions.ts'
import { cite, resultRef } from '../conversation/refs.ts'
import { namesCredentialFile } from '../credentials/files.ts'
import { estimate } from '../text/estimate.ts'
import { fence, imitates, inline } from '../text/text.ts'
import { knownFiles } from './excerpts.ts'
import type { KnownFile, Excerpt } from './excerpts.ts'
import { namesIn } from './names.ts'
import type { Use } from './names.ts'
import { citeCall } from './work.ts'
import type { Work } from './work.ts'

/** Text is chosen in blocks of about a paragraph or a short function. */
const BLOCK_LINES = { min: 3, max: 10 }
/** A longer line is minified or data, and nobody edits it from memory. */
const MAX_LINE_CHARS = 400
/** What an excerpt's heading and fence take, and the gap before a block. */
const HEADING_TOKENS = 45
const GAP_TOKENS = 3
/** With less room than this, no further block is worth looking for. */
const MIN_BLOCK_TOKENS = 20
/** A change that is made in several places is done within this many steps. */
const RECENT_STEPS = 20
/** A read this many steps old is half as likely to be edited from. */
const FRESH_STEPS = 15
/** A read of up to this many lines was aimed at something. A longer one was only passed through. */
const AIMED_LINES = 40
/** What a block's names count for: none in use, and at most. A name that an edit took out adds the most again. */
const INTEREST = { least: 0.3, most: 2 }
/** A file that has been edited since it was read is this much as likely to be edited from that read again. */
const EDITED_SHARE = 0.5
/** Less likely text is left out even where there is room, as every request would pay for it. */
const MIN_SCORE = 0.15
/** Text of changed files may fill the layer up to this, however unlikely. */
const FLOOR_TOKENS = 1500
/** An unticked box in a file that the model keeps up is its plan, and it will come back to tick it. */
const OPEN_ITEM = /^ *(?:[-*]|\d+\.) \[ \] /m
const HEADING = /^#{1,3} /m

interface Block {
  readonly file: KnownFile
  readonly excerpt: Excerpt
  readonly from: number
  readonly to: number
  readonly text: string
  score: number
}

/** An excerpt in pieces that end at blank lines where they can. A line that cannot be shown exactly is in none. */
function blocksOf(file: KnownFile, excerpt: Excerpt): Block[] {
  const { path = '', node } = excerpt.source
  if (namesCredentialFile(path)) return []
  const redacted = node.credentials.redact(excerpt.lines.join('\n')).split('\n')
  const blocks: Block[] = []
  let from = 0
  const cut = (to: number): void => {
    const text = excerpt.lines.slice(from, to).join('\n')
    if (text.trim() !== '') blocks.push({ file, excerpt, from, to, text, score: 0 })
    from = to
  }
  excerpt.lines.forEach((line, at) => {
    if (line.length > MAX_LINE_CHARS || imitates(line) || !line.isWellFormed() || line !== redacted[at]) {
      cut(at)
      from = at + 1
    } else if (at + 1 - from >= (line.trim() === '' ? BLOCK_LINES.min : BLOCK_LINES.max)) {
      cut(at + 1)
    }
  })
  cut(excerpt.lines.length)
  return blocks
}

/** The names that recent edits took out. Where one still stands, the same change is likely to follow. */
function namesRemoved({ actions, steps }: Work): Set<string> {
  const edits = actions
    .filter(({ effect, failed, node }) => effect === 'edit' && !failed && steps - node.step <= RECENT_STEPS)
    .flatMap(action => editsOf(action.args))
  return new Set(edits.flatMap(({ before, after }) => namesIn(before).filter(name => !after.includes(name))))
}

/** How likely the model is to edit a block: one read lately, in a short range, not edited yet, and still named. */
function likelihood(block: Block, steps: number, uses: ReadonlyMap<string, Use>, removed: ReadonlySet<string>): number {
  const { file, excerpt, text } = block
  const seenAt = excerpt.source.node.step
  const names = namesIn(text)
  const freshness = 1 / (1 + ((steps - seenAt) / FRESH_STEPS) ** 2)
  const aim = Math.sqrt(Math.min(1, AIMED_LINES / excerpt.lines.length))
  const heat = Math.min(INTEREST.most, Math.max(0, ...names.map(name => uses.get(name)?.heat ?? 0)))
  const sameChangeDue = names.some(name => removed.has(name))
  const interest = (INTEREST.least + heat + (sameChangeDue ? INTEREST.most : 0)) / INTEREST.most
  const editedSince = file.changed !== undefined && file.changed > seenAt
  return freshness * aim * interest * (editedSince ? EDITED_SHARE : 1)
}

/** The blocks that the model may edit without reading them again, likeliest first. Its plan's open items are sure. */
function rank(work: Work, uses: ReadonlyMap<string, Use>): Block[] {
  const removed = namesRemoved(work)
  const blocks = knownFiles(work.exactActions).flatMap(file => {
    const gone = file.excerpts.filter(excerpt => !work.stays(excerpt.source.node))
    return gone.flatMap(excerpt => blocksOf(file, excerpt))
  })
  const checklists = new Set(blocks.filter(block => OPEN_ITEM.test(block.text)).map(block => block.excerpt))
  for (const block of blocks) {
    const { file, excerpt, text } = block
    const ofChecklist = OPEN_ITEM.test(text) || (HEADING.test(text) && checklists.has(excerpt))
    block.score = ofChecklist && file.changed !== undefined ? 1 : likelihood(block, work.steps, uses, removed)
  }
  return blocks.sort((a, b) => b.score - a.score)
}

/** The exact text last seen of the files under active edit, so that the next edit needs no new read. */
export function fileText(work: Work, uses: ReadonlyMap<string, Use>, budget: number): string[] {
  const chosen = new Map<Excerpt, Block[]>()
  let left = budget
  for (const block of rank(work, uses)) {
    if (left < MIN_BLOCK_TOKENS) break
    if (block.score < MIN_SCORE && (block.file.changed === undefined || budget - left >= FLOOR_TOKENS)) continue
    const cost = estimate(block.text) + GAP_TOKENS + (chosen.has(block.excerpt) ? 0 : HEADING_TOKENS)
    if (cost > left) continue
    left -= cost
    chosen.set(block.excerpt, [...(chosen.get(block.excerpt) ?? []), block])
  }
  const lines = [...chosen].flatMap(([{ source }, blocks]) => {
    blocks.sort((a, b) => a.from - b.from)
    const text = blocks
      .map((block, at) => (at > 0 && blocks[at - 1]!.to !== block.from ? `⋮\n${block.text}` : block.text))
      .join('\n')
    const ref = source.effect === 'read' ? cite(resultRef(source.node.id)) : citeCall(work, source)
    return [`From ${inline(source.path!, 300)} ${ref}`, fence(text)]
  })
  return lines.length > 0
    ? ['File excerpts, exact as last seen, with your edits applied. ⋮ marks a gap.', ...lines]
    : []
}
