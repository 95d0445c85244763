import assert from 'node:assert/strict'
import { test } from 'node:test'
import { expand } from '../../../src/core/recall/expand.ts'
import { search } from '../../../src/core/recall/search.ts'
import { Script } from '../../support/script.ts'
import { chinese, prose } from '../../support/text.ts'

const script = new Script()
for (let turn = 0; turn < 20; turn++) {
  script
    .turn(`Check the user config ${turn}`)
    .call('bash', { command: 'ls src' }, `${prose(900, turn)} parse user error ${chinese(200, turn)}`)
    .answer()
}
script
  .turn('Go')
  .call('edit', { file_path: 'src/auth/token-store.ts', old_string: 'parseUserConfig(' }, 'ok')
  .call(
    'bash',
    {},
    `${prose(5000)}\nTypeError: Cannot read properties of undefined (reading 'id')\n${prose(900)}数据库连接池已经耗尽了`,
  )
  .answer('The price is $5 (a+b)* [x].')
const { history, ledger } = script
for (let turn = 0; turn < 5; turn++) script.turn('More').answer()

for (const [query, found] of [
  ['parseUserConfig', 'parseUserConfig('],
  ['PARSEUSERCONFIG', 'parseUserConfig('],
  ['auth/token-store.ts', 'src/auth/token-store.ts'],
  ['"cannot read  properties of undefined"', 'TypeError: Cannot read'],
  ['TypeError reading id', 'TypeError: Cannot read'],
  ['连接池耗尽', '连接池已经耗尽'],
  ['$5 (a+b)* [x]', '$5 (a+b)* [x]'],
]) {
  test(`the first hit for ${query} expands to the match`, () => {
    const [ref] = /\[ref: \S+ offset: \d+\]/.exec(search(history, query))
    assert.ok(expand(history, ledger, { ref, maxChars: 200 }, 8000).includes(found))
  })
}

test('search keeps to its limit, and says when nothing matches or the query is unusable', () => {
  assert.equal(search(history, 'user config', 3).match(/\[ref: /g).length, 3)
  assert.match(search(history, 'zzzqqq'), /^No match/)
  assert.throws(() => search(history, '  '), /empty/)
  assert.throws(() => search(history, 'x'.repeat(501)), /limit is 500/)
})
