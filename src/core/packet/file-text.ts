import { estimate } from '../estimate.ts'
import { cite, resultRef } from '../refs.ts'
import { fence, imitates, inline } from '../text.ts'
import { fileViews } from './file-views.ts'
import type { FileViews, View } from './file-views.ts'
import { namesIn } from './names.ts'
import { citeCall } from './work-state.ts'
import type { Work } from './work-state.ts'

const BLOCK_LINES = 10
const MAX_LINE_CHARS = 400
const HEADING_TOKENS = 45
const HORIZON_STEPS = 200

interface Block {
  readonly file: FileViews
  readonly view: View
  readonly from: number
  readonly to: number
  readonly text: string
  score: number
}

/** A view in pieces that end at blank lines where they can. A line that cannot be shown exactly is in none. */
function blocksOf(file: FileViews, view: View): Block[] {
  const blocks: Block[] = []
  let from = 0
  const cut = (to: number): void => {
    const text = view.lines.slice(from, to).join('\n')
    if (text.trim() !== '') blocks.push({ file, view, from, to, text, score: 0 })
    from = to
  }
  view.lines.forEach((line, at) => {
    if (line.length > MAX_LINE_CHARS || imitates(line) || !line.isWellFormed()) {
      cut(at)
      from = at + 1
    } else if (at + 1 - from >= (line.trim() === '' ? BLOCK_LINES / 2 : BLOCK_LINES)) {
      cut(at + 1)
    }
  })
  cut(view.lines.length)
  return blocks
}

function rank(work: Work, heat: ReadonlyMap<string, number>): Block[] {
  const blocks = fileViews(work.actions.filter(({ node }) => work.steps - node.step <= HORIZON_STEPS))
    .flatMap(file => file.views.filter(view => !work.stays(view.source.node)).flatMap(view => blocksOf(file, view)))
  for (const block of blocks) {
    const { file, view } = block
    const idle = work.steps - file.touched
    const talk = Math.max(0, ...namesIn(block.text).map(name => heat.get(name) ?? 0))
    block.score = (file.changed === undefined ? 0.5 : 1) / (1 + idle / 20) / (1 + (work.steps - view.source.node.step) / 40) * (1 + Math.min(2, talk))
  }
  return blocks.sort((a, b) => b.score - a.score)
}

/**
 * The exact text last seen of the files under active edit, so that the next edit needs no new read.
 * @param heat - how much each name is in use.
 */
export function fileText(work: Work, heat: ReadonlyMap<string, number>, budget: number): string[] {
  const chosen = new Map<View, Block[]>()
  let left = budget
  for (const block of rank(work, heat)) {
    if (left < 20) break
    const cost = estimate(block.text) + 3 + (chosen.has(block.view) ? 0 : HEADING_TOKENS)
    if (cost > left) continue
    left -= cost
    chosen.set(block.view, [...chosen.get(block.view) ?? [], block])
  }
  const lines = [...chosen].flatMap(([{ source }, blocks]) => {
    blocks.sort((a, b) => a.from - b.from)
    const text = blocks.map((block, at) => at > 0 && blocks[at - 1]!.to !== block.from ? `⋮\n${block.text}` : block.text).join('\n')
    return [`From ${inline(source.path!, 300)} ${source.effect === 'read' ? cite(resultRef(source.node.id)) : citeCall(work, source)}`, fence(text)]
  })
  return lines.length > 0 ? ['File excerpts, exact as last seen, with your edits applied. ⋮ marks a gap.', ...lines] : []
}
