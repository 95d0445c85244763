import assert from 'node:assert/strict'
import { test } from 'node:test'
import { foldableRuns } from '../../../src/core/policy/fold/region.ts'
import { Script } from '../../support/script.ts'

const runsOf = (script, tokens = 0) =>
  foldableRuns(script.history, { tokens, limit: Infinity, recentLimit: 0 }, () => true).map(run =>
    run.map(node => node.text || 'call'),
  )
const instructions = (...scopes) => ({ kind: 'agent-instructions', changes: scopes.map(scope => ({ scope })) })

test('anchored nodes split the runs and stop nothing', () => {
  const script = new Script()
    .turn('first')
    .user('old catalog', { kind: 'skill-catalog' })
    .user('a and b', instructions('a', 'b'))
    .user('new a', instructions('a'))
    .call('bash', {}, 'out')
    .add('developer/message', [], { kind: 'tool-registry' })
    .user('notice', { kind: 'plugin', plugin: 'x' })
    .answer('last answer')
    .turn('wake up', { kind: 'plugin', plugin: 'schedule' })
    .user('catalog', { kind: 'skill-catalog' })
    .call('bash', {}, 'one')
    .user('answered steering')
    .user('skill', { kind: 'skill-invocation' })
    .call('bash', {}, 'two')
    .user('report', { kind: 'subagent-report' })
    .call('bash', {}, 'unseen')
    .user('new steering')
  assert.deepEqual(runsOf(script), [
    ['first', 'old catalog'],
    ['call', 'out'],
    ['notice'],
    ['call', 'one', 'answered steering'],
    ['call', 'two', 'report'],
  ])
})

test('the tail keeps at least its tokens, in whole steps', () => {
  const script = new Script()
    .turn('go')
    .call('bash', {}, 'one')
    .call('bash', {}, 'word '.repeat(200))
    .call('bash', {}, 'three')
  assert.deepEqual(runsOf(script, 100), [['call', 'one']])
})
