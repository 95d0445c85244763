import { editsOf } from '../conversation/actions.ts'
import { cite, resultRef } from '../conversation/refs.ts'
import { estimate } from '../text/estimate.ts'
import { fence, imitates, inline } from '../text/text.ts'
import { knownFiles } from './excerpts.ts'
import type { KnownFile, Excerpt } from './excerpts.ts'
import { namesIn } from './names.ts'
import type { Use } from './names.ts'
import { citeCall } from './work-state.ts'
import type { Work } from './work-state.ts'

const BLOCK_LINES = 10
const MAX_LINE_CHARS = 400
const HEADING_TOKENS = 45
const HORIZON_STEPS = 200
const RECENT_STEPS = 20
/** A read this many steps old is half as likely to be edited from. */
const FRESH_STEPS = 15
/** Less likely text is left out even where there is room, as every request would pay for it. Changed files may still fill the layer to the floor. */
const MIN_SCORE = 0.15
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
  const blocks: Block[] = []
  let from = 0
  const cut = (to: number): void => {
    const text = excerpt.lines.slice(from, to).join('\n')
    if (text.trim() !== '') blocks.push({ file, excerpt, from, to, text, score: 0 })
    from = to
  }
  excerpt.lines.forEach((line, at) => {
    if (line.length > MAX_LINE_CHARS || imitates(line) || !line.isWellFormed()) {
      cut(at)
      from = at + 1
    } else if (at + 1 - from >= (line.trim() === '' ? 3 : BLOCK_LINES)) {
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

/**
 * The blocks that the model is likely to edit without reading them again, likeliest first: the open items of its plan
 * with their headings, then what it read lately, in a short range, has not edited yet, and keeps naming.
 */
function rank(work: Work, uses: ReadonlyMap<string, Use>): Block[] {
  const removed = namesRemoved(work)
  const blocks = knownFiles(work.actions.filter(({ node }) => work.steps - node.step <= HORIZON_STEPS)).flatMap(file =>
    file.excerpts.filter(excerpt => !work.stays(excerpt.source.node)).flatMap(excerpt => blocksOf(file, excerpt)),
  )
  const openExcerpts = new Set(blocks.filter(block => OPEN_ITEM.test(block.text)).map(block => block.excerpt))
  for (const block of blocks) {
    const { file, excerpt, text } = block
    const names = namesIn(text)
    const fresh = 1 / (1 + ((work.steps - excerpt.source.node.step) / FRESH_STEPS) ** 2)
    const aimed = Math.sqrt(Math.min(1, 40 / excerpt.lines.length))
    const talk =
      Math.min(2, Math.max(0, ...names.map(name => uses.get(name)?.heat ?? 0))) +
      (names.some(name => removed.has(name)) ? 2 : 0)
    const edited = file.changed !== undefined && file.changed > excerpt.source.node.step ? 0.5 : 1
    const planned =
      file.changed !== undefined && (OPEN_ITEM.test(text) || (HEADING.test(text) && openExcerpts.has(excerpt)))
    block.score = planned ? 1 : (fresh * aimed * edited * (0.3 + talk)) / 2
  }
  return blocks.sort((a, b) => b.score - a.score)
}

/** The exact text last seen of the files under active edit, so that the next edit needs no new read. */
export function fileText(work: Work, uses: ReadonlyMap<string, Use>, budget: number): string[] {
  const chosen = new Map<Excerpt, Block[]>()
  let left = budget
  for (const block of rank(work, uses)) {
    if (left < 20) break
    if (block.score < MIN_SCORE && (block.file.changed === undefined || budget - left >= FLOOR_TOKENS)) continue
    const cost = estimate(block.text) + 3 + (chosen.has(block.excerpt) ? 0 : HEADING_TOKENS)
    if (cost > left) continue
    left -= cost
    chosen.set(block.excerpt, [...(chosen.get(block.excerpt) ?? []), block])
  }
  const lines = [...chosen].flatMap(([{ source }, blocks]) => {
    blocks.sort((a, b) => a.from - b.from)
    const text = blocks
      .map((block, at) => (at > 0 && blocks[at - 1]!.to !== block.from ? `⋮\n${block.text}` : block.text))
      .join('\n')
    return [
      `From ${inline(source.path!, 300)} ${source.effect === 'read' ? cite(resultRef(source.node.id)) : citeCall(work, source)}`,
      fence(text),
    ]
  })
  return lines.length > 0
    ? ['File excerpts, exact as last seen, with your edits applied. ⋮ marks a gap.', ...lines]
    : []
}
