import assert from 'node:assert/strict'
import { test } from 'node:test'
import { o200k } from '../../support/provider.ts'
import { layerOf, Script } from '../../support/script.ts'

function digested(turns, config) {
  const script = new Script(config)
  for (let turn = 1; turn <= turns; turn++) script.turn('Go.').answer()
  script.ledger.close(false)
  for (const span of script.ledger.spans) {
    script.ledger.authorise(span, {
      intent: `aim ${span.turn}.`,
      actions: [`act ${span.turn}.`],
      decisions: [`choice ${span.turn}.`],
      toolEvidence: [],
      risks: [],
      nextSteps: [],
    })
  }
  return script
}

const reachable = packet =>
  new Set(
    [
      ...(layerOf(packet, 'checkpoint') + layerOf(packet, 'recent_digests')).matchAll(/dshcs:digest:(\d+)(?:-(\d+))?/g),
    ].flatMap(([, first, last = first]) => Array.from({ length: last - first + 1 }, (_, at) => Number(first) + at)),
  )

test('detail fades with age and decisions go last', () => {
  const checkpoint = layerOf(digested(65, { checkpoint: { maxTokens: 900 } }).packet(), 'checkpoint')
  assert.deepEqual(
    ['choice 1.', 'aim 1.', 'act 1.', 'aim 60.', 'act 60.'].map(text => checkpoint.includes(text)),
    [true, false, false, true, true],
  )
  assert.match(checkpoint, /^Turns 1-6 /)
})

test('however little room there is, the checkpoint is bounded and every turn keeps a ref', () => {
  for (const checkpoint of [{ maxTokens: 300 }, { maxTokens: 1 }, { enabled: false }]) {
    const packet = digested(600, { checkpoint }).packet()
    assert.equal(reachable(packet).size, 600)
    assert.ok(o200k(layerOf(packet, 'checkpoint')) <= (checkpoint.maxTokens > 1 ? 300 : 25))
  }
})
