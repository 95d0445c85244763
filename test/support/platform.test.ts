import assert from 'node:assert/strict'
import { test } from 'node:test'
import { nodeIn, npmCommand, withPath } from './platform.js'

test("the fetched Node is looked for where each system's package puts it", () => {
  assert.equal(nodeIn('C:\\My Code\\.tools\\node', 'win32'), 'C:\\My Code\\.tools\\node\\node.exe')
  assert.equal(nodeIn('/code/.tools/node', 'linux'), '/code/.tools/node/bin/node')
})

test('folders go first on the PATH, under the name that it already has', () => {
  assert.deepEqual(withPath({ Path: 'C:\\Windows' }, ['D:\\a b'], 'win32'), { Path: 'D:\\a b;C:\\Windows' })
  assert.deepEqual(withPath({ Path: 'other', PATH: '/bin' }, ['/a'], 'linux'), { Path: 'other', PATH: '/a:/bin' })
  assert.deepEqual(withPath({}, ['D:\\a'], 'win32'), { PATH: 'D:\\a' })
})

test("on Windows npm runs as a script of Node's, so that an argument may hold spaces", () => {
  const execPath = 'C:\\Program Files\\nodejs\\node.exe'
  const bundled = 'C:\\Program Files\\nodejs\\node_modules\\npm\\bin\\npm-cli.js'
  for (const [running, script] of [
    [undefined, bundled],
    ['D:\\npm\\bin\\npm-cli.js', 'D:\\npm\\bin\\npm-cli.js'],
    ['D:\\pnpm\\bin\\pnpm.cjs', bundled],
  ]) {
    const command = npmCommand(['pack', 'C:\\My Code'], { platform: 'win32', execPath, env: { npm_execpath: running } })
    assert.deepEqual(command, [execPath, [script, 'pack', 'C:\\My Code']])
  }
  assert.deepEqual(npmCommand(['ci'], { platform: 'linux' }), ['npm', ['ci']])
})
