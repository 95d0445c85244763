import assert from 'node:assert/strict'
import { test } from 'node:test'
import { simulate } from './simulate.ts'

test('every promise holds through seeded random conversations', async () => {
  const counts = await simulate({ runs: 40, seed: 1 })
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
    'hidden',
    'unhidden',
    're-reads by tool',
    'messages that lost images',
    'closed items shown',
    'ended rules shown',
    'side requests that owed every open item',
    'packets with a needed result',
    'packets with file text',
  ]) {
    assert.ok(counts[what] >= 5, `${what}: ${counts[what]}`)
  }
})
