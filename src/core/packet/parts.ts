import { byTurn } from './by-turn.ts'
import { fileText, neededResults } from './file-text.ts'
import { changedFiles, readFiles, recentCommands } from './files.ts'
import { carriedSummaries, imagesOutOfView, loadedSkills, otherConversations, uploadedFiles } from './lists.ts'
import { essential, type Material, type Offer } from './material.ts'
import { listOfKind, rulesOffer, textsOfKind } from './open-items.ts'
import { schedulesSet } from './schedules.ts'
import { sources } from './sources.ts'
import { wordsOffer } from './words/choose.ts'

export type Section = 'user_words' | 'open_items' | 'checkpoint' | 'recent_digests' | 'working_set'

/**
 * A part's claim on the budget when not all fit. The less it can be made up for, the more it weighs: nothing can stand
 * in for the user's words, and the model does not know to look for a fact that it has forgotten. A file can be read
 * again.
 */
const WEIGHT = { words: 10, facts: 3, aids: 1 }

/** The parts of a packet, in the order shown. */
export function partsOf(material: Material): readonly (readonly [Section, weight: number, Offer])[] {
  const { checkpoint } = material.config
  const checkpointTokens = checkpoint.maxTokens === 'auto' ? Infinity : checkpoint.maxTokens
  return [
    ['user_words', WEIGHT.words, wordsOffer(material)],
    ['user_words', WEIGHT.words, rulesOffer(material)],
    ['open_items', WEIGHT.facts, essential(textsOfKind(material, 'plan', 'todo'))],
    [
      'open_items',
      WEIGHT.facts,
      essential(listOfKind(material, 'refusal', 'Refusals. Do not repeat such a call unless the user allows it:')),
    ],
    [
      'open_items',
      WEIGHT.facts,
      listOfKind(material, 'job', 'Jobs and subagents that were started in the background, and not seen to end:'),
    ],
    ['open_items', WEIGHT.facts, schedulesSet(material)],
    ['open_items', WEIGHT.facts, listOfKind(material, 'next', 'Left to do, latest first:')],
    ['open_items', WEIGHT.aids, listOfKind(material, 'risk', 'Risks, latest first:')],
    ['open_items', WEIGHT.facts, textsOfKind(material, 'answer')],
    ['checkpoint', WEIGHT.facts, essential(otherConversations(material))],
    ['checkpoint', WEIGHT.facts, carriedSummaries(material)],
    [
      'checkpoint',
      WEIGHT.facts,
      byTurn(material, material.older, checkpoint.everyTurns, checkpoint.enabled ? checkpointTokens : 0),
    ],
    ['recent_digests', WEIGHT.facts, byTurn(material, material.recent, 0, Infinity)],
    ['working_set', WEIGHT.facts, changedFiles(material)],
    ['working_set', WEIGHT.aids, readFiles(material)],
    ['working_set', WEIGHT.aids, recentCommands(material)],
    ['working_set', WEIGHT.facts, uploadedFiles(material)],
    ['working_set', WEIGHT.aids, loadedSkills(material)],
    ['working_set', WEIGHT.aids, sources(material)],
    ['working_set', WEIGHT.aids, imagesOutOfView(material)],
    ['working_set', WEIGHT.facts, neededResults(material)],
    ['working_set', WEIGHT.facts, fileText(material)],
  ]
}
