import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { replay } from '../support/replay.ts'
import { scratch } from '../support/scratch.ts'
import { prose } from '../support/text.ts'
import { ARMS, measure } from './measure.ts'

const user = { t: 1, role: 'user', text: 'Go' }
const answer = { t: 1, role: 'assistant', text: 'Done' }

let calls = 0
function use(name, args, text = 'ok', isError = false) {
  const id = `c${++calls}`
  return [
    { t: 1, role: 'assistant', calls: [{ id, name, arguments: JSON.stringify(args) }] },
    { t: 1, role: 'tool', id, text, isError },
  ]
}

const edit = (path, before, after, isError) =>
  use('edit', { file_path: path, old_string: before, new_string: after }, 'ok', isError)

/** Replays `uses`, and gives a function that reads a path through the host's file service. */
async function filesAfter(t, uses, options) {
  const { host } = await replay([user, ...uses.flat(), answer], { files: true, ...options })
  t.after(() => host.stop())
  const { fs } = host.ctx
  return async path => {
    const target = await fs.resolve(path)
    return (await fs.stat(target)) && fs.readText(target)
  }
}

test("the files follow reads in each agent's form, writes and edits", async t => {
  const read = await filesAfter(
    t,
    [
      use('read', { file_path: 'dsh' }, '<path>dsh</path>\n<content>\n1: a\n2: \n3: b\n\n(End of file)\n</content>'),
      edit('/project/dsh', 'b', '$& c'),
      edit('dsh', 'a', 'refused', true),
      use('Read', { file_path: '/claude', offset: 3, limit: 2 }, '     3→c\n     4→d\n\n<system-reminder>'),
      use('Read', { file_path: '/claude', limit: 1 }, '     1→a'),
      use('read', { path: '/pi', limit: 2 }, 'a\n7: b\n\n[5 more lines in file. Use offset=3 to continue]'),
      use('edit', { path: '/pi', oldText: 'never read', newText: 'z' }),
      use('write', { file_path: 'D:\\Shop\\a.md', content: 'long\nlong\nlong\n' }),
      use('read', { file_path: 'D:\\Shop\\a.md' }, '1: short'),
    ],
    { cwd: '/project' },
  )
  assert.deepEqual(await Promise.all(['dsh', '/claude', '/pi', 'd:/shop/a.md'].map(read)), [
    'a\n\n$& c\n',
    'a\n\nc\nd\n',
    'a\n7: b\nz\n',
    'short\n',
  ])
})

test("no recorded path reaches the machine's own files", async t => {
  const [written, other] = ['written', 'other'].map(name => join(scratch(), name))
  for (const path of [written, other]) writeFileSync(path, 'mine')
  const read = await filesAfter(t, [use('write', { file_path: `../../../..${written}`, content: 'recorded' })])
  assert.deepEqual([readFileSync(written, 'utf8'), await read(other)], ['mine', undefined])
  assert.equal(await read(`../../../..${written}`), 'recorded\n')
})

test('an edit of text that has left the request takes one extra step, whose result stays', async () => {
  const lines = ['const limit = 3', 'const retries = 5', 'const timeout = 8']
  const records = [
    user,
    ...use('read', { file_path: 'a.ts' }, lines.map((line, at) => `${at + 1}: ${line}`).join('\n')),
    ...Array.from({ length: 70 }, (_, seed) => use('bash', {}, prose(7000, seed))).flat(),
    answer,
    user,
    ...edit('a.ts', `${lines[0]}\n${lines[1]}`, 'const limit = 4'),
    ...edit('a.ts', lines[2], 'const timeout = 9'),
    ...edit('b.ts', 'a line that was never shown', ''),
    answer,
  ]
  const [whole, compacted] = [
    await measure({ records }, ARMS.native, 'flash'),
    await measure({ records }, ARMS['native-100k'], 'flash'),
  ]
  assert.deepEqual([whole.extraSteps, compacted.folds, compacted.extraSteps], [0, 1, 1])
  assert.equal(compacted.sizes.length, whole.sizes.length)

  const { host, provider } = await replay(records, { ...ARMS['native-100k'], files: true })
  await host.stop()
  const [call, result] = provider.last.messages.slice(-8)
  assert.deepEqual(call.tool_calls[0].function, { name: 'read', arguments: '{"file_path":"a.ts"}' })
  assert.match(result.content, /^1: const limit = 3\n2: const retries = 5\n3: const timeout = 8$/m)
})
