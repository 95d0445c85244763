import assert from 'node:assert/strict'
import { test } from 'node:test'
import { expand, Script } from '../../support/script.ts'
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
  [')* [', '(a+b)* [x]'],
  ['seUserConf', 'parseUserConfig('],
  ['ＴｙｐｅＥｒｒｏｒ', 'TypeError: Cannot read'],
  ['which property was being read?', 'TypeError: Cannot read'],
  ['池', '连接池'],
  [
    '我想请你回忆一下，我们前些天排查那个让所有人都头疼的线上故障时，最后到底是什么耗尽了，是连接池吗',
    '连接池已经耗尽',
  ],
]) {
  test(`the first hit for ${query} expands to the match`, () => {
    const [ref] = /\[ref: \S+ offset: \d+\]/.exec(script.search(query))
    assert.ok(expand(history, ledger, { ref, maxChars: 200 }, 8000).includes(found))
  })
}

test('search keeps to its limit, and says when nothing matches or the query is unusable', () => {
  assert.equal(script.search('user config', { limit: 3 }).match(/\[ref: /g).length, 3)
  assert.match(script.search('zzzqqq'), /^No match/)
  assert.throws(() => script.search('  '), /empty/)
  assert.throws(() => script.search('x'.repeat(501)), /limit is 500/)
})

const origins = hits => [...hits.matchAll(/\] (turn \d+, .*)/g)].map(match => match[1])

function chores(given, turns = 30) {
  for (let turn = 0; turn < turns; turn++) given.turn(prose(80, turn)).answer(prose(300, turn))
  return given
}

test('a question finds its answer, and not itself', () => {
  const question = 'What was the connection pool timeout?'
  const asked = chores(new Script().turn('Look.').call('bash', { command: 'cat db.yml' }, 'pool:\n  timeout: 4711'))
  assert.equal(origins(asked.turn(question).search(question))[0], 'turn 1, result of bash')
})

test('of conflicting answers the latest comes first, and what is out of view before what is in it', () => {
  const moved = chores(new Script().turn('Find it.').answer('config.ts is in src.'))
  chores(moved.turn('Tidy up.').answer('As you asked, I have moved config.ts from there to the lib/settings folder.'))
  assert.deepEqual(origins(moved.search('where is config.ts now')), ['turn 32, assistant', 'turn 1, assistant'])
  moved.folded().turn('Next.').answer('I opened config.ts.')
  assert.equal(origins(moved.search('config.ts')).at(-1), 'turn 63, assistant')
})

test('an answer is found by the words of the question before it, and a result by those of its call', () => {
  const talk = chores(new Script().turn('Which harbour does the ferry leave from?').answer('From Oban, at nine.'))
  chores(talk.turn('Go.').call('bash', { command: 'npm run compile' }, 'TS2322: bad type', true).answer())
  assert.match(talk.search('ferry harbour'), /From Oban/)
  assert.match(talk.search('the compile error before the fix'), /TS2322/)
})

test('search says when there are more hits, and filters narrow them', () => {
  const runs = new Script()
  for (let turn = 1; turn <= 30; turn++) {
    runs.turn('Test.').call('read', { file_path: `logs\\Run${turn}.txt` }, `FAILED case ${turn}`)
    runs.answer(turn === 4 ? 'One FAILED.' : 'Done.')
  }
  assert.match(runs.search('FAILED'), /There are more\. Add words, or narrow by turn/)
  assert.match(runs.search('which cases have FAILED so far?'), /There are more/)
  const narrowed = [
    [runs.search('FAILED', { turn: '7-8' }), ['turn 8, result of read', 'turn 7, result of read']],
    [runs.search('FAILED speaker:Assistant'), ['turn 4, assistant']],
    [runs.search('FAILED', { file: 'logs/run12.txt' }), ['turn 12, result of read']],
  ]
  for (const [hits, expected] of narrowed) {
    assert.deepEqual(origins(hits).slice(0, expected.length), expected)
    assert.doesNotMatch(hits, /There are more/)
  }
  assert.throws(() => runs.search('FAILED', { turn: 'last' }), /turn must be a number/)
  assert.throws(() => runs.search('FAILED speaker:me'), /speaker must be one of user, assistant, tool/)
})

test('search says when its hits are only loose', () => {
  assert.match(script.search('the price of zebra saddles in Mombasa'), /^Only loose matches/)
  assert.doesNotMatch(script.search('price'), /loose/)
})

test("a digest's words find its span", () => {
  const digested = new Script().turn('Go.').call('bash', {}, 'p99 4100').answer()
  digested.noted({ toolEvidence: ['Latency comes from lock contention'] })
  assert.match(
    digested.search('why is latency high'),
    /^\[ref: dshcs:digest:1 offset: 0\] turn 1, digest\n\| .*contention/,
  )
})

test('a word of one Chinese character is found, and a short English one not inside others', () => {
  const pets = new Script()
    .turn('我女儿养了一只狗，叫豆豆。')
    .answer('The application location.')
    .turn('A cat.')
    .answer()
  assert.equal(origins(pets.search('我的狗叫什么'))[0], 'turn 1, user')
  assert.deepEqual(origins(pets.search('cat')), ['turn 2, user'])
})

test('copies of a hit are shown once, and do not count as more', () => {
  const twice = new Script().turn('Go.').call('bash', {}, 'zebra down').call('bash', {}, 'zebra down').answer()
  assert.match(twice.search('zebra'), /^.*\n\| zebra down$/)
})
