import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { globSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { zstdCompressSync } from 'node:zlib'
import { ROOT } from '../support/cli.ts'
import { clock } from '../support/clock.ts'
import { open, SMALL } from '../support/host.ts'
import { Provider } from '../support/provider.ts'
import { replay } from '../support/replay.ts'
import { scratch } from '../support/scratch.ts'
import { generatedSet, longTranscript } from './generated.ts'
import { ARMS, measure } from './measure.ts'
import { readTranscript } from './transcript.ts'

const lines = records => records.map(record => `${JSON.stringify(record)}\n`).join('')

function file(name, content) {
  const path = join(scratch(), name)
  writeFileSync(path, content)
  return path
}

const bench = (...args) =>
  spawnSync(process.execPath, ['--import', 'tsx', 'test/bench/main.ts', ...args], { cwd: ROOT, encoding: 'utf8' })
const user = { t: 1, role: 'user', text: 'Go' }
const call = (id, args = {}) => ({
  t: 2,
  role: 'assistant',
  text: '',
  calls: [{ id, name: 'edit', arguments: JSON.stringify(args) }],
})
const result = (id, text = 'ok') => ({ t: 3, role: 'tool', id, text, isError: false })
const answer = { t: 4, role: 'assistant', text: 'Done' }

test('the provider bills a prefix as a hit, strictly only a whole request, and nothing after the lifetime', async () => {
  const provider = new Provider({ lifetime: 5 })
  const ask = (...texts) => provider.serve({ model: 'm', messages: texts.map(content => ({ role: 'user', content })) })
  const { tokens: header } = await ask()
  await ask('a', 'b')
  const [extended, edited] = [await ask('a', 'b', 'c'), await ask('a', 'x')]
  assert.deepEqual(
    [extended.hit, extended.strictHit, edited.hit, edited.strictHit].map(tokens => tokens - header),
    [10, 10, 5, 0],
  )
  clock.advance(6)
  assert.equal((await ask('a', 'b')).hit, 0)
})

test('the provider refuses what a real one refuses', async () => {
  const provider = new Provider({ window: 50, script: () => ({ reasoning: 'Hm.', calls: [{ id: 'r', name: 'x' }] }) })
  await provider.serve({ messages: [] })
  const calling = id => ({
    role: 'assistant',
    content: '',
    tool_calls: [{ id, function: { name: 'x', arguments: '{}' } }],
  })
  const [said, answered] = [
    content => ({ role: 'user', content }),
    id => ({ role: 'tool', tool_call_id: id, content: 'ok' }),
  ]
  for (const [messages, cause] of [
    [[calling('a'), said('between'), answered('a')], /must be followed/],
    [[answered('a')], /must answer a call/],
    [[said('\ud83d')], /lone surrogate/],
    [[calling('r'), answered('r')], /reasoning_content/],
    [[said('word '.repeat(60))], /maximum context length/],
  ])
    await assert.rejects(provider.serve({ messages }), cause)
})

test('a replay sends each record once and in order, interruptions and errors included', async () => {
  const { host, provider } = await replay([
    user,
    { ...user, text: 'Also' },
    call('a'),
    { ...result('a', 'no'), isError: true },
    { ...user, text: 'Stop' },
    answer,
    call('b'),
    result('b'),
    answer,
  ])
  await host.stop()
  assert.deepEqual(
    provider.last.messages.slice(1).map(message => `${message.role} ${message.content}`),
    ['user Go', 'user Also', 'assistant ', 'tool no', 'user Stop', 'assistant Done', 'tool ok'],
  )
})

test('on a generated transcript we cost less than native compaction and keep more in view, and the parts add up to the bill', async () => {
  const [coding] = generatedSet()
  const [ours, compacted] = [
    await measure(coding, { invariants: true }, 'flash'),
    await measure(coding, ARMS['native-100k'], 'flash'),
  ]
  assert.ok(ours.cost < compacted.cost && ours.peak <= 180_000)
  for (const kind of ['edits', 'prompts']) assert.ok(ours[kind].missed.length < compacted[kind].missed.length, kind)
  for (const run of [ours, compacted])
    assert.ok(Math.abs(Object.values(run.parts).reduce((a, b) => a + b) - run.cost) < 1e-9)
})

test('a DSH log, plain or in zstd frames, is read as first said, whatever was folded', async t => {
  const { host, chat } = await open(t, { config: SMALL })
  await chat.fold()
  await host.ctx.sessions.flush(chat.session)
  const [path] = globSync(join(host.root, 'sessions/**/session.jsonl'))
  const { records } = readTranscript(path)
  assert.equal(records.length, 4 * host.seed)
  const frames = Buffer.concat(
    readFileSync(path, 'utf8')
      .split(/(?<=\n)/)
      .map(line => zstdCompressSync(line)),
  )
  assert.deepEqual(readTranscript(file('session.jsonl.zstd', frames)).records, records)
  assert.throws(
    () => readTranscript(file('session.jsonl.zstd', frames.subarray(0, -9))),
    /session\.jsonl\.zstd:\d+: .*cut off/,
  )
  assert.throws(
    () => readTranscript(file('session.jsonl', readFileSync(path, 'utf8').split('\n').toSpliced(5, 1).join('\n'))),
    /session\.jsonl:6: expected event 4/,
  )
})

test('a wrong or cut-off file gets its name, line and cause', () => {
  for (const [content, message] of [
    ['', /:1: the file is empty/],
    [lines([user, answer]).slice(0, -9), /:2: the file is cut off/],
    [lines([user, call('a')]), /:2: the call "a" has no result: the file is cut off/],
    [lines([user, call('a'), result('b')]), /:3: the result "b" answers no open call/],
    [lines([user, { ...answer, t: 'noon' }]), /:2: not a transcript record: t:/],
    [lines([answer]), /:1: a transcript starts with a user record/],
    ['t,role,text\n1,user,Go\n', /:1: expected one JSON record a line/],
    [lines([{ type: 'session', version: 9 }]), /:1: log format 9 is unknown/],
  ])
    assert.throws(
      () => readTranscript(file('talk.jsonl', content)),
      error => error.message.includes('talk.jsonl') && message.test(error.message),
    )
})

test('a byte order mark, CRLF and blank lines change nothing', () => {
  const clean = lines([user, call('a'), result('a'), answer])
  assert.deepEqual(
    readTranscript(file('a.jsonl', `\ufeff${clean.replaceAll('\n', '\r\n\r\n')}`)),
    readTranscript(file('a.jsonl', clean)),
  )
})

test('the command runs a plugin given by path, prints JSON and draws the chart', () => {
  const svg = join(scratch(), 'sizes.svg')
  const { stdout, stderr } = bench(
    '--json',
    '--routes',
    'pro',
    '--arms',
    'ours',
    '--plugin',
    ROOT,
    '--config',
    JSON.stringify(SMALL),
    '--chart',
    svg,
    file('short.jsonl', lines(longTranscript(40))),
  )
  const { native, ours, ...others } = JSON.parse(stdout).routes.pro.arms
  assert.deepEqual([native.cost, ours.folds, Object.values(others)[0].folds > 0], [1, 0, true])
  assert.match(stderr, /pro: short: ours/)
  assert.equal(readFileSync(svg, 'utf8').match(/stroke-width="1.4"/g).length, 3)
})

test('the command names a bad option or path', () => {
  for (const [args, message] of [
    [['--routes', 'gpt'], /no route "gpt"/],
    [['missing.jsonl'], /missing\.jsonl: there is no such file/],
    [['--fast'], /Usage/],
  ]) {
    const { status, stderr } = bench(...args)
    assert.deepEqual([status, message.test(stderr)], [1, true])
  }
})
