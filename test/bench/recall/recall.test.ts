import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { scratch } from '../../support/scratch.ts'
import { generatedSet } from '../generated.ts'
import { measureRecall, readQuestions } from './recall.ts'

test('a question counts where its evidence comes, and one whose evidence is nowhere counts for no way', async () => {
  const shop = generatedSet().find(({ name }) => name === 'shop')
  const own = readQuestions().filter(({ transcript }) => transcript === 'shop')
  const absent = { ...own[0], evidence: 'This stands nowhere in it.' }
  // Under the usual ceiling, whether so short a conversation folds depends on the prices.
  const folding = { ...shop, config: { qualityWindowTokens: 100_000 } }
  const { answers } = await measureRecall([folding], [...own, absent], () => {})
  assert.ok(answers.some(answer => answer.search && answer.prompted && !answer.before))
  assert.ok(!Object.values(answers.at(-1)).includes(true))
})

test('a file of questions may have a BOM, CRLF and blank lines, and a bad line is named', () => {
  const path = join(scratch(), 'questions.jsonl')
  const line = JSON.stringify({ transcript: 'a', question: 'b', evidence: 'c' })
  writeFileSync(path, `\uFEFF${line}\r\n\r\n${line}\r\n`)
  assert.deepEqual(
    readQuestions(path).map(question => question.half),
    ['tuning', 'held out'],
  )
  writeFileSync(path, `${line}\n\n{"question":"b"}`)
  assert.throws(() => readQuestions(path), /line 3 is not JSON with transcript, question and evidence/)
})
