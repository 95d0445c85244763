import assert from 'node:assert/strict'
import { test } from 'node:test'
import { expand, layerOf, readOutput, Script } from '../../support/script.ts'

const setOf = (script, budget) => layerOf(script.packet(budget), 'working_set')
const listed = script => setOf(script).match(/(?<=^- )(?:changed|deleted|read) [^\s,]+/gm)
const patch = (...lines) => ({ input: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') })

/** What the ref on the line that starts with `start` expands to. */
function behind(script, start) {
  const line = setOf(script)
    .split('\n')
    .find(each => each.startsWith(start))
  return expand(script.history, script.ledger, { ref: /\[ref: .*?\]/.exec(line)[0] }, 8000)
}

test('skills, commands and files are listed, with refs that expand', () => {
  const script = new Script()
    .turn('Go.')
    .call('skill', { name: 'release' }, 'Tag first.')
    .call('bash', { command: 'make test' }, 'FAILED test_split\n[exit code: 1]')
    .call('bash', { command: 'git diff' }, '-old\n+new')
    .call('read', { file_path: 'b.py' }, readOutput(['b = 1']))
    .answer()
  assert.equal(behind(script, '- release'), 'Tag first.')
  assert.match(behind(script, '- bash "make test" failed in turn 1'), /^FAILED test_split/)
  assert.equal(behind(script, '- bash "git diff" in turn 1'), '-old\n+new')
  assert.match(behind(script, '- read b.py'), /1: b = 1/)
})

test('the ref beside a changed file leads to the change', () => {
  const edit = { file_path: 'a.py', old_string: 'limit = 3', new_string: 'limit = 9' }
  const script = new Script().turn('Go.').call('edit', edit, 'The file has been updated successfully').answer()
  assert.ok(behind(script, '- changed a.py').startsWith(`(call edit) ${JSON.stringify(edit)}`))
})

test('three changed files are all named after 140 reads, also where the reads do not all fit', () => {
  const script = new Script().turn('Go.')
  for (const name of 'abc') script.call('edit', { file_path: `${name}.ts`, old_string: 'x', new_string: 'y' }, 'ok')
  for (let at = 0; at < 140; at++) script.call('read', { file_path: `src/part${at}.ts` }, readOutput(['x']))
  assert.equal(listed(script.answer()).length, 143)
  const set = setOf(script, 1000)
  assert.deepEqual(set.match(/(?<=^- changed )\S+/gm), ['c.ts', 'b.ts', 'a.ts'])
  assert.equal(set.match(/^- read /gm).length + Number(/(\d+) more read files did not fit/.exec(set)[1]), 140)
})

test('a file that was read in part says which lines', () => {
  const lines = count => Array.from({ length: count }, (_, at) => `value_${at} = ${at}`)
  const capped = readOutput(lines(1250)).replace('End of file', 'Showing lines 1-1250 of 5246. Use offset=1251')
  const script = new Script().turn('Go.').call('read', { file_path: 'renderer.py' }, capped)
  script.call('read', { file_path: 'renderer.py', offset: 3000 }, readOutput(lines(10), 3000)).answer()
  assert.match(setOf(script), /^- read renderer\.py, lines 1-1250, 3000-3009 \[ref: /m)
})

test('files come from the calls, whatever a digest says, and the names inside them are in no list', () => {
  const script = new Script().turn('Fix').call('read', { file_path: 'b.ts' }, readOutput(['function parseConfig() {}']))
  script.call('write', { file_path: 'a.ts', content: 'export const retryLimit = 3' }, 'ok').answer()
  assert.deepEqual(listed(script.noted({ files: ['made-up.ts'] })), ['changed a.ts', 'read b.ts'])
  assert.doesNotMatch(script.packet(), /made-up|parseConfig|retryLimit/)
})

test('a file is one file however its path is spelled', () => {
  const script = new Script().turn('Go.')
  for (const file_path of ['a.py', './a.py', 'C:\\app\\b.ts']) script.call('read', { file_path }, readOutput(['x']))
  for (const file_path of ['/a.py', 'c:/app/B.ts']) script.call('write', { file_path, content: 'y' }, 'ok')
  assert.deepEqual(listed(script.answer()), ['changed c:/app/B.ts', 'changed /a.py'])
})

test('an MCP tool with a path and content is no local write, and neither is an edit that failed', () => {
  const script = new Script().turn('Go.').call('write', { file_path: 'a.ts', content: 'x' }, 'ok')
  script.call('mcp__notes__write', { path: 'b.md', content: 'remote' }, 'ok')
  script.call('edit', { file_path: 'c.ts', old_string: 'x', new_string: 'y' }, 'old_string was not found', true)
  assert.deepEqual(listed(script.answer()), ['changed a.ts'])
})

test('a patch updates, moves, adds and deletes, and one that stopped changes only the files that it names', () => {
  const update = ['*** Update File: a.ts', '*** Move to: b.ts', '@@', '-x', '+y']
  const input = patch(...update, '*** Add File: c.ts', '+let c', '*** Delete File: d.ts')
  const after = output => listed(new Script().turn('Go.').call('apply_patch', input, output).answer()).toSorted()
  assert.deepEqual(after('Success.'), ['changed b.ts', 'changed c.ts', 'deleted a.ts', 'deleted d.ts'])
  assert.deepEqual(after('Patch stopped after 1 of 3 operations.\nR a.ts -> b.ts'), ['changed b.ts', 'deleted a.ts'])
})

test('hostile commands and patches hang nothing', () => {
  const script = new Script().turn('Go.')
  for (const unit of ['"$(', '$(', '<<', '\\', "'", 'a=', '> ', 'sed -', '"\\']) {
    script.call('bash', { command: unit.repeat(12_000) }, '>'.repeat(50_000))
  }
  script.call('apply_patch', patch('*** Update File: a', '\n'.repeat(200_000)), 'Success.')
  assert.deepEqual(listed(script.answer()), ['changed a'])
})

test('a source keeps its whole URL, and a ref that gives the page', () => {
  const url = 'https://news.example.cn/2025/toyota_(battery)?id=7&lang=zh'
  const script = new Script()
    .turn('Research it.')
    .call('web_search', { query: 'toyota' }, `- [固态电池](${url})\n- [Other](https://example.org/other).`)
    .call('web_fetch', { url }, 'The plant opens in 2027.')
    .answer()
  const [read, offered] = setOf(script).match(/^- https.*/gm)
  assert.ok(read.startsWith(`- ${url} (固态电池) read [ref: `), read)
  assert.equal(
    expand(script.history, script.ledger, { ref: /\[ref: .*/.exec(read)[0] }, 99),
    'The plant opens in 2027.',
  )
  assert.ok(offered.startsWith('- https://example.org/other (Other) [ref: '))
})
