import assert from 'node:assert/strict'
import { test } from 'node:test'
import { LIMITS } from '../../../src/core/notes/asking/task.ts'
import { closedIn, layerOf, Script } from '../../support/script.ts'

const noted = fields => new Script().turn('Review it.').answer().noted(fields)

test('closing an item touches no other, however alike their words are', () => {
  const script = noted({
    nextSteps: ['Migrate the users table indexes', 'Migrate the users table', 'Fix issue 123'],
    decisions: ['Do not use Redis', 'Use Redis'],
  })
  script.closing('Migrate the users table', { outcome: 'done' }).closing('Use Redis', { outcome: 'dropped' })
  assert.deepEqual(closedIn(script), ['Use Redis', 'Migrate the users table'])
  const packet = script.packet()
  assert.match(layerOf(packet, 'open_items'), /\] Migrate the users table indexes \(turn 1\)$/m)
  assert.match(packet, /\] Do not use Redis$/m)
})

test('four bugs that are closed are shown as fixed, beside the step that refers to them', () => {
  const bugs = ['Dates are off by one', 'Null currency drops a row', 'The cache is never cleared', 'Totals overflow']
  const script = noted({ toolEvidence: bugs })
  const closes = bugs.map(bug => ({ id: script.idOf(bug), outcome: 'fixed' }))
  script
    .turn('Fix them.')
    .answer()
    .noted({ closes, nextSteps: ['Write tests for the four bugs'] })
  const packet = script.chores(20).packet()
  for (const [at, bug] of bugs.entries()) {
    assert.ok(packet.includes(`\n[${closes[at].id}] ${bug} (closed in turn 2: fixed)\n`), bug)
  }
  assert.match(layerOf(packet, 'open_items'), /Write tests for the four bugs/)
})

test('a note that is done in part is closed once, and only its rest is open', () => {
  const script = noted({ nextSteps: ['Migrate billing and rotate the keys'] })
  const closes = [{ id: script.idOf('Migrate'), outcome: 'half done' }]
  const packet = script
    .turn('Go on.')
    .answer()
    .noted({ closes, nextSteps: ['Rotate the keys'] })
    .packet()
  assert.deepEqual(packet.match(/Migrate billing.*/g), [
    'Migrate billing and rotate the keys (closed in turn 2: half done)',
  ])
  assert.match(layerOf(packet, 'open_items'), /^Left to do.*\n\[n\d+\] Rotate the keys \(turn 2\)$/)
})

test('a quote, an id that was never given and a second closing change nothing', () => {
  const script = noted({ risks: ['The disk may be full', 'The backup may be running'] })
  script.closing('The disk', { outcome: 'it is not' }).closing('The disk', { outcome: 'again' })
  script
    .turn('Next.')
    .answer()
    .noted({ closes: ['The backup may be running', { id: 'n999', outcome: 'done' }] })
  assert.deepEqual(closedIn(script), ['The disk may be full'])
  assert.match(script.packet(), /full \(closed in turn 2: it is not\)/)
})

test('a line that is noted again after it was closed is a new item, with a new id', () => {
  const script = noted({ nextSteps: ['Run the tests'] })
  const first = script.idOf('Run the tests')
  script
    .closing('Run the tests', { outcome: 'passed' })
    .turn('Edit.')
    .answer()
    .noted({ nextSteps: ['Run the tests'] })
  assert.notEqual(script.idOf('Run the tests'), first)
  assert.match(layerOf(script.packet(), 'open_items'), /Run the tests \(turn 3\)/)
})

test('a line and a list stay whole up to their limits, and past them say how much was cut', () => {
  const risksOf = risks => noted({ risks }).ledger.spans[0].notes.risks
  const full = Array.from({ length: LIMITS.lines }, () => 'x'.repeat(LIMITS.lineChars))
  assert.deepEqual(risksOf(full), full)
  assert.deepEqual(risksOf([...full, 'a', 'b']), [...full, '(2 more lines of this list cut here)'])
  assert.match(risksOf([`${full[0]}abc`])[0], /x… \(3 more characters cut here\)$/)
})
