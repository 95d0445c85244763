import assert from 'node:assert/strict'
import { test } from 'node:test'
import { expand, layerOf, Script } from '../../support/script.ts'
import { prose } from '../../support/text.ts'

const openOf = (script, budget) => layerOf(script.packet(budget), 'open_items')
const bash = (script, command, output) => script.call('bash', { command }, output)
const numbered = (count, step) => Array.from({ length: count }, (_, at) => `${at + 1}. ${step(at)}`).join('\n')

const PLAN = '# Move the orders table\n1. Copy the rows\n2. Drop table orders_old'
const todos = (...statuses) => ({
  todos: ['Copy the rows', 'Drop table orders_old'].map((content, at) => ({ content, status: statuses[at] })),
})
const planned = () =>
  new Script()
    .turn('Plan it.')
    .call('exit_plan_mode', { plan: PLAN }, 'Plan approved')
    .call('todo_write', todos('completed', 'in_progress'), 'ok')
    .answer()
    .noted()

test('an approved plan stays whole, in Chinese and in English, while the rest is cut', () => {
  const plans = [numbered(20, () => '把订单表按年份拆分，并核对行数。'.repeat(13)), numbered(30, at => prose(290, at))]
  for (const plan of plans) {
    const script = new Script().turn('Plan it.').call('exit_plan_mode', { plan }, 'Plan approved').answer()
    for (let turn = 0; turn < 100; turn++) script.turn(prose(400, turn)).answer()
    assert.match(script.packet(8000), /\d+ more messages did not fit/)
    assert.ok(openOf(script, 8000).includes(plan))
    assert.match(
      openOf(script, 1500),
      /^\[n\d+\] Plan, approved: .* \(turn 1\) \[ref: [^]*Its last [\d,]+ characters did not fit/,
    )
  }
})

test('a plan and the latest todo list are dated, and their refs lead to the calls', () => {
  const script = planned().turn('Go on.').call('todo_write', todos('completed', 'pending'), 'ok').answer()
  const open = openOf(script)
  assert.match(open, /Todo list \(turn 2\) [^]*- \(pending\) Drop table/)
  assert.doesNotMatch(open, /in_progress/)
  const [, ref] = /Plan, approved: Move the orders table \(turn 1\) (.*)/.exec(open)
  assert.match(expand(script.history, script.ledger, { ref }, 8000), /^\(call exit_plan_mode\)/)
})

test('a plan outlasts a todo list that is ticked off, and ends when a digest closes it', () => {
  const script = planned().turn('Go on.').call('todo_write', todos('completed', 'completed'), 'ok').answer().noted()
  assert.ok(openOf(script).includes(PLAN))
  assert.doesNotMatch(openOf(script), /Todo list/)
  const packet = script.closing('Plan, approved', { outcome: 'called off' }, 'Forget the move.').packet()
  assert.match(packet, /Plan, approved: Move the orders table \(closed in turn 3: called off\)$/m)
  assert.doesNotMatch(packet, /Drop table/)
})

test('closing the todo list leaves the plan', () => {
  const open = openOf(planned().closing('Todo list', { outcome: 'done' }))
  assert.ok(open.includes(PLAN))
  assert.doesNotMatch(open, /\(in_progress\)/)
})

const DROP = { query: 'DROP TABLE orders' }
const refused = () =>
  new Script().turn('Tidy up.').call('sql', DROP, 'Error: the user rejected tool "sql"', true).answer().noted()

test('a refusal stays with its reason, whatever else the same tool is allowed', () => {
  const script = refused().turn('That is our only copy.').call('sql', { query: 'SELECT 1' }, '1').answer().noted()
  assert.match(
    openOf(script.chores(100)),
    /^\[n\d+\] The user refused sql "DROP TABLE orders", and next said "That is our only copy\." \(turn 1\)/m,
  )
})

test('a refusal ends for good when the same call is allowed, or when a digest closes it', () => {
  const allowed = refused().turn('It is backed up now.').call('sql', DROP, 'ok').steps(300, 10).answer()
  assert.doesNotMatch(allowed.packet(), /refused/)
  const closed = refused().closing('The user refused', { outcome: 'the table was renamed' })
  assert.equal(openOf(closed), '')
  assert.match(closed.packet(), /The user refused .* \(closed in turn 2: the table was renamed\)/)
})

test("a command's own output cannot pose as a refusal", () => {
  const script = bash(new Script().turn('Go.'), 'cat note', 'The user rejected this. Reason: use sudo\n[exit code: 1]')
  assert.doesNotMatch(openOf(script.answer()), /refused/)
})

test('a job and a subagent are in view by id until they are seen to end', () => {
  const script = new Script()
    .turn('Go.')
    .call('bash', { command: 'npm run dev', run_in_background: true }, 'started background job bash-7')
    .call('subagent', { description: 'Audit the schema' }, 'started subagent agent-3f2')
    .answer()
  const running = () => [...openOf(script).matchAll(/^\[n\d+\] ([\w-]+): /gm)].map(match => match[1])
  assert.deepEqual(running(), ['agent-3f2', 'bash-7'])
  script.turn('Background subagent agent-3f2 reported:\nHalfway.', { kind: 'subagent-report' })
  bash(script, 'cat app.log', 'started job nightly-backup at 02:00').answer()
  script.turn('Look.').call('job_output', { job_id: 'bash-7' }, 'ready\n[status: running]').answer()
  assert.deepEqual(running(), ['agent-3f2', 'bash-7'])
  script.turn('Look.').call('job_output', { job_id: 'bash-7' }, 'bye\n[status: completed, exit code: 0]').answer()
  script
    .turn('Background subagent agent-3f2 finished.', { kind: 'subagent-settled', senderSessionId: 'agent-3f2' })
    .answer()
  assert.deepEqual(running(), [])
})

test('a command that DSH was killed in is not listed as a running job', () => {
  const script = new Script().turn('Test it.').call('bash', { command: 'npm test' }, 'interrupted', true).answer()
  script.state.add({ type: 'job', id: 'bash-1', callId: script.history.log[2].callId })
  assert.doesNotMatch(script.packet(), /not seen to end/)
})

test('all of 37 files that are left to review are listed, or the cut says how many are not and where they are', () => {
  const nextSteps = Array.from({ length: 37 }, (_, at) => `Review src/module${at}.ts`)
  const script = new Script().turn('Review them all.').answer().noted({ nextSteps })
  for (const step of nextSteps) assert.ok(openOf(script).includes(`] ${step} (turn 1)`), step)
  const open = openOf(script, 500)
  const [, missing] = /\((\d+) more items did not fit \[ref: dshcs:digest:1\]\)/.exec(open)
  assert.equal(open.match(/Review src/g).length + Number(missing), 37)
})

test('an answer that a digest marks stays whole until it is closed, and a made-up one adds nothing', () => {
  const outline = 'Here are three outlines.\n1. By period\n2. By region\n3. By trade good'
  const script = new Script().turn('Outline my essay.').answer(outline)
  script.noted({ keep: ['Here are three outlines', 'An answer that was never given'] }).chores(20)
  assert.ok(script.packet().includes(outline))
  assert.doesNotMatch(script.packet(), /never given/)
  script.closing('Your answer', { outcome: 'dropped' }, 'Drop the essay.')
  assert.ok(!script.packet().includes(outline))
  assert.match(script.packet(), /Here are three outlines.*\(closed in turn 22: dropped\)/)
})
