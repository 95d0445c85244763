import assert from 'node:assert/strict'
import { test } from 'node:test'
import { UNKNOWN_HABITS } from '../../../src/core/policy/digests/habits.ts'
import { planFold } from '../../../src/core/policy/planner.ts'
import { Script } from '../../support/script.ts'

const working = (steps, tokens, config) => new Script(config).turn('Go.').steps(steps, tokens)
const LENIENT = { prune: { requireAuthoritativeDigest: false } }

function locked(script) {
  script.state.add({ type: 'compaction', live: true })
  return script
}

const outcome = ({ action, reason, urgent }) => [action, reason, urgent && 'urgent'].filter(Boolean).join(' ')

const THINKER = { ...UNKNOWN_HABITS, thinkingTokens: 16_000 }
const SLOW = { ...UNKNOWN_HABITS, ms: 180_000 }
const QUICK = { ...UNKNOWN_HABITS, ms: 1000 }

for (const [situation, script, changes, expected] of [
  ['a setting prevents it', working(200, 1000, { packet: { enabled: false } }), {}, 'wait blocked'],
  ['another compactor is at work', locked(working(200, 1000)), {}, 'wait locked'],
  ['the request is under activation', working(630, 100), {}, 'wait inactive'],
  ['the incoming message reaches activation', working(630, 100), { incoming: 1000 }, 'digest'],
  ['all that is large is unseen', working(1, 80_000), {}, 'wait nothing'],
  ['the gain is too small for a fold', working(270, 100, { activationThresholdTokens: 0 }), {}, 'wait nothing'],
  ['the history came too lately to have cost much', working(20, 3600), {}, 'wait price'],
  ['re-sending has cost the price, and digests are lacking', working(100, 720), {}, 'digest'],
  ['the same, but this model thinks at length', working(100, 720), { habits: THINKER }, 'wait price'],
  ['re-sending has cost the price, and digests are there', working(100, 720).digested(), {}, 'fold'],
  ['eager digests are there, and the cache is warm', working(20, 3600).digested(), {}, 'wait price'],
  ['digests that were asked for a fold have arrived', working(20, 3600).digested(), { prepared: true }, 'fold'],
  ['digests are there, and the cache is cold', working(20, 3600).digested(), { cold: true }, 'fold'],
  ['a digest request would miss a cold cache', working(200, 500), { cold: true }, 'wait cache'],
  ['digests lack only for the latest steps', working(100, 720).digested().steps(12, 300), {}, 'fold'],
  ['digests are on their way', working(20, 3600), { state: 'running' }, 'digest'],
  ['digests are paused', working(100, 720), { state: 'paused' }, 'wait digests'],
  ['digests are paused, and deterministic ones will do', working(100, 720, LENIENT), { state: 'paused' }, 'fold'],
  ['the ceiling is far for a quick digester', working(12, 10_000), { habits: QUICK }, 'wait price'],
  ['it is near for a slow one', working(12, 10_000), { habits: SLOW }, 'digest'],
  ['the request is just under the ceiling', working(8, 21_000), { habits: QUICK }, 'digest'],
  ['the request is at the ceiling', working(8, 22_000), {}, 'digest urgent'],
  ['the request is at the ceiling, and the cache is cold', working(8, 22_000), { cold: true }, 'digest urgent'],
  ['the request is at the ceiling, and digests are there', working(8, 22_000).digested(), {}, 'fold'],
  ['native compaction is about to start', working(10, 5000), { nativeStart: 51_000 }, 'digest urgent'],
]) {
  test(`when ${situation}, the plan is: ${expected}`, () => {
    assert.equal(outcome(planFold(script.situation(changes))), expected)
  })
}

test('a later fold also waits for the request to reach activation', () => {
  const script = working(630, 100)
  script.history.foldStep = 1
  assert.equal(outcome(planFold(script.situation())), 'wait inactive')
})

test('the tail does not take in a large old step to reach its size', () => {
  const script = working(50, 1400).steps(1, 20_000).steps(4, 100).digested()
  assert.deepEqual(planFold(script.situation({ prepared: true })).runs, [script.history.surface.slice(1, -8)])
})

test("a fold leaves the open turn's prompt and the last three steps", () => {
  const script = working(50, 2400).digested()
  const [run, ...others] = planFold(script.situation({ prepared: true })).runs
  assert.deepEqual([run, others], [script.history.surface.slice(1, -6), []])
})
