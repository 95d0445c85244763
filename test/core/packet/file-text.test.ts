import assert from 'node:assert/strict'
import { test } from 'node:test'
import * as fc from 'fast-check'
import { expand, layerOf, Script } from '../../support/script.ts'

function numbered(lines, from = 1) {
  const body = lines.map((line, at) => `${from + at}: ${line}`).join('\n')
  return `<path>a.py</path>\n<type>file</type>\n<content>\n${body}\n\n(End of file)\n</content>`
}

const excerpts = packet =>
  [...layerOf(packet, 'working_set').matchAll(/^(`{3,})\n([^]*?)\n\1$/gm)].flatMap(match => match[2].split('\n⋮\n'))

test('the working set holds the plan, todos, skills, open failures and files, with refs that expand', () => {
  const script = new Script()
    .turn('Go.')
    .call('skill', { name: 'release' }, 'Tag first.')
    .call('exit_plan_mode', { plan: '# Plan\nSplit the parser.' }, 'Plan approved')
    .call('todo_write', { todos: [{ content: 'Old', status: 'pending' }] }, 'ok')
    .call('todo_write', { todos: [{ content: 'Split', status: 'in_progress' }] }, 'ok')
    .call('bash', { command: 'make lint' }, 'error: bad\n[exit code: 1]')
    .call('bash', { command: 'make lint 2>&1 | tail' }, 'clean')
    .call('bash', { command: 'make test' }, 'FAILED test_old\n[exit code: 1]')
    .call('bash', { command: 'make test | tail' }, 'FAILED test_split')
    .call('read', { file_path: 'b.py' }, numbered(['b = 1']))
    .call('write', { file_path: 'a.py', content: 'a = 1' }, 'ok')
    .answer()
  const set = layerOf(script.packet(), 'working_set')
  const behind = start =>
    expand(script.history, script.ledger, { ref: new RegExp(`${start}.*?(\\[ref: .*?\\])`).exec(set)[1] }, 8000)
  assert.equal(behind('- release'), 'Tag first.')
  assert.match(behind('Plan, approved'), /^\(call exit_plan_mode\)/)
  assert.match(behind('- bash "make test'), /^FAILED test_split/)
  for (const text of ['Split the parser.', '- (in_progress) Split', '- changed a.py', '- read b.py']) {
    assert.ok(set.includes(text), text)
  }
  assert.doesNotMatch(set, /Old|make lint/)
})

test("file text keeps indentation and repeated lines, drops the tool's numbers, and has the edits applied", () => {
  const script = new Script()
    .turn('Go.')
    .call('read', { file_path: 'a.py' }, numbered(['def f():', '\tif x:', '\t\tpass', '\t\tpass', '\treturn 1']))
    .call('edit', { file_path: 'a.py', old_string: 'return 1', new_string: 'return "$&"' }, 'ok')
    .call('edit', { file_path: 'a.py', old_string: 'def f', new_string: 'def refused' }, 'no', true)
    .answer()
  assert.deepEqual(excerpts(script.packet()), ['def f():\n\tif x:\n\t\tpass\n\t\tpass\n\treturn "$&"'])
})

test('after any reads and edits, every excerpt is text that the file holds now', async () => {
  const step = fc.record({
    edit: fc.boolean(),
    at: fc.nat(39),
    length: fc.integer({ min: 1, max: 12 }),
    lines: fc.nat(4),
    inset: fc.nat(3),
  })
  let checked = 0
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 12 }), steps => {
      let serial = 0
      const fresh = () => `  value${++serial} = load(${serial});`
      let text = Array.from({ length: 40 }, fresh).join('\n')
      const script = new Script().turn('Go.')
      for (const { edit, at, length, lines, inset } of steps) {
        const slice = text.split('\n').slice(at, at + length)
        const before = slice.join('\n').slice(inset)
        if (!edit && slice.length > 0) {
          script.call('read', { file_path: 'a.py', offset: at + 1 }, numbered(slice, at + 1))
        }
        if (!edit || text.split(before).length !== 2 || before.length < 9) continue
        const after = Array.from({ length: lines }, fresh).join('\n')
        script.call('edit', { file_path: 'a.py', old_string: before, new_string: after }, 'ok')
        text = text.replace(before, after)
      }
      for (const excerpt of excerpts(script.answer().packet())) assert.ok(++checked && text.includes(excerpt), excerpt)
    }),
    { seed: 2, numRuns: 1500 },
  )
  assert.ok(checked > 1500)
})

test('a file is one file however its path is spelled, and a new read to its end drops lines that are gone', () => {
  const script = new Script()
    .turn('Go.')
    .call('read', { file_path: 'a.py' }, numbered(['limit = 3', 'keep = 1', 'deleted = 1']))
    .call('read', { file_path: './a.py' }, numbered(['limit = 3', 'keep: Promise<User> = <span />']))
    .call('edit', { file_path: '/a.py', old_string: 'limit = 3', new_string: 'limit = 9' }, 'ok')
    .answer()
  assert.deepEqual(excerpts(script.packet()), ['limit = 9\nkeep: Promise<User> = <span />'])
  assert.equal(script.packet().match(/^- (?:changed|read) /gm).length, 1)
})
