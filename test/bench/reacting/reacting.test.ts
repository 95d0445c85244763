import assert from 'node:assert/strict'
import { test } from 'node:test'
import { ARMS } from '../measure.ts'
import { compare } from './compare.ts'
import { missedTargets, SCENARIOS } from './scenarios.ts'

for (const scenario of SCENARIOS) {
  test(`the plugin meets its targets against DSH alone: ${scenario.name}`, async () => {
    const { ours } = await compare(scenario, { ours: ARMS.ours })
    assert.deepEqual(ours.missed, [])
  })
}

test('a run just within each target meets it, and one just beyond misses it', () => {
  const within = { finished: true, reads: 48, nativeReads: 24, cost: 1.2, overflows: 0 }
  assert.deepEqual(missedTargets({}, within), [])
  for (const beyond of [{ finished: false }, { reads: 49 }, { cost: 1.201 }, { overflows: 1 }]) {
    assert.equal(missedTargets({}, { ...within, ...beyond }).length, 1)
  }
})
