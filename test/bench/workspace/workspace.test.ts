import assert from 'node:assert/strict'
import { test } from 'node:test'
import { measureScale } from './scale.ts'
import { measureAnswers, measureNotes, storeAll } from './workspace.ts'

const QUESTION = 'Which port did the staging database use?'
const ANSWER = 'The staging database listens on port 5433.'

function conversation(day, ...texts) {
  const records = texts.map((text, at) => ({
    t: Date.UTC(2026, 0, day, 9, at),
    role: at % 2 === 0 ? 'user' : 'assistant',
    text,
  }))
  return { name: `day ${day}`, records }
}

const DAYS = [
  conversation(2, QUESTION, 'I will look.'),
  conversation(1, 'Good morning.', 'Hello.', 'Set up a place for our trials.', ANSWER),
]
const quiet = () => {}

test('a prompt gets notes from the conversations that began before its own, and they have a price', async () => {
  const { prompts, notes, added, bill } = await measureNotes(DAYS, quiet)
  assert.deepEqual([prompts, notes.map(note => note.prompt)], [3, [QUESTION]])
  assert.ok(added > 0 && added < bill)
})

test('a question counts where its evidence comes, and copies of the conversations are read', async () => {
  const root = await storeAll(DAYS, quiet)
  const questions = [ANSWER, 'This stands nowhere.'].map(evidence => ({ question: QUESTION, evidence }))
  const { apart, together } = await measureAnswers(root, questions)
  assert.deepEqual(apart.map(Object.values), [
    [true, true],
    [false, false],
  ])
  assert.deepEqual(together, apart)
  assert.match((await measureScale(root, 5)).lastLine, /No match/)
})
