/** Which text the model is likely to edit without reading it again. Scores are relative, not probabilities. */
import { editsOf } from '../../log/actions.ts'
import { estimate, within } from '../../text/estimate.ts'
import { fading, namesIn } from '../names.ts'
import type { Use } from '../names.ts'
import type { Work } from '../work.ts'
import { blocksOf } from './blocks.ts'
import type { Block } from './blocks.ts'
import { knownFiles } from './known.ts'
import { isDocument } from './paths.ts'

/** The age in steps at which a score halves. Code is edited soon after it is read, a document when work ends. */
const HALF_STEPS = { code: 15, document: 150 }
/** A read of up to this many lines was aimed at something. A longer one was only passed through. */
const AIMED_LINES = 40
/** The model comes back to what it wrote this many times as often as to what it only read. */
const OWN_WEIGHT = 2
/** What code counts for if none of its names is in use, and the heat at which a name is in full use. */
const IDLE_INTEREST = 0.45
const FULL_HEAT = 2
/** A change that is made in several places is done within this many steps. */
const RECENT_STEPS = 20
/** Less likely text is left out even where there is room, as every request would pay for it. */
const MIN_SCORE = 0.09
/** Only so many edits come before the next fold, so where much text is equally likely, little of it is needed. */
const MAX_TOKENS = { code: 2500, document: 10_000 }
/** An unticked box in a file that the model keeps up is its plan, and it will come back to tick it. */
const OPEN_ITEM = /^ *(?:[-*]|\d+\.) \[ \] /m
const HEADING = /^#{1,3} /m

/** The names that recent edits took out. Where one still stands, the same change is likely to follow. */
function namesRemoved({ actions, steps }: Work): Set<string> {
  const edits = actions
    .filter(({ effect, failed, node }) => effect === 'edit' && !failed && steps - node.step <= RECENT_STEPS)
    .flatMap(action => editsOf(action.args))
  return new Set(
    edits.flatMap(({ before, after }) => {
      const left = new Set(namesIn(after))
      return namesIn(before).filter(name => !left.has(name))
    }),
  )
}

function aimOf({ excerpt }: Block): number {
  return Math.sqrt(Math.min(1, AIMED_LINES / excerpt.lines.length))
}

function codeScores(blocks: readonly Block[], work: Work, uses: ReadonlyMap<string, Use>): [Block, number][] {
  const removed = namesRemoved(work)
  return blocks.map(block => {
    const { known, seen, text } = block
    const names = namesIn(text)
    const heat = Math.min(FULL_HEAT, Math.max(0, ...names.map(name => uses.get(name)?.heat ?? 0)))
    const sameChangeDue = names.some(name => removed.has(name))
    const interest = IDLE_INTEREST + (1 - IDLE_INTEREST) * (heat / FULL_HEAT + Number(sameChangeDue))
    const textFreshness = fading(work.steps - seen.action.node.step, HALF_STEPS.code)
    const fileFreshness = fading(work.steps - known.touched.action.node.step, HALF_STEPS.code)
    const ownership = seen.action.effect === 'read' ? 1 : OWN_WEIGHT
    return [block, textFreshness * fileFreshness * aimOf(block) * interest * ownership]
  })
}

function documentScores(blocks: readonly Block[], work: Work): [Block, number][] {
  const checklists = new Set(blocks.filter(block => OPEN_ITEM.test(block.text)).map(block => block.excerpt))
  return blocks.map(block => {
    const { known, excerpt, text } = block
    const ofChecklist = OPEN_ITEM.test(text) || (HEADING.test(text) && checklists.has(excerpt))
    if (ofChecklist && known.changed) return [block, OWN_WEIGHT]
    const freshness = fading(work.steps - known.touched.action.node.step, HALF_STEPS.document)
    return [block, freshness * aimOf(block) * (known.changed ? OWN_WEIGHT : 1)]
  })
}

function likeliestFirst(scored: readonly [Block, number][]): [Block, number][] {
  return scored.toSorted((a, b) => b[1] - a[1])
}

function worthKeeping(scored: readonly [Block, number][], tokens: number): [Block, number][] {
  const likely = scored.filter(([, score]) => score >= MIN_SCORE)
  return within(likeliestFirst(likely), tokens, ([block]) => estimate(block.text))
}

/** The blocks that are worth their price, likeliest first. */
export function likelyBlocks(work: Work, uses: ReadonlyMap<string, Use>): Block[] {
  const blocks = knownFiles(work).flatMap(known => blocksOf(work, known))
  const { code = [], document = [] } = Object.groupBy(blocks, ({ known }) =>
    isDocument(known.file) ? 'document' : 'code',
  )
  const kept = [
    ...worthKeeping(codeScores(code, work, uses), MAX_TOKENS.code),
    ...worthKeeping(documentScores(document, work), MAX_TOKENS.document),
  ]
  return likeliestFirst(kept).map(([block]) => block)
}
