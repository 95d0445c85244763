import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Ledger } from '../../../src/core/notes/ledger.ts'
import { NO_SIDE_USAGE } from '../../../src/core/notes/stored.ts'
import { Script } from '../../support/script.ts'
import { prose } from '../../support/text.ts'

const refs = ledger => ledger.spans.map(span => span.ref.slice(13))

test('a settled turn is one span, and an open or long one is closed in parts', () => {
  const script = new Script().turn('One').answer().turn('Two').call('bash', {}, 'ok')
  script.ledger.close(false)
  script.answer().turn('Three')
  for (let step = 0; step < 18; step++) script.call('bash', {}, prose(30_000, step))
  script.answer().ledger.close(false)
  assert.deepEqual(refs(script.ledger), ['1', '2.1', '2.2', '3.1', '3.2', '3.3'])
  assert.ok(script.ledger.spans.every(span => script.history.log[span.from].kind !== 'result'))
})

test('stored spans restore by message id, over a gap, and those of another log are passed over', () => {
  const script = new Script().turn('One').answer().turn('Two').call('bash', {}, 'ok')
  script.ledger.close(false)
  script.answer().ledger.close(false)
  const notes = { intent: 'Kept', actions: [], decisions: [], toolEvidence: [], risks: [], nextSteps: [] }
  script.ledger.authorise(script.ledger.spans[2], notes)
  const fresh = new Ledger(script.history)
  const foreign = { ref: 'dshcs:digest:1', first: 'x', last: 'y', notes }
  assert.equal(fresh.restore({ spans: [foreign, script.ledger.unrecorded()[2]], usage: NO_SIDE_USAGE }, true), 1)
  assert.deepEqual(
    [refs(fresh), fresh.spans.map(span => span.notes?.intent)],
    [
      ['1', '2.1', '2.2'],
      [undefined, undefined, 'Kept'],
    ],
  )
})

test('files come from the tool events, whatever the model says', () => {
  const { ledger } = new Script().turn('Fix').call('write', { file_path: 'a.ts', content: 'x' }, 'ok').answer()
  ledger.close(false)
  ledger.authorise(ledger.spans[0], { intent: 'Fix', files: ['made-up.ts'] })
  assert.deepEqual(ledger.digest(ledger.spans[0]).files, ['a.ts'])
})
