import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { assertNothingLost, assertSound, originalsOf, resultRefOf } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { ROOT } from '../support/dsh/releases.js'
import { emit, FORMAT, Host, open, settle, SMALL } from '../support/host.ts'
import { itemsShown, occurrences, packetOf, textOf, wantedRefs } from '../support/provider.ts'
import { scratch } from '../support/scratch.ts'
import { layerOf } from '../support/script.ts'
import { NEEDS_NEWEST, NEWEST } from './upgrade.ts'

// Each fixture was written by the release that brought its version. Every later one must pass with it unchanged.
const fixture = (version, name) => new URL(`../fixtures/format-${version}/${name}`, import.meta.url)
const ID = 'session-stored'

/** The fixtures are in log format 0. A later DSH migrates one as it opens it, which renumbers every seq. */
async function resume(t, version, change = log => log) {
  const root = scratch()
  const path = join(root, 'sessions/--project--', ID, 'session.jsonl')
  cpSync(fixture(version, 'sidecar.json'), join(root, 'storages/dsh_context_steady.json'))
  cpSync(fixture(version, 'session.jsonl'), path)
  writeFileSync(path, change(readFileSync(path, 'utf8')))
  const host = await Host.start({ root, storage: true, config: SMALL })
  t.after(() => host.stop())
  return host.resume(ID, 'anthropic')
}

for (const version of [1, 2, 3]) {
  test(`a stored log and sidecar of version ${version} open whole`, async t => {
    const chat = await resume(t, version)
    assert.equal(chat.session.header.version, FORMAT)
    const pages = JSON.parse(readFileSync(fixture(version, 'pages.json'), 'utf8'))
    for (const [ref, page] of Object.entries(pages)) {
      assert.equal(await chat.tool('expand', { ref, maxChars: 160 }), page, ref)
    }
    const { packetOnSurface, stubs, digests, restoredDigests, problems } = await chat.status()
    assert.deepEqual(
      [packetOnSurface, stubs > 0, digests > 5, restoredDigests, problems],
      [true, true, true, digests, []],
    )
    // The log has this setting under the command's first name, context-diet.
    assert.match((await chat.command('/context-steady')).text, /keep 2,/)

    await chat.fold()
    const { provider } = chat.host
    for (const text of [
      'Keep amounts in cents. 金额一律用分。',
      'Stored decision of 1.',
      'Stored decision of 2.1.',
      'Stored decision of 5.',
    ]) {
      assert.ok(packetOf(provider.last).includes(text), text)
    }
    // The stored digests may have been enough for that fold.
    while (provider.side.length === 0) await chat.fold()
    assert.equal(wantedRefs(provider.side[0])[0], 'dshcs:digest:6')
    // A result is priced lower on format 4, so there the older shadow prices leave the host's gauge a little under its
    // meter.
    await (FORMAT < 4 ? assertSound : assertNothingLost)(chat)
  })
}

test('a packet record from a newer version is reported, and folding goes on and loses no text', async t => {
  const chat = await resume(t, 1, log => log.replaceAll('{\\"version\\":1,', '{\\"version\\":4,'))
  await chat.fold()
  assert.match(packetOf(chat.host.provider.last), /Keep amounts in cents/)
  assert.match((await chat.status()).problems.join(), /from a newer version/)
  await assertNothingLost(chat)
})

test('the quotes in a stored record and row of version 2 still act', async t => {
  const chat = await resume(t, 2)
  assert.match(JSON.stringify(chat.packets.at(-1).data.content), /rotate the certificate/)
  await chat.fold()
  assert.match(packetOf(chat.host.provider.last), /north, south, east/)
  assert.deepEqual(packetOf(chat.host.provider.last).match(/rotate the certificate.*/g), [
    'rotate the certificate (closed in turn 4)',
  ])
})

test('the ids, closings and needs in a stored record and row of version 3 still act', async t => {
  const chat = await resume(t, 3)
  assert.equal((await chat.status()).pendingDigests, 0)
  await chat.command('/context-steady now')
  await chat.say('Back.')
  const { provider } = chat.host
  assert.deepEqual([chat.packets.length, provider.side.length], [2, 0])
  const lines = packetOf(provider.last).split('\n')
  for (const line of [
    '[n2] Stored risk: the disk may be full (closed in turn 2: disproved)',
    '[n3] Stored step: rotate the certificate (closed in turn 4: rotated)',
    '[n4] Keep amounts in cents. (turn 1)',
    '[n5] Always deploy after each change. (turn 1) (ended or changed in turn 4, by these words: "No more deploys.")',
    '[n8] Stored decision of 3.',
    'Stored outline of three parts: north, south, east.',
    'The stored output.',
  ]) {
    assert.ok(lines.includes(line), line)
  }
})

test('stored pins of every kind keep their meaning', async t => {
  const chat = await resume(t, '2-pins')
  await chat.say('Back.')
  assert.match(chat.host.provider.last.messages.at(-1).content, /^\[context-steady pins: added 6\. /)
  await chat.fold()
  const packet = packetOf(chat.host.provider.last)
  assert.deepEqual(packet.match(/(?<= pin=)\d>.*(?=<)|(?<=data .*\n```\n).*/g), [
    '1>Keep amounts in cents.',
    '2>Which port? 用哪个端口？',
    'Take 8443.',
    'listen 8443',
    '5>The port is 8443',
    '6>2',
  ])
  assert.match(packet, /^Found:\n\[n\d+\] The host is db-7\n(?!\[n)/m)
})

/**
 * Written on DSH 0.1.0: a conversation that continues one and mentions another, both since deleted, with `rule`, `end`
 * and `restore`; its subagent; and one whose `continue` still waits for a first message.
 */
async function resumeCarried(t, name, options) {
  const root = scratch()
  for (const each of ['continued', 'subagent', 'waiting']) {
    cpSync(fixture('3-carried', `${each}.jsonl`), join(root, `sessions/--project--/session-${each}/session.jsonl`))
  }
  const host = await Host.start({ root, config: SMALL, ...options })
  t.after(() => host.stop())
  const chat = await host.resume(`session-${name}`)
  assert.equal(chat.session.header.version, FORMAT)
  await chat.say('Back.')
  assert.deepEqual([chat.failures, host.provider.refusals], [[], []])
  return chat
}

const assertHolds = (text, wanted) =>
  assert.deepEqual(
    wanted.filter(each => !text.includes(each)),
    [],
    text,
  )

for (const [how, options] of Object.entries({ with: {}, without: { plugin: false } })) {
  test(`what was carried, inherited or ended reaches the model ${how} the plugin`, async t => {
    for (const [name, wanted] of Object.entries({
      continued: ['Port the billing module.', 'Audit the login page.', 'no longer holds: "Always use npm."'],
      subagent: ['Run the tests with make check.', "The user's rule: Answer in French."],
    })) {
      const { last } = (await resumeCarried(t, name, options)).host.provider
      assertHolds(textOf(last), wanted)
      assert.equal(last.messages.findLast(message => message.role === 'user').content, 'Back.', 'nothing is told again')
    }
  })
}

test('stored carried records and verdicts still act in the next packet', async t => {
  const chat = await resumeCarried(t, 'continued')
  await chat.fold()
  const packet = packetOf(chat.host.provider.last)
  assertHolds(layerOf(packet, 'user_words'), ['Port the billing module.', 'pin=1>Run the tests with make check.'])
  assertHolds(layerOf(packet, 'checkpoint'), ['Audit the login page.', 'Leave the cookies alone.'])
  assert.deepEqual(
    ['Never use uv.', 'Always use npm.', 'Answer in French.'].map(rule => {
      const [, line] = itemsShown(chat.host.provider.last).find(([, text]) => text.startsWith(rule))
      return line.includes('ended by the user')
    }),
    [false, true, false],
  )
  await assertSound(chat)
})

test('a stored continue that still waits goes with the first message, and opens without the plugin', async t => {
  await resumeCarried(t, 'waiting', { plugin: false })
  const chat = await resumeCarried(t, 'waiting')
  assert.equal(occurrences(chat.host.provider.last, '<user>Run the tests with make check.</user>'), 1)
})

test(`folds, stubs and pins that we write here open whole on DSH ${NEWEST.name}`, NEEDS_NEWEST, async t => {
  const config = { ...SMALL, keepTurns: 1 }
  const { host, chat, provider } = await open(t, { route: 'anthropic', config, storage: true })
  await chat.say('Which port?', [emit({ text: 'listen 8443' })])
  const results = () => originalsOf(chat).filter(({ event }) => event.type === 'tool/result')
  for (const pin of ['Keep amounts in cents.', resultRefOf(results()[0].message)]) {
    assert.equal((await chat.command(`/context-steady pin ${pin}`)).kind, 'success')
  }
  await chat.fold()
  await chat.work(3, 3000)
  clock.advance(10)
  await chat.say('Back.')
  await settle()

  const before = await chat.status()
  const sent = provider.last.messages
  assert.match(JSON.stringify(sent), /<context_packet>.*\[context-steady stub/)
  const refs = [...results().map(({ message }) => resultRefOf(message)), 'dshcs:digest:1', 'dshcs:digest:2']
  const pages = await Promise.all(refs.map(ref => chat.expandAll(ref)))
  await host.stop()

  const job = JSON.stringify({ root: host.root, id: chat.id, config, refs })
  const args = ['--import', './test/support/dsh/current.js', 'test/versions/reopen.ts', job]
  const env = { ...process.env, DSH_HOST: NEWEST.name }
  const after = JSON.parse(execFileSync(process.execPath, args, { cwd: ROOT, env, encoding: 'utf8' }))

  assert.deepEqual([after.format, after.troubles], [NEWEST.format, []])
  assert.deepEqual(after.pages, pages)
  const { stubs, digests, restoredDigests } = after.status
  const paidFor = new Set(provider.side.flatMap(wantedRefs)).size
  assert.deepEqual([stubs, digests, restoredDigests], [before.stubs, before.digests, paidFor])
  // The system prompt is each host's own.
  assert.deepEqual(after.messages.slice(1, sent.length), sent.slice(1))
  assert.match(after.packet, /pin=1>Keep amounts in cents\.<[^]*```\nlisten 8443\n```/)
})
