import assert from 'node:assert/strict'
import { test } from 'node:test'
import { parseReply } from '../../../src/core/digest/reply.ts'

const [ONE, TWO] = ['dshcs:digest:1', 'dshcs:digest:2.1']
const entry = (ref, intent) =>
  JSON.stringify({
    ref,
    intent,
    actions: ['a ] "b" }'],
    decisions: [],
    files: [],
    toolEvidence: [],
    risks: [],
    nextSteps: [],
  })
const intents = text => [...parseReply(text, [ONE, TWO])].map(([ref, notes]) => `${ref} ${notes.intent}`).sort()

test('entries are found in fences, prose and wrappers, and matched by ref', () => {
  const array = `[${entry(TWO, 'second')},\n${entry(`[ref: ${ONE}]`, 'first')}]`
  for (const text of [
    array,
    `\`\`\`json\n${array}\n\`\`\``,
    `Here [1] you [{go: ${array} Done [ok].`,
    `{"digests": ${array}}`,
  ]) {
    assert.deepEqual(intents(text), [`${ONE} first`, `${TWO} second`])
  }
  assert.deepEqual(intents(entry(ONE, 'alone')), [`${ONE} alone`])
})

test('a broken array, an empty entry and a ref that was not asked for give nothing', () => {
  for (const text of [
    `[${entry(ONE, 'first')}, {"ref": "dshcs`,
    `[{"ref":"${ONE}"}]`,
    `[${entry(ONE, ' ')}]`,
    `[${entry('dshcs:digest:2', 'other')}]`,
    `[${entry('dshcs:digest:1-2', 'range')}]`,
    '',
  ]) {
    assert.deepEqual(intents(text), [])
  }
})
