import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { globSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { zstdCompressSync } from 'node:zlib'
import { ROOT } from '../support/cli.ts'
import { clock } from '../support/clock.ts'
import { FORMAT, open, SMALL } from '../support/host.ts'
import { Provider } from '../support/provider.ts'
import { replay } from '../support/replay.ts'
import { scratch } from '../support/scratch.ts'
import { generatedSet, longTranscript } from './generated.ts'
import { ARMS, measure } from './measure.ts'
import { armsOf, parseOptions } from './options.ts'
import { formatReport, summarise } from './report.ts'
import { readTranscript } from './transcript.ts'

const lines = records => records.map(record => `${JSON.stringify(record)}\n`).join('')

function file(name, content) {
  const path = join(scratch(), name)
  writeFileSync(path, content)
  return path
}

const bench = (...args) =>
  spawnSync(process.execPath, ['--import', './test/support/dsh/current.js', 'test/bench/main.ts', ...args], {
    cwd: ROOT,
    encoding: 'utf8',
  })
const user = { t: 1, role: 'user', text: 'Go' }
const call = (id, args = {}) => ({
  t: 2,
  role: 'assistant',
  text: '',
  calls: [{ id, name: 'edit', arguments: JSON.stringify(args) }],
})
const result = (id, text = 'ok') => ({ t: 3, role: 'tool', id, text, isError: false })
const answer = { t: 4, role: 'assistant', text: 'Done' }

test('a prefix is billed as a hit, strictly only a whole request, and nothing after the lifetime', async () => {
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
  ]) {
    await assert.rejects(provider.serve({ messages }), cause)
  }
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

test('we cost less than native compaction and keep more in view, and the parts add up to the bill', async () => {
  const longest = generatedSet().find(({ name }) => name === 'factory')
  const [ours, compacted] = [
    await measure(longest, { invariants: true }, 'flash'),
    await measure(longest, ARMS['native-100k'], 'flash'),
  ]
  assert.ok(ours.cost < compacted.cost && ours.peak <= 180_000)
  assert.ok(ours.prompts.missed.length < compacted.prompts.missed.length)
  for (const run of [ours, compacted]) {
    assert.ok(run.folds > 0 && Math.abs(run.cost - run.replayed - (run.folds * 6400 * (0.3 + 20 * 0.006)) / 1e6) < 1e-9)
    assert.ok(Math.abs(Object.values(run.parts).reduce((a, b) => a + b) - run.cost) < 1e-9)
  }
})

test('two replays give their messages the same ids', async () => {
  const ids = async () => {
    const { host, chat } = await replay([user, call('a'), result('a'), answer])
    const found = chat.session.deriveMessages().map(message => message.id)
    await host.stop()
    return found
  }
  assert.deepEqual(await ids(), await ids())
})

test('each native arm starts to compact where its name says', async () => {
  const steps = Array.from({ length: 90 }, (_, at) => [call(`${at}`), result(`${at}`, 'and '.repeat(1500))])
  const transcript = { records: [user, ...steps.flat(), answer], setup: { window: 450_000 } }
  const peakOf = async arm => Math.max(...(await measure(transcript, ARMS[arm], 'flash')).sizes)
  const whole = 146_000
  // From log format 4 on, DSH leaves room for DeepSeek's longest reply and for its own summary.
  const starts = { native: FORMAT >= 4 ? 450_000 - 256_000 - 65_536 : whole, 'native-100k': 100_000 }
  for (const [arm, start] of Object.entries(starts)) {
    const peak = await peakOf(arm)
    assert.ok(Math.abs(peak - start) < 3000, `${arm} peaks at ${peak}`)
  }
})

test('a DSH log, plain or in zstd frames, is read as first said, whatever was folded', async t => {
  const { host, chat } = await open(t, { config: SMALL })
  await chat.fold()
  await host.ctx.sessions.flush(chat.session)
  const [path] = globSync(join(host.root, 'sessions/**/session*.jsonl'))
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
    [lines([user, { ...answer, t: 1_767_225_600 }]), /:2: .*t: expected epoch milliseconds/],
    [lines([answer]), /:1: a transcript starts with a user record/],
    ['t,role,text\n1,user,Go\n', /:1: expected one JSON record a line/],
    [lines([{ type: 'session', version: 9 }]), /:1: log format 9 is unknown/],
  ]) {
    assert.throws(
      () => readTranscript(file('talk.jsonl', content)),
      error => error.message.includes('talk.jsonl') && message.test(error.message),
    )
  }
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
    [['--reacting', '--chain'], /--reacting does not take --chain/],
  ]) {
    const { status, stderr } = bench(...args)
    assert.deepEqual([status, message.test(stderr)], [1, true])
  }
})

const armsFor = line => armsOf(parseOptions(line.split(' ')).values)

test('the options for side replies reach every arm, and those not given are left out', async () => {
  for (const [line, side] of [
    ['--chain', {}],
    ['--thinking 0 --tokens-per-second 22.5', { thinking: 0, tokensPerSecond: 22.5 }],
    ['--digest-seconds 75 --digests-fail --config {}', { seconds: 75, fails: true }],
    ['--thinking 9000 --plugin index.ts', { thinking: 9000 }],
  ]) {
    const arms = Object.values(await armsFor(line.replace('index.ts', ROOT)))
    assert.ok(arms.length >= Object.keys(ARMS).length)
    for (const arm of arms) assert.deepEqual(arm.side, side)
  }
})

test('a bad option for side replies is named, with what it takes', async () => {
  for (const [line, message] of [
    ['--thinking 1.5', /--thinking takes a whole number of tokens, 0 or more, not "1.5"/],
    ['--thinking=', /--thinking takes/],
    ['--tokens-per-second 0', /--tokens-per-second takes a number above 0/],
    ['--digest-seconds=-1', /--digest-seconds takes a number of seconds/],
    ['--digest-seconds 40s', /not "40s"/],
    ['--digest-seconds 40 --tokens-per-second 60', /only one/],
  ]) {
    await assert.rejects(armsFor(line), message)
  }
})

test('waiting is summed, and only a conversation over 2% above native is dearer', async () => {
  const native = await measure({ records: [user, answer] }, ARMS.native, 'flash')
  const run = (ratio, waiting) => ({ ...native, cost: native.cost * ratio, waiting })
  const natives = [native, native, native]
  const ours = summarise([run(0.5, 500.2), run(1.019, 57), run(1.021, undefined)], natives)
  assert.deepEqual([ours.waiting, ours.dearer], [557.2, 1])

  const routes = { flash: { arms: { native: summarise(natives, natives), ours }, transcripts: [] } }
  const report = formatReport({ routes, skipped: { empty: [], repeated: [], unusable: [] } })
  const cells = start =>
    report
      .split('\n')
      .find(line => line.startsWith(start))
      .split(/ *\| */)
  const cell = column => cells('| ours')[cells('| Route').indexOf(column)]
  assert.deepEqual([cell('Waiting'), cell('Dearer')], ['557 s', '1'])
})
