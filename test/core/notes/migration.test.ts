import assert from 'node:assert/strict'
import { test } from 'node:test'
import { takeStored } from '../../../src/core/notes/migration.ts'
import { NO_SIDE_USAGE } from '../../../src/core/notes/stored.ts'
import { closedIn, Script } from '../../support/script.ts'

const EMPTY = { intent: 'Work', actions: [], decisions: [], toolEvidence: [], risks: [], nextSteps: [] }

/** A conversation with a record of version 2, from each turn's prompt and notes. */
function stored(...turns) {
  const script = new Script()
  const spans = turns.map(([prompt, notes], at) => {
    const [first, last] = script
      .turn(prompt)
      .answer()
      .history.log.slice(-2)
      .map(node => node.id)
    return { ref: `dshcs:digest:${at + 1}`, first, last, notes: { ...EMPTY, ...notes } }
  })
  takeStored(script, { version: 2, spans, usage: NO_SIDE_USAGE }, true)
  return script
}

const REVIEW = {
  toolEvidence: ['The exporter drops rows whose currency is null'],
  risks: ['The backup job may still be running'],
  nextSteps: ['Deferred: review items 2, 4 and 5'],
}

test('a stored quote closes its line, with other case and punctuation or with a part left out', () => {
  const closes = ['deferred - review items 2, 4 and 5.', 'The backup job … still be running']
  assert.deepEqual(closedIn(stored(['Review it.', REVIEW], ['Do the rest.', { closes }])), [
    ...REVIEW.risks,
    ...REVIEW.nextSteps,
  ])
})

test('a stored quote closes nothing that it only brushes, and nothing that is noted after it', () => {
  const later = 'The index is missing on orders'
  const script = stored(
    ['Review it.', REVIEW],
    ['Next.', { closes: ['the', 'exporter', later] }],
    ['Next.', { toolEvidence: [later] }],
  )
  assert.deepEqual(closedIn(script), [])
})

test('a note that a stored quote closed in part stays and says so, and a number closes no longer one', () => {
  const nextSteps = ['Deferred: migrate the billing tables, rewrite the exporter, and rotate the keys', 'Fix issue 123']
  const script = stored(
    ['Review it.', { nextSteps }],
    ['Go on.', { closes: ['migrate the billing tables', 'Fix issue 12'] }],
  )
  assert.deepEqual(closedIn(script), [])
  assert.deepEqual(script.packet().match(/No longer so.*/g), ['No longer so, or done: migrate the billing tables'])
})

test("a stored rule that was closed stands with the user's words of that turn", () => {
  const rule = 'Always deploy after each change.'
  const script = stored([rule, { rules: [rule] }], ['No more deploys.', { closes: [rule] }])
  assert.ok(
    script.packet().includes(`${rule} (turn 1) (ended or changed in turn 2, by these words: "No more deploys.")`),
  )
})
