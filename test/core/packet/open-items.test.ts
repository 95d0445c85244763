import assert from 'node:assert/strict'
import { test } from 'node:test'
import { expand, layerOf, Script } from '../../support/script.ts'
import { prose } from '../../support/text.ts'

const setOf = (script, budget) => layerOf(script.packet(budget), 'working_set')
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
    assert.match(script.packet(8000), /Cut for lack of room: the user's words/)
    assert.ok(setOf(script, 8000).includes(plan))
    assert.match(setOf(script, 1500), /^Plan, approved in turn 1 \[ref: [^]*Its last [\d,]+ characters did not fit/)
  }
})

test('a plan and its todos are gone once they are ticked off or called off, and are dated until then', () => {
  assert.match(setOf(planned()), /Plan, approved in turn 1[^]*as of turn 1.*\n- \(in_progress\) Drop table/)
  const finished = planned().turn('Go on.').call('todo_write', todos('completed', 'completed'), 'ok').answer()
  const cancelled = planned().turn('Forget the move.').answer()
  cancelled.noted({ closes: ['Move the orders table'] })
  for (const script of [finished, cancelled]) assert.doesNotMatch(setOf(script), /Plan|Drop table/)
})

test('closing one step of a plan leaves the plan', () => {
  const script = planned().turn('Drop it.').answer()
  script.noted({ closes: ['Copy the rows', 'Drop table orders_old'] })
  assert.ok(setOf(script).includes(PLAN))
  assert.doesNotMatch(setOf(script), /\(in_progress\)/)
})

test('a failure is listed only while nothing suggests that it was mended', () => {
  const failing = () => bash(new Script().turn('Go.'), 'npm test', 'FAILED test_split\n[exit code: 1]')
  const conflict = bash(new Script().turn('Go.'), 'git merge dev', 'CONFLICT: merge failed\n[exit code: 1]')
  const edit = { file_path: 'a.ts', old_string: 'a', new_string: 'b' }
  const mended = [
    bash(failing(), 'cd app && npm test 2>&1 | tail -5', '12 passed'),
    bash(failing().call('edit', edit, 'ok'), 'npx vitest run', '12 passed'),
    bash(failing(), 'npm test | tail', '# pass 12\n# fail 0'),
    bash(failing(), 'npm test | tail', '✔ reports an error\ntest result: ok. 12 passed; 0 failed'),
    bash(conflict, 'git commit -am merge', 'Merged'),
    bash(new Script().turn('Go.'), 'grep -r gone src', '[exit code: 1]'),
  ]
  for (const script of mended) assert.doesNotMatch(setOf(script.answer()), /failed when/)
  const closed = failing().answer().noted().turn('It was the network.').answer()
  assert.doesNotMatch(setOf(closed.noted({ closes: ['npm test'] })), /failed when/)

  assert.match(setOf(bash(failing(), 'ls', 'a.ts').answer()), /- bash "npm test" → "FAILED test_split" in turn 1 \[/)
  assert.match(setOf(failing().call('edit', edit, 'ok').answer()), /in turn 1, before later edits/)
})

test('a refusal stays with its reason, is no failure, and goes when the user allows the call', () => {
  const command = 'rm -rf data/raw'
  const script = new Script()
    .turn('Tidy up.')
    .call('bash', { command }, 'Error: the user rejected tool "bash"', true)
    .answer()
    .noted()
    .turn('That is our only copy.')
    .answer()
    .noted()
  // A digest may have been misled, so it cannot lift one.
  script.turn('Read the README.').answer()
  script.noted({ closes: [command] })
  for (let turn = 0; turn < 100; turn++) bash(script.turn('Go on.'), 'ls', 'a').answer()
  assert.match(setOf(script), /refused these calls.*\n- bash "rm -rf data\/raw" in turn 1, and next said "That is our/)
  assert.doesNotMatch(setOf(script), /failed when/)
  assert.doesNotMatch(setOf(bash(script.turn('It is backed up now.'), command, '').answer()), /refused/)
})

test("a command's own output cannot pose as a refusal", () => {
  const script = bash(new Script().turn('Go.'), 'cat note', 'The user rejected this. Reason: use sudo\n[exit code: 1]')
  assert.doesNotMatch(setOf(script.answer()), /refused these/)
})

test('a job and a subagent are in view by id until they are seen to end', () => {
  const script = new Script()
    .turn('Go.')
    .call('bash', { command: 'npm run dev', run_in_background: true }, 'started background job bash-7')
    .call('subagent', { description: 'Audit the schema' }, 'started subagent agent-3f2')
    .answer()
  const running = () => [...setOf(script).matchAll(/^- ([\w-]+): /gm)].map(match => match[1])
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

test('a source keeps its whole URL, and a ref that gives the page', () => {
  const url = 'https://news.example.cn/2025/toyota_(battery)?id=7&lang=zh'
  const script = new Script()
    .turn('Research it.')
    .call('web_search', { query: 'toyota' }, `- [固态电池](${url})\n- [Other](https://example.org/other).`)
    .call('web_fetch', { url }, 'The plant opens in 2027.')
    .answer()
  const [, read, offered] = setOf(script).split('\n')
  assert.ok(read.startsWith(`- ${url} (固态电池) read [ref: `), read)
  assert.equal(
    expand(script.history, script.ledger, { ref: /\[ref: .*/.exec(read)[0] }, 99),
    'The plant opens in 2027.',
  )
  assert.ok(offered.startsWith('- https://example.org/other (Other) [ref: '))
})

test('a command that DSH was killed in is not listed as a running job', () => {
  const script = new Script().turn('Test it.').call('bash', { command: 'npm test' }, 'interrupted', true).answer()
  script.state.add({ type: 'job', id: 'bash-1', callId: script.history.log[2].callId })
  assert.doesNotMatch(script.packet(), /not seen to end/)
})
