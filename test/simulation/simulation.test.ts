import assert from 'node:assert/strict'
import { test } from 'node:test'
import { simulate } from './simulate.ts'

test('every promise holds through seeded random conversations', async () => {
  const counts = await simulate({ runs: 60, seed: 1 })
  for (const what of [
    'folds',
    'stubs',
    'action: compact',
    'action: restart',
    'action: fork',
    'action: mention',
    'turn end: overflow',
    'stop',
    'digest: late',
    'waits with a message in the log',
  ]) {
    assert.ok(counts[what] >= 10, `${what}: ${counts[what]}`)
  }
})
