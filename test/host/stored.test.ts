import assert from 'node:assert/strict'
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { assertNothingLost, assertSound } from '../support/audit.ts'
import { Host, SMALL } from '../support/host.ts'
import { migrate } from '../support/newer/migrate.ts'
import { packetOf, wantedRefs } from '../support/provider.ts'
import { scratch } from '../support/scratch.ts'

// Each fixture was written by the release that brought its version. Every later one must pass with it unchanged.
const fixture = (version, name) => new URL(`../fixtures/format-${version}/${name}`, import.meta.url)
const ID = 'session-stored'

async function resume(t, version, format, change = log => log) {
  const root = scratch()
  const path = join(root, 'sessions/--project--', ID, 'session.jsonl')
  cpSync(fixture(version, 'sidecar.json'), join(root, 'storages/dsh_context_steady.json'))
  cpSync(fixture(version, 'session.jsonl'), path)
  writeFileSync(path, change(readFileSync(path, 'utf8')))
  if (format > 0) {
    const [{ createdAt }, ...events] = readFileSync(path, 'utf8')
      .trim()
      .split('\n')
      .map(line => JSON.parse(line))
    writeFileSync(
      join(root, `${ID}.v${format}.json`),
      JSON.stringify({ header: { version: format, id: ID, createdAt }, events: migrate(events, format) }),
    )
  }
  const host = await Host.start({ root, format, storage: true, config: SMALL })
  t.after(() => host.stop())
  return host.resume(ID, 'anthropic')
}

for (const [version, format] of [1, 2].flatMap(each => [0, 3, 4].map(logFormat => [each, logFormat]))) {
  const when = format === 0 ? 'as written' : `after an upgrade to log format ${format} renumbers every seq`
  test(`a stored log and sidecar of version ${version} open whole ${when}`, async t => {
    const chat = await resume(t, version, format)
    const pages = JSON.parse(readFileSync(fixture(version, 'pages.json'), 'utf8'))
    for (const [ref, page] of Object.entries(pages)) {
      assert.equal(await chat.tool('expand', { ref, maxChars: 160 }), page, ref)
    }
    const { packetOnSurface, stubs, digests, restoredDigests, problems } = await chat.status()
    assert.deepEqual(
      [packetOnSurface, stubs > 0, digests > 5, restoredDigests, problems],
      [true, true, true, digests, []],
    )
    assert.match((await chat.command('/context-diet')).text, /keep 2,/)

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
    assert.equal(wantedRefs(provider.side[0])[0], 'dshcs:digest:6')
    // A result is priced lower on format 4, so there the older shadow prices leave the host's gauge a little under its
    // meter.
    await (format < 4 ? assertSound : assertNothingLost)(chat)
  })
}

test('a packet record from a newer version is reported, and folding goes on and loses no text', async t => {
  const chat = await resume(t, 1, 0, log => log.replaceAll('{\\"version\\":1,', '{\\"version\\":3,'))
  await chat.fold()
  assert.match(packetOf(chat.host.provider.last), /Keep amounts in cents/)
  assert.match((await chat.status()).problems.join(), /from a newer version/)
  await assertNothingLost(chat)
})

test('the quotes in a stored record and row of version 2 still act', async t => {
  const chat = await resume(t, 2, 0)
  assert.match(JSON.stringify(chat.packets.at(-1).data.content), /rotate the certificate/)
  await chat.fold()
  assert.match(packetOf(chat.host.provider.last), /north, south, east/)
  assert.doesNotMatch(packetOf(chat.host.provider.last), /rotate the certificate/)
})

for (const format of [0, 3, 4]) {
  test(`stored pins of every kind mean the same on log format ${format}`, async t => {
    const chat = await resume(t, '2-pins', format)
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
    assert.match(packet, /found: The host is db-7$/m)
  })
}
