import { cite, resultRef } from '../log/refs.ts'
import { estimate, lineCost } from '../text/estimate.ts'
import { fence, imitates, inline } from '../text/text.ts'
import type { Block } from './files/blocks.ts'
import type { Excerpt } from './files/excerpts.ts'
import { likelyBlocks } from './files/likelihood.ts'
import type { Use } from './names.ts'
import { citeCall } from './work.ts'
import type { Work } from './work.ts'

const TITLE = 'File excerpts, with your edits applied. ⋮ marks a gap. A dated one was not checked against the file.'

/** What an excerpt's heading and fence take beside its path, and the gap before a block. */
const HEADING_TOKENS = 35
const GAP_TOKENS = 3
/** With less room than this, no further block is worth looking for. */
const MIN_BLOCK_TOKENS = 20
/** A comparison may scan a whole file, so no more blocks than this are considered. */
const MAX_BLOCKS = 1000

/** Whether a file holds `text`, which comes from `excerpt`. Undefined if the host did not say. */
type Holds = (block: Pick<Block, 'known' | 'excerpt'>, text: string) => boolean | undefined

function comparing({ disk }: Work): Holds {
  const plain = new Map<string, string>()
  return ({ known: { file }, excerpt }, text) => {
    const now = disk.get(file)
    if (now === undefined) return undefined
    if (!plain.has(file)) plain.set(file, `\n${(now ?? '').replace(/^\uFEFF/, '').replaceAll('\r\n', '\n')}\n`)
    // As whole lines, or `limit = 3` would pass for `limit = 30`.
    const lines = text.endsWith('\n') ? text : `${text}\n`
    return plain.get(file)!.includes(excerpt.isFragment ? lines : `\n${lines}`)
  }
}

function choose(blocks: readonly Block[], holds: Holds, budget: number): Map<Excerpt, Block[]> {
  const chosen = new Map<Excerpt, Block[]>()
  // Reads that overlap would show the same lines twice.
  const shownBy = new Map<string, Excerpt>()
  let left = budget - lineCost(TITLE)
  for (const block of blocks.slice(0, MAX_BLOCKS)) {
    if (left < MIN_BLOCK_TOKENS) break
    const { known, excerpt, text } = block
    const keys = text.split('\n').map(line => `${known.file}\n${line}`)
    if (keys.every(key => (shownBy.get(key) ?? excerpt) !== excerpt)) continue
    const heading = chosen.has(excerpt) ? 0 : HEADING_TOKENS + estimate(known.path)
    const cost = estimate(text) + GAP_TOKENS + heading
    if (cost > left || holds(block, text) === false) continue
    left -= cost
    chosen.set(excerpt, [...(chosen.get(excerpt) ?? []), block])
    for (const key of keys) shownBy.set(key, excerpt)
  }
  return chosen
}

/** Neighbours are joined, unless something has come between them in the file. */
function join(blocks: readonly Block[], holds: Holds): string {
  const runs: string[] = []
  let end = -1
  for (const block of blocks.toSorted((a, b) => a.from - b.from)) {
    const joined = `${runs.at(-1)}\n${block.text}`
    if (block.from === end && holds(block, joined) !== false && !imitates(joined)) runs[runs.length - 1] = joined
    else runs.push(block.text)
    end = block.to
  }
  return runs.join('\n⋮\n')
}

function headingOf(work: Work, { source }: Excerpt, blocks: readonly Block[]): string {
  const { known } = blocks[0]!
  const ref = source.effect === 'read' ? cite(resultRef(source.node.id)) : citeCall(work, source)
  const turn = Math.max(...blocks.map(block => block.seen.action.node.turn))
  const age = work.disk.has(known.file) ? 'current when this packet was made' : `as of turn ${turn}`
  return `From ${inline(source.node.credentials.redact(known.path), 300)} ${ref}, ${age}`
}

/**
 * The text that the model is likely to edit without reading it again, as far as it is still so.
 * It takes only what is worth its price, however large the budget.
 */
export function fileText(work: Work, uses: ReadonlyMap<string, Use>, budget: number): string[] {
  const holds = comparing(work)
  const lines = [...choose(likelyBlocks(work, uses), holds, budget)].flatMap(([excerpt, blocks]) => {
    return [headingOf(work, excerpt, blocks), fence(join(blocks, holds))]
  })
  return lines.length > 0 ? [TITLE, ...lines] : []
}
