import assert from 'node:assert/strict'
import { test } from 'node:test'
import { planFold } from '../../src/core/planner.ts'
import { Script } from '../support/script.ts'

const working = (steps, tokens, config) => new Script(config).turn('Go.').steps(steps, tokens)
const LENIENT = { prune: { requireAuthoritativeDigest: false } }

function locked(script) {
  script.state.add({ type: 'compaction', live: true })
  return script
}

const outcome = ({ action, reason, urgent }) => [action, reason, urgent && 'urgent'].filter(Boolean).join(' ')

for (const [situation, script, changes, expected] of [
  ['a setting prevents it', working(200, 1000, { packet: { enabled: false } }), {}, 'wait blocked'],
  ['another compactor is at work', locked(working(200, 1000)), {}, 'wait locked'],
  ['the request is under activation', working(590, 100), {}, 'wait inactive'],
  ['the incoming message reaches activation', working(590, 100), { incoming: 1000 }, 'digest'],
  ['all that is large is unseen', working(1, 70_000), {}, 'wait nothing'],
  ['the gain is too small to be worth a fold', working(300, 100, { activationThresholdTokens: 0 }), {}, 'wait nothing'],
  ['the history came too lately to have cost much', working(20, 3500), {}, 'wait price'],
  ['re-sending has cost the price, and digests are lacking', working(100, 700), {}, 'digest'],
  ['re-sending has cost the price, and digests are there', working(100, 700).digested(), {}, 'fold'],
  ['digests are there, and the cache is warm', working(20, 3500).digested(), {}, 'wait price'],
  ['digests are there, and the cache is cold', working(20, 3500).digested(), { cold: true }, 'fold'],
  ['a digest request would miss a cold cache', working(20, 3500), { cold: true }, 'wait price'],
  ['digests lack only for a little', working(100, 700).digested().steps(8, 300), {}, 'fold'],
  ['digests lack for most of it', working(40, 1200).digested().steps(100, 700), {}, 'digest'],
  ['digests are paused', working(100, 700), { digestsPaused: true }, 'wait digests'],
  ['digests are paused, and deterministic ones will do', working(100, 700, LENIENT), { digestsPaused: true }, 'fold'],
  ['the request is just under the ceiling', working(8, 21_000), {}, 'wait price'],
  ['the request is at the ceiling', working(8, 22_000), {}, 'digest urgent'],
  ['the request is at the ceiling, and digests are there', working(8, 22_000).digested(), {}, 'fold'],
  ['native compaction is about to start', working(10, 5000), { nativeStart: 51_000 }, 'digest urgent'],
]) {
  test(`when ${situation}, the plan is: ${expected}`, () => {
    assert.equal(outcome(planFold(script.situation(changes))), expected)
  })
}

const EDIT = { file_path: 'a.ts', old_string: 'a', new_string: 'b' }

for (const [moment, tool, args, patience] of [
  ['a command', 'bash', { command: 'ls' }, 1.25],
  ['a read', 'read', { file_path: 'a.ts' }, 1.25],
  ['an edit', 'edit', EDIT, 2.5],
  ['a write', 'write', { file_path: 'a.ts', content: 'a' }, 2.5],
]) {
  test(`in the middle of a turn, straight after ${moment}, a fold waits for ${patience} times its price`, () => {
    const situation = working(19, 3500).steps(1, 3500, tool, args).situation()
    const [between, within] = [planFold(situation, true), planFold(situation, false)]
    assert.equal((between.progress / within.progress).toFixed(2), patience.toFixed(2))
  })
}

test("a fold leaves the open turn's prompt and the last six steps", () => {
  const script = working(100, 700).digested()
  const [run, ...others] = planFold(script.situation()).runs
  assert.deepEqual([run, others], [script.history.surface.slice(1, -12), []])
})
