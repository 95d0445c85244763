import assert from 'node:assert/strict'
import { test } from 'node:test'
import { o200k } from '../../support/provider.ts'
import { layerOf, Script } from '../../support/script.ts'

function digested(turns, config) {
  const script = new Script(config)
  for (let turn = 1; turn <= turns; turn++) {
    script.turn('Go.').answer()
    script.ledger.close(false)
  }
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
  const shownWith = maxTokens => {
    const checkpoint = layerOf(digested(65, { checkpoint: { maxTokens } }).packet(), 'checkpoint')
    assert.match(checkpoint, /^Turns 1-6 /)
    return ['choice 1.', 'aim 1.', 'act 1.', 'aim 60.', 'act 60.'].filter(text => checkpoint.includes(text))
  }
  assert.deepEqual(shownWith(3000), ['choice 1.', 'aim 1.', 'aim 60.', 'act 60.'])
  assert.deepEqual(shownWith(900), ['choice 1.', 'aim 60.'])
})

test('however little room there is, the checkpoint is bounded and every turn keeps a ref', () => {
  for (const checkpoint of [{ maxTokens: 300 }, { maxTokens: 1 }, { enabled: false }]) {
    const packet = digested(600, { checkpoint }).packet()
    assert.equal(reachable(packet).size, 600)
    assert.ok(o200k(layerOf(packet, 'checkpoint')) <= (checkpoint.maxTokens > 1 ? 300 : 25))
  }
})

function later(script, turns) {
  for (let turn = 0; turn < turns; turn++) {
    script
      .turn('Go on with the next file.')
      .answer()
      .noted({ actions: [`Edited file ${turn}`] })
  }
  return script
}

const REVIEW = {
  toolEvidence: ['The exporter drops rows whose currency is null'],
  nextSteps: ['Deferred: review items 2, 4 and 5'],
  risks: ['The backup job may still be running'],
}

test('findings, open work and risks stay over any number of digests, until one closes them', () => {
  const script = later(new Script().turn('Review it.').answer().noted(REVIEW), 40)
  const lines = Object.values(REVIEW).flat()
  for (const line of lines) assert.ok(script.packet().includes(line), line)

  // As models quote: with other case and punctuation, and with a part left out.
  const closes = ['deferred - review items 2, 4 and 5.', 'The backup job … still be running']
  later(script.turn('Do the rest.').answer().noted({ closes }), 8)
  assert.deepEqual(
    lines.filter(line => script.packet().includes(line)),
    REVIEW.toolEvidence,
  )
})

test('a quote closes nothing that it only brushes, and nothing that is noted after it', () => {
  const script = new Script().turn('Review it.').answer().noted(REVIEW)
  script
    .turn('Next.')
    .answer()
    .noted({ closes: ['the', 'exporter', 'The index is missing on orders'] })
  script
    .turn('Next.')
    .answer()
    .noted({ toolEvidence: ['The index is missing on orders'] })
  assert.match(script.packet(), /drops rows whose currency[^]*The index is missing on orders/)
})

test('an answer that a digest marks stays whole until it is closed, and a made-up one adds nothing', () => {
  const outline = 'Here are three outlines.\n1. By period\n2. By region\n3. By trade good'
  const script = new Script().turn('Outline my essay.').answer(outline)
  later(script.noted({ keep: ['Here are three outlines', 'An answer that was never given'] }), 20)
  assert.ok(script.packet().includes(outline))
  assert.doesNotMatch(script.packet(), /never given/)
  script
    .turn('Drop the essay.')
    .answer()
    .noted({ closes: ['Here are three outlines'] })
  assert.doesNotMatch(script.packet(), /By region/)
})

test('a note that is closed in part stays and says so, and a number closes no longer one', () => {
  const nextSteps = ['Deferred: migrate the billing tables, rewrite the exporter, and rotate the keys', 'Fix issue 123']
  const script = new Script().turn('Review it.').answer().noted({ nextSteps }).turn('Go on.').answer()
  script.noted({ closes: ['migrate the billing tables', 'Fix issue 12'] })
  assert.match(
    script.packet(),
    /rotate the keys \(no longer so since turn 2: "migrate the billing tables"\); Fix issue 123$/m,
  )
})
