import { seeded } from '../../support/text.ts'
import { chores } from './chores.ts'
import { DONE } from './stories-done.ts'
import { SAID } from './stories-said.ts'

/** Where a story's turns go among the chores. The first is not the opening request, which any packet favours. */
const CHORES = { beforeFirst: 1, beforeSecond: 7, total: 26 }

/** What a story is written with: its language, and values that no model can guess and that never repeat. */
function penFor(language, seed) {
  const random = seeded(seed)
  const used = new Set()
  function number() {
    const value = String(10_000 + Math.floor(random() * 90_000))
    if (used.has(value)) return number()
    used.add(value)
    return value
  }
  return { number, name: noun => `${noun}-${number()}`, say: (en, zh) => (language === 'zh' ? zh : en) }
}

/**
 * A story gives:
 * - its turns: `first`, a `reply` straight after it, and a `second` some chores later. Each is `{ user, calls, answer,
 *   digest }`, where `digest` is what a faithful model would write of it, in the form that `closingById` takes;
 * - the `question` that ends the conversation;
 * - `evidence`, texts that must be in view, and `outdated`, texts that must be absent or stand with their `correction`;
 * - `expected` and `forbidden`, for a live answer. By default they are the evidence and the outdated texts.
 */
function scenarioOf(kind, story, language, seed) {
  const pen = penFor(language, seed)
  const { topic, first, reply, second, question, evidence, outdated = [], expected, forbidden } = story(pen)
  const told = turn => (turn ? [{ calls: [], answer: pen.say('Understood.', '好的。'), digest: {}, ...turn }] : [])
  const form = pen.say(' Give only the answer, and change nothing.', '只给出答案，不要做任何改动。')
  return {
    name: `${kind} (${language})`,
    kind,
    language,
    topic,
    turns: [
      ...chores(language, 0, CHORES.beforeFirst),
      ...told(first),
      ...told(reply),
      ...chores(language, CHORES.beforeFirst, CHORES.beforeSecond),
      ...told(second),
      ...chores(language, CHORES.beforeSecond, CHORES.total),
    ],
    question: question + form,
    evidence,
    outdated,
    expected: expected ?? evidence,
    forbidden: forbidden ?? outdated.map(({ text }) => text),
  }
}

/** Every kind of story, in English and in Chinese. */
export function scenarios(seed = 1) {
  return Object.entries({ ...SAID, ...DONE }).flatMap(([kind, story], at) => [
    scenarioOf(kind, story, 'en', seed * 1000 + at * 2),
    scenarioOf(kind, story, 'zh', seed * 1000 + at * 2 + 1),
  ])
}
