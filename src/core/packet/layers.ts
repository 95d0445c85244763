import { render } from '../log/transcript.ts'
import { uploadsIn } from '../log/uploads.ts'
import { checkpointLayer } from './checkpoint.ts'
import { fileList } from './file-list.ts'
import { fileText } from './file-text.ts'
import { imageList } from './images.ts'
import { keptAnswers } from './kept-answers.ts'
import { listOffer } from './material.ts'
import type { Material, Offer } from './material.ts'
import { recentLayer } from './recent.ts'
import { schedulesSet } from './schedules.ts'
import { sources } from './sources.ts'
import { openFailures } from './state/failures.ts'
import { planInForce, todoList } from './state/plan.ts'
import { refusals } from './state/refusals.ts'
import { runningWork } from './state/running.ts'
import { loadedSkills } from './state/skills.ts'
import { carriedSummaries } from './summaries.ts'
import { wordsLayer } from './words/layer.ts'

export interface Layer {
  readonly tag: 'user_words' | 'checkpoint' | 'recent_digests' | 'working_set'
  /** What the packet calls it when it has been cut. */
  readonly name: string
  /** Its claim on the budget when not all layers fit. */
  readonly weight: number
  /** Whether it leaves out what the others show, and so is filled after them. */
  readonly complements?: true
  offer(material: Material): Offer
}

/**
 * The less a layer can be made up for, the more it weighs. Nothing can stand in for the user's words, and the model
 * does not know to look for a fact that it has forgotten. A file can be read again.
 */
const WEIGHT = { words: 10, facts: 3, aids: 1 }

/** In the order shown, which is the most stable first. */
export const LAYERS: readonly Layer[] = [
  { tag: 'user_words', name: "the user's words", weight: WEIGHT.words, offer: wordsLayer },
  { tag: 'checkpoint', name: 'an earlier summary', weight: WEIGHT.facts, offer: carriedSummaries },
  { tag: 'checkpoint', name: 'older notes', weight: WEIGHT.facts, offer: checkpointLayer },
  { tag: 'recent_digests', name: 'recent notes', weight: WEIGHT.facts, offer: recentLayer },
  { tag: 'recent_digests', name: 'your earlier answers', weight: WEIGHT.facts, offer: keptAnswers },
  { tag: 'working_set', name: 'the plan', weight: WEIGHT.facts, offer: planInForce },
  { tag: 'working_set', name: 'the todo list', weight: WEIGHT.facts, offer: todoList },
  { tag: 'working_set', name: 'refusals', weight: WEIGHT.facts, offer: refusals },
  { tag: 'working_set', name: 'running work', weight: WEIGHT.facts, offer: runningWork },
  { tag: 'working_set', name: 'schedules', weight: WEIGHT.facts, offer: schedulesSet },
  {
    tag: 'working_set',
    name: 'uploaded files',
    weight: WEIGHT.facts,
    offer: ({ gone }) => listOffer('Uploaded files, latest first:', uploadsIn(gone)),
  },
  { tag: 'working_set', name: 'failures', weight: WEIGHT.aids, offer: openFailures },
  { tag: 'working_set', name: 'skills', weight: WEIGHT.aids, offer: loadedSkills },
  { tag: 'working_set', name: 'sources', weight: WEIGHT.aids, offer: sources },
  {
    tag: 'working_set',
    name: 'images',
    weight: WEIGHT.aids,
    offer: ({ gone, kept, history }) => ({ lines: budget => imageList(gone, kept, history.log, budget) }),
  },
  {
    tag: 'working_set',
    name: 'file and symbol names',
    weight: WEIGHT.aids,
    complements: true,
    offer: ({ work, uses, kept }) => ({
      lines: (budget, shown) => fileList(work, uses, [...kept.flatMap(render), ...shown], budget),
    }),
  },
  {
    tag: 'working_set',
    name: 'file text',
    weight: WEIGHT.facts,
    offer: ({ work, uses }) => ({ lines: budget => fileText(work, uses, budget) }),
  },
]
