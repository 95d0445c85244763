import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { zstdCompressSync } from 'node:zlib'
import { zipSync } from 'fflate'
import { Cli, ROOT } from '../support/cli.ts'
import { emit, FORMAT, Host } from '../support/host.ts'
import { Provider } from '../support/provider.ts'
import { scratch } from '../support/scratch.ts'
import { listen } from '../support/server.ts'
import { until, Web } from '../support/web.ts'
import { collect } from './collect.ts'
import { measureOwnSteps } from './fork.ts'
import { ARMS, measure } from './measure.ts'
import { chain, readTranscript } from './transcript.ts'

const lines = rows => rows.map(row => `${JSON.stringify(row)}\n`).join('')
const rowsOf = log => log.trimEnd().split('\n').map(JSON.parse)
const packed = log => Buffer.concat(log.split(/(?<=\n)/).map(line => zstdCompressSync(line)))
const namesIn = (...paths) => collect(paths).transcripts.map(transcript => transcript.name)

function withHeader(log, changes) {
  const [header, ...events] = rowsOf(log)
  return lines([{ ...header, ...changes }, ...events])
}

/** A new folder with `files`, which are contents by path. */
function folder(files) {
  const root = scratch()
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), content)
  }
  return root
}

const fileOf = (name, content) => join(folder({ [name]: content }), name)

function bench(...args) {
  const command = [
    '--import',
    './test/support/dsh/current.js',
    'test/bench/main.ts',
    '--routes',
    'flash',
    '--arms',
    'ours',
    ...args,
  ]
  return spawnSync(process.execPath, command, { cwd: ROOT, encoding: 'utf8' })
}

/** The logs that the real loop writes while `act` runs, by id. */
async function record(act) {
  const host = await Host.start({ plugin: false })
  await act(host)
  await host.stop()
  const logs = globSync(join(host.root, 'sessions/**/session*.jsonl')).map(path => readFileSync(path, 'utf8'))
  return Object.fromEntries(logs.map(log => [rowsOf(log)[0].id, log]))
}

/** As `host.fork` does it, but for a conversation whose id the test chooses. */
function forkOf({ id: parentSession, events }) {
  const seed = [...events]
  if (FORMAT === 0) return { inherited: { seed }, meta: { parentSession, seedLength: seed.length } }
  return { inherited: { seed, inheritedEventCount: seed.length }, meta: { parentSession, isSeeded: true } }
}

const logs = await record(async host => {
  const long = await host.chat({ id: 'long' })
  await long.work(3)
  await (await host.chat({ id: 'short' })).work(1)
  const fork = id => host.chat({ id, ...forkOf(long) })
  await (await fork('forked')).work(1)
  await fork('unused')
})
const [header] = rowsOf(logs.short)
const transcript = lines([
  { t: 1, role: 'user', text: 'Go' },
  { t: 2, role: 'assistant', text: 'Done' },
])

test("the sessions folder, a project's, or any above them gives every conversation below it", () => {
  const home = folder({
    '.dsh/sessions/--work-a [old]--/long/session.jsonl.zstd': packed(logs.long),
    '.dsh/sessions/--work-b--/short/session.jsonl': logs.short,
    '.dsh/sessions/--work-b--/short/notes.jsonl': 'not a log',
  })
  assert.deepEqual(namesIn(join(home, '.dsh')), ['long', 'short'])
  assert.deepEqual(namesIn(join(home, '.dsh/sessions')), ['long', 'short'])
  assert.deepEqual(namesIn(join(home, '.dsh/sessions/--work-a [old]--')), ['long'])
  assert.throws(() => collect([scratch()]), /the folder holds no DSH log/)
})

test('a folder of transcripts gives its own, and not those in a folder below', () => {
  const root = folder({ 'b.jsonl': transcript, 'a.jsonl': transcript, 'more/c.jsonl': transcript, 'README.md': '' })
  assert.deepEqual(namesIn(root), ['a', 'b'])
})

test('the report has a total, counts the empty conversations, and names a damaged log', () => {
  const { status, stdout } = bench(
    folder({
      'p/long/session.jsonl.zstd': packed(logs.long),
      'p/short/session.jsonl.zstd': packed(logs.short),
      'p/blank/session.jsonl.zstd': packed(lines([{ ...header, id: 'blank' }])),
      'p/unused/session.jsonl.zstd': packed(logs.unused),
      'p/torn/session.jsonl.zstd': packed(logs.forked).subarray(0, -9),
    }),
  )
  assert.equal(status, 0)
  const dollars = label => Number(new RegExp(`^\\| ${label}[^|]*\\| +([\\d.]+)`, 'm').exec(stdout)[1])
  assert.ok(Math.abs(dollars('1 long') + dollars('2 short') - dollars('Total')) < 0.0002)
  assert.match(stdout, /Skipped 2 empty conversations\./)
  assert.match(stdout, /Skipped 1 file that could not be used:\n- .*torn.session\.jsonl\.zstd:\d+: .*cut off/)
  assert.match(stdout, /^At flash prices, the plugin would have .* over 2 conversations\.\n/)
})

test('a conversation is named by its latest title, on one line', () => {
  const titled = (...titles) => {
    const rows = rowsOf(logs.short)
    const { seq, time } = rows.at(-1)
    const events = titles.map((title, at) => ({ type: 'session/title', seq: seq + at + 1, time, data: { title } }))
    return fileOf('session.jsonl', lines([...rows, ...events]))
  }
  assert.deepEqual(namesIn(titled('Go on', 'Fix the\nlogin | page')), ['Fix the login page'])
  assert.deepEqual(namesIn(titled('长'.repeat(60))), [`${'长'.repeat(47)}…`])
  assert.deepEqual(namesIn(titled(' ')), ['short'])
})

test('a log that native DSH cannot replay is named, and the others still count', () => {
  const tooSmall = logs.long.replace(/"contextWindow":\d+/g, '"contextWindow":100')
  const { stdout } = bench('--json', folder({ 'long/session.jsonl': tooSmall, 'short/session.jsonl': logs.short }))
  const { routes, skipped } = JSON.parse(stdout)
  assert.deepEqual(
    routes.flash.transcripts.map(({ name }) => name),
    ['short'],
  )
  assert.match(skipped.unusable.join(), /long.session\.jsonl: .*the replay failed/)
})

test('with nothing to replay, the error says why', () => {
  assert.throws(() => collect([folder({ 'a/session.jsonl': lines([header]) })]), /has no finished step/)
})

test("of the formats in one conversation's folder only the newest counts, even if it cannot be read", () => {
  const inFormat = (log, version) => packed(withHeader(log, { id: 'same', version }))
  const files = {
    'same/session.jsonl.zstd': inFormat(logs.long, 0),
    'same/session.v3.jsonl.zstd': inFormat(logs.long, 3),
    'same/session.v4.jsonl.zstd': inFormat(logs.short, 4),
  }
  const root = folder(files)
  for (const paths of [[root], Object.keys(files).map(path => join(root, path))]) {
    const { transcripts, skipped } = collect(paths)
    assert.deepEqual(
      transcripts.map(({ path }) => path),
      [join(root, 'same/session.v4.jsonl.zstd')],
    )
    assert.equal(skipped.repeated.length, 2)
  }
  const newer = folder({ ...files, 'same/session.v10.jsonl.zstd': inFormat(logs.short, 10) })
  assert.throws(() => collect([newer]), /log format 10 is unknown/)
})

test('a conversation given twice counts once, in the copy that goes furthest', () => {
  const rows = rowsOf(logs.long)
  const earlier = lines(rows.slice(0, rows.findIndex(row => row.type === 'turn/end') + 1))
  const root = folder({ 'earlier.jsonl': earlier, 'long/session.jsonl': logs.long, 'talk.jsonl': transcript })
  assert.deepEqual(
    collect([root, join(root, 'talk.jsonl')]).transcripts.map(({ name, records }) => [name, records.length]),
    [
      ['long', 12],
      ['talk', 2],
    ],
  )
})

test('a fork keeps the history that it inherited, and pays only for its own steps', async () => {
  const [parent, fork] = collect([fileOf('a.jsonl', logs.long), fileOf('b.jsonl', logs.forked)]).transcripts
  const [before, own] = [await measure(parent, ARMS.native, 'flash'), await measureOwnSteps(fork, ARMS.native, 'flash')]
  const whole = await measure(fork, ARMS.native, 'flash')
  assert.deepEqual([fork.name, own.sizes], ['forked (fork)', whole.sizes.slice(-2)])
  assert.ok(Math.abs(before.cost + own.cost - whole.cost) < 1e-9)
  assert.equal(chain([parent, fork]).records.length, fork.records.length)
})

test("the web UI's export is read with its subagent, and is the same conversation as the stored one", async t => {
  const task = { description: 'Count', prompt: 'Count the files.', run_in_background: false }
  const replies = [{ calls: [{ name: 'subagent', args: task }] }]
  const server = await listen(new Provider({ script: () => replies.shift() ?? { text: 'Done.' } }))
  t.after(() => server.close())
  const cli = new Cli(server.url)
  await cli.add('web')
  const web = await Web.start(cli)
  t.after(() => web.stop())
  const id = await web.create('Parent')
  await web.say(id, 'Delegate it.')
  // On DSH 0.2 the subagent may still be at work.
  await until(() => collect([cli.home]).transcripts.length === 2, 'the subagent to answer')
  const response = await web.fetch(`/api/session.export?sessionId=${id}&includeDescendants=true`)
  const zip = fileOf(`dsh-session-${id}.zip`, await response.bytes())

  const { transcripts } = collect([zip])
  // DSH 0.2 adds a line of its own to a subagent's task.
  const prompts = transcripts.map(
    ({ records }) => records.find(({ role, context }) => role === 'user' && !context).text.split('\n')[0],
  )
  assert.deepEqual(prompts, ['Delegate it.', 'Count the files.'])
  assert.match(transcripts[1].name, /\(subagent\)$/)
  assert.equal(namesIn(dirname(zip)).length, 2)
  assert.equal(namesIn(cli.home).length, 2)
  assert.equal(namesIn(zip, cli.home).length, 2)
})

test('a zip that is cut off, or holds no log, says so', () => {
  const zip = zipSync({ 'session.jsonl': Buffer.from(logs.short), 'media/a.png': Buffer.from('image') })
  assert.deepEqual(namesIn(fileOf('a.zip', zip)), ['short'])
  assert.throws(() => collect([fileOf('a.zip', zip.subarray(0, -40))]), /a\.zip: the zip is damaged or cut off/)
  assert.throws(() => collect([fileOf('a.zip', zipSync({ 'a.txt': zip }))]), /a\.zip: the zip holds no DSH log/)
})

const PEOPLE = ['user', 'im', 'user-question-reply']
const OTHERS = ['subagent-report', 'subagent-settled', 'goal', 'coordinator', 'agent-message', 'plugin:schedule']

/** A conversation with one turn opened by each kind of source. */
async function openedByEach() {
  const { each } = await record(async host => {
    const chat = await host.chat({ id: 'each' })
    for (const kind of [...PEOPLE, ...OTHERS]) {
      await chat.say(`This turn was opened by ${kind}`, [emit({ text: 'ok' })], { kind })
    }
  })
  return readTranscript(fileOf('session.jsonl', each))
}

test('every message that no person wrote is marked as context', async () => {
  const { records } = await openedByEach()
  const openers = records
    .filter(({ role }) => role === 'user')
    .map(({ text, context }) => [text.split(' ').pop(), context])
  assert.deepEqual(openers, [...PEOPLE.map(kind => [kind, false]), ...OTHERS.map(kind => [kind, true])])
})

test("a turn opened by a subagent's report, a goal or a coordinator is replayed, but is no prompt", async () => {
  const { prompts, sizes } = await measure(await openedByEach(), ARMS.native, 'flash')
  assert.deepEqual([prompts.of, sizes.length], [PEOPLE.length, 2 * (PEOPLE.length + OTHERS.length)])
})

test("another agent's log is not a DSH log", () => {
  const timestamp = '2026-01-05T09:00:00.000Z'
  const message = { role: 'user', content: 'Go' }
  const others = {
    pi: lines([
      { type: 'session', version: 3, id: 'a', timestamp, cwd: '/work' },
      { type: 'message', id: 'b', parentId: null, timestamp, message },
    ]),
    'early pi': lines([{ type: 'session', id: 'a', timestamp, cwd: '/work' }]),
    'Claude Code': lines([{ type: 'user', uuid: 'a', sessionId: 'b', timestamp, message }]),
    Codex: lines([{ timestamp, type: 'session_meta', payload: { id: 'a' } }]),
    'one JSON document': JSON.stringify({ sessionId: 'a', messages: [message] }, null, 2),
  }
  for (const [agent, log] of Object.entries(others)) {
    assert.throws(() => collect([fileOf('other.jsonl', log)]), /other\.jsonl:1: .*not a DSH log/s, agent)
  }
})
