import assert from 'node:assert/strict'
import { test } from 'node:test'
import * as fc from 'fast-check'
import { resultRef } from '../../../src/core/log/refs.ts'
import { expand, Script } from '../../support/script.ts'

test('pages are well formed, within the cap, and add up to the original', async () => {
  await fc.assert(
    fc.property(
      fc.string({ unit: 'binary', maxLength: 400, size: 'max' }),
      fc.integer({ min: 1, max: 300 }),
      (text, maxChars) => {
        const { history, ledger } = new Script().turn('go').call('bash', {}, text)
        let joined = ''
        for (let offset = 0, more = true; more;) {
          const page = expand(history, ledger, { ref: resultRef(history.log[2].id), maxChars, offset }, 100)
          assert.ok(page.isWellFormed() && page.length <= 100)
          more = /\n\[more: offset (\d+)\]$/.exec(page)
          joined += more ? page.slice(0, more.index) : page
          offset = Number(more?.[1])
        }
        assert.equal(joined, text)
      },
    ),
    { seed: 1, numRuns: 300 },
  )
})

test('a turn, a part and a range expand to readable messages', () => {
  const script = new Script().turn('One').answer('First.').turn('Two').call('bash', { command: 'ls' }, 'a.ts')
  script.ledger.close(false)
  const page = ref => expand(script.answer().history, script.ledger, { ref }, 8000)
  const part = page('dshcs:digest:2.1')
  const [tag] = /#\w{6}/.exec(part)
  assert.equal(
    part,
    '--- user ---\nTwo\n--- assistant ---\n(call bash) {"command":"ls"}\n' +
      `--- result of bash ${tag} ---\na.ts\n--- end ${tag} ---\n`,
  )
  assert.equal(page('dshcs:digest:1'), '--- user ---\nOne\n--- assistant ---\nFirst.\n')
  assert.ok(page('dshcs:digest:1-2').startsWith(page('dshcs:digest:1') + page('dshcs:digest:2.1')))
})

test('an unknown ref gets the valid range, and a bad offset the valid offsets', () => {
  const { history, ledger } = new Script().turn('One').answer().turn('Two').answer()
  for (const ref of ['dshcs:digest:3', 'dshcs:digest:1.4', 'dshcs:result:abc', 'turn one', '']) {
    assert.throws(() => expand(history, ledger, { ref }, 8000), /unknown ref .* dshcs:digest:1 to dshcs:digest:2/)
  }
  assert.throws(() => expand(history, ledger, { ref: 'dshcs:digest:1', offset: 41 }, 8000), /0 to 40/)
})

test('only "talk" gives the prompt and the answer of a long turn in one page, and ignores a copied offset', () => {
  const long = new Script().turn('Port the exporter.')
  for (let step = 0; step < 40; step++) {
    const call = { type: 'tool-call', id: `k${step}`, name: 'bash', arguments: '{}' }
    long.add('assistant/message', [{ type: 'text', text: `Step ${step}: ${'x'.repeat(100)}` }, call], { kind: 'model' })
    long.add('tool/result', [{ type: 'text', text: 'output '.repeat(400) }], { kind: 'tool', callId: call.id })
  }
  long.answer('It is ported.')
  const talk = cap =>
    expand(long.history, long.ledger, { ref: '[ref: dshcs:digest:1 offset: 9000]', only: 'talk' }, cap)
  const ends = /--- user, turn 1 ---\nPort the exporter\.\n[^]*--- assistant, turn 1 ---\nIt is ported\.\n$/
  for (const cap of [8000, 1000]) assert.match(talk(cap), ends)
  assert.match(talk(8000), /Step 39/)
  assert.doesNotMatch(talk(8000), /output/)
  assert.match(talk(1000), /^\(Remarks between tool calls are left out/)
})
