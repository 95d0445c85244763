import assert from 'node:assert/strict'
import { test } from 'node:test'
import { exitedBadly } from '../../../src/core/log/wording.ts'
import { talkOf } from '../../../src/core/search/talk.ts'
import { decode } from '../../../src/host/log/decode.ts'
import { Script } from '../../support/script.ts'

const RESET =
  'The persistent bash shell was reset; the next bash call starts from the workspace with a fresh current ' +
  'directory and environment.'

for (const [ending, failed] of [
  ['[exit code: 2]', true],
  ['[exit code: -1073741819]', true],
  ['[Command finished with exit code 1]', true],
  ['[Command finished with exit code -1]', true],
  [`[shell exited: code 1]\n${RESET}`, true],
  [`[shell killed by signal: SIGKILL]\n${RESET}`, true],
  [`[Command timed out or OOM]\n${RESET}`, true],
  ['[status: completed, exit code: 1]', true],
  ['[status: completed, exit code: 1; [sandbox: file access denied]]', true],
  ['[status: failed, no such agent]', true],
  ['[Command finished with exit code 0]', false],
  [`[shell exited: code 0]\n${RESET}`, false],
  ['[status: completed, exit code: 0]', false],
  ['[status: running]', false],
  ['[exit code: 1]\n[Command finished with exit code 0]', false],
] as const) {
  test(`an output that ends ${JSON.stringify(ending.slice(0, 50))} ${failed ? 'is a' : 'is no'} failure`, () => {
    assert.equal(exitedBadly(`output\n${ending}`), failed)
  })
}

const questions = [{ id: 'db', question: 'Which database?' }]
const LATE = { kind: 'user-question-reply', callId: 'c1', outcome: 'answered' }
const saidIn = (script: Script) => script.history.work.said.map(({ speaker, text, asked }) => [speaker, text, asked])

test("a question that timed out says nothing for the user, and its late answer is the user's", () => {
  const script = new Script()
    .turn('Set it up.', { kind: 'im' })
    .call('ask_user_question', { questions }, JSON.stringify({ pending: true, callId: 'c1', message: 'Carry on.' }))
    .user(JSON.stringify({ questions, answers: [{ id: 'db', selected: ['Postgres'], custom: 'Version 17.' }] }), LATE)
  assert.deepEqual(saidIn(script), [
    ['user', 'Set it up.', undefined],
    ['user', 'Postgres\nVersion 17.', 'Which database?'],
  ])
  assert.match(talkOf(script.history.log, 10_000).join(''), /user, answering "Which database\?" ---\nPostgres/)
})

test("a late reply without answers says nothing, and one in plain text is the user's", () => {
  const script = new Script().turn(JSON.stringify({ questions }), LATE).user('Postgres.', LATE)
  assert.deepEqual(saidIn(script), [['user', 'Postgres.', 'a question']])
})

function moveTo(script: Script, cwd: string | null): void {
  script.state.add(decode({ type: 'working-directory/change', seq: 0, data: { cwd } })!)
}

test('a relative path is resolved in the working directory of its own call', () => {
  const script = new Script().turn('Go.')
  for (const cwd of ['/one', 'C:\\Two', null]) {
    moveTo(script, cwd)
    script.call('write', { file_path: 'a.md', content: 'x' }, 'ok')
  }
  assert.deepEqual([...script.history.work.files.keys()], ['/one/a.md', 'c:\\two\\a.md', '/a.md'])
})

test('a program that changes the working directory has each of its calls resolved where it was made', () => {
  const script = new Script().turn('Go.')
  script.add('assistant/message', [{ type: 'tool-call', id: 'p', name: 'run_code', arguments: '{}' }], {
    kind: 'model',
  })
  for (const cwd of ['/one', '/two']) {
    moveTo(script, cwd)
    const call = { id: cwd, tool: 'read', arguments: '{"file_path":"a.md"}' }
    script.state.add({ type: 'inner-call', parentId: 'p', inner: { call, text: 'x', isError: false } })
  }
  script.add('tool/result', [{ type: 'text', text: 'ok' }], { kind: 'tool', callId: 'p' })
  assert.deepEqual([...script.history.work.files.keys()], ['/one/a.md', '/two/a.md'])
})
