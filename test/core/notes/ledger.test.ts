import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Ledger } from '../../../src/core/notes/ledger.ts'
import { NO_SIDE_USAGE } from '../../../src/core/notes/stored.ts'
import { expand, Script } from '../../support/script.ts'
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

test('small turns in a row share a span, and each still expands by its own ref', () => {
  const script = new Script().turn('One').answer().turn('Two').answer('Second.').turn('Three').steps(1, 5000).answer()
  script.ledger.close(false)
  assert.deepEqual(refs(script.ledger), ['1-2', '3'])
  assert.match(expand(script.history, script.ledger, { ref: 'dshcs:digest:2' }, 99), /^--- user ---\nTwo\n.*\nSecond/)
})

test('stored spans restore by message id, over a gap, and those of another log are passed over', () => {
  const script = new Script().turn('One').answer().turn('Two').call('bash', {}, 'ok')
  script.ledger.close(false)
  const kept = script.answer().noted({ intent: 'Kept' }).ledger.unrecorded().spans[2]
  const fresh = new Ledger(script.history)
  const spans = [{ ...kept, ref: 'dshcs:digest:1', first: 'x', last: 'y' }, kept]
  assert.equal(
    fresh.restore({ spans, ids: {}, usage: NO_SIDE_USAGE }, true, (_, notes) => notes),
    1,
  )
  assert.deepEqual(
    [refs(fresh), fresh.spans.map(span => span.notes?.intent)],
    [
      ['1', '2.1', '2.2'],
      [undefined, undefined, 'Kept'],
    ],
  )
})
