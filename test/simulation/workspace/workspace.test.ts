import assert from 'node:assert/strict'
import { test } from 'node:test'
import { simulate } from '../simulate.ts'

test('text crosses between seeded random conversations when it may, and only then', async () => {
  const counts = await simulate({ name: 'workspace', runs: 20, seed: 1 })
  for (const what of [
    ...['ask', 'search', 'expand', 'mention', 'continue'].map(action => `crossed by ${action}`),
    'crossed with the switch on',
    'crossed from one that was mentioned or continued',
    'crossed from the parent of a subagent',
    ...['fork', 'close', 'delete', 'restart'].map(action => `action: ${action}`),
    'side requests',
    'folds',
    'hidden',
    'unhidden',
  ]) {
    assert.ok(counts[what] >= 2, `${what}: ${counts[what]}`)
  }
})
