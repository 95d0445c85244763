import assert from 'node:assert/strict'
import { test } from 'node:test'
import { o200k } from '../../support/provider.ts'
import { layerOf, Script } from '../../support/script.ts'

function digested(turns, config) {
  const script = new Script(config)
  for (let turn = 1; turn <= turns; turn++) {
    script.turn('Go.').answer()
    script.noted({ intent: `aim ${turn}.`, actions: [`act ${turn}.`], decisions: [`choice ${turn}.`] })
  }
  return script
}

const reachable = packet =>
  new Set(
    [
      ...`${layerOf(packet, 'checkpoint')}\n${layerOf(packet, 'recent_digests')}`.matchAll(
        /^Turns? \S+ \[ref: dshcs:digest:(\d+)(?:-(\d+))?/gm,
      ),
    ].flatMap(([, first, last = first]) => Array.from({ length: last - first + 1 }, (_, at) => Number(first) + at)),
  )

test('nothing goes while there is room, and then closed items go first, aims next and decisions last', () => {
  const shownWith = maxTokens => {
    const script = digested(64, { checkpoint: { maxTokens } }).closing('choice 59.', { outcome: 'undone' })
    const checkpoint = layerOf(script.packet(), 'checkpoint')
    return ['choice 1.', 'act 60.', 'act 1.', 'aim 60.', 'aim 1.', 'choice 59.'].filter(text =>
      checkpoint.includes(text),
    )
  }
  assert.deepEqual(shownWith('auto'), ['choice 1.', 'act 60.', 'act 1.', 'aim 60.', 'aim 1.', 'choice 59.'])
  assert.deepEqual(shownWith(1750), ['choice 1.', 'act 60.', 'act 1.', 'aim 60.'])
  assert.deepEqual(shownWith(1100), ['choice 1.', 'act 60.'])
})

test('however little room there is, the checkpoint is bounded, states its cut, and keeps a ref for every turn', () => {
  for (const checkpoint of [{ maxTokens: 300 }, { maxTokens: 1 }, { enabled: false }]) {
    const packet = digested(600, { checkpoint }).packet()
    const text = layerOf(packet, 'checkpoint')
    assert.equal(reachable(packet).size, 600)
    assert.ok(o200k(text) <= (checkpoint.maxTokens > 1 ? 300 : 50))
    assert.match(text, /\([\d,]+ more notes did not fit \[ref: dshcs:digest:1-\d+\]\)$/)
  }
})

test('actions, findings, open work and risks stay over any number of digests', () => {
  const review = {
    actions: ['Set POOL_SIZE to 48 in conf/db.toml'],
    toolEvidence: ['The exporter drops rows whose currency is null'],
    nextSteps: ['Deferred: review items 2, 4 and 5'],
    risks: ['The backup job may still be running'],
  }
  const packet = new Script().turn('Review it.').answer().noted(review).chores(40).packet()
  for (const line of Object.values(review).flat()) assert.ok(packet.includes(`] ${line}`), line)
})
