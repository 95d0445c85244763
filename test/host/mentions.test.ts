import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Conversations } from '../../src/host/conversations.ts'
import { assertSound } from '../support/audit.ts'
import { emit, FORMAT, open, since, SMALL } from '../support/host.ts'
import { mention, mountMentions } from '../support/mentions.ts'
import { fillerDigester, fillerEntry, textOf } from '../support/provider.ts'
import { chinese, prose } from '../support/text.ts'

const ID = 'session-mentioned'
const TASK = 'Port the <billing> module, and keep amounts in cents ($& stays).'
const TURNS = 16

const digester = request => fillerDigester(request, ref => ({ ...fillerEntry(ref), decisions: ['Use a queue'] }))
const bytesOf = snapshot => Buffer.byteLength(JSON.stringify(snapshot).replaceAll('<', '\\u003c'))

async function work(chat, write = prose, answerChars = 60) {
  await chat.say(TASK)
  for (let seed = 1; seed <= TURNS; seed++) {
    const answer = { text: `Answer ${seed}: ${write(answerChars, seed)}` }
    await chat.say(`Prompt ${seed}: ${write(40, seed)}`, [emit({ chars: 8000, seed }), answer])
  }
}

/** A host with the resolver, on which the conversation `ID` has done `script`. */
async function worked(t, { limit, script = work, ...options } = {}) {
  const before = host => mountMentions(host, { maxReferenceBytes: limit })
  const { host, chat } = await open(t, { id: ID, config: SMALL, digester, before, ...options, script: undefined })
  await script(chat)
  assert.equal(chat.packets.length > 0, options.plugin !== false)
  return { host, chat }
}

/** The snapshot of `ID` that a new conversation on `host` gets, checked against its limit and its statistics. */
async function snapshotOn(host, limit = FORMAT === 0 ? 65_536 : 800_000) {
  const chat = await host.chat()
  const { text, snapshots, references } = await mention(chat, ID)
  const [[snapshot], [stats]] = [snapshots, references]
  assert.ok(textOf(host.provider.last).includes(text))
  assert.ok(bytesOf(snapshot) <= limit)
  assert.equal(stats.retainedMessages, snapshot.conversation.length)
  assert.equal(stats.originalMessages, stats.retainedMessages + stats.omittedMessages)
  if (host.fiber) await assertSound(chat)
  return { ...snapshot, stats, frame: text.replace(/^\[.*$/m, '') }
}

async function withAndWithout(t, options = {}) {
  const ours = await worked(t, options)
  const native = await worked(t, { ...options, plugin: false })
  return [await snapshotOn(ours.host, options.limit), await snapshotOn(native.host, options.limit)]
}

test('a mention holds all that it would without a fold', async t => {
  const [ours, native] = await withAndWithout(t)
  assert.deepEqual(ours.conversation, native.conversation)
  assert.deepEqual([ours.frame, Object.keys(ours)], [native.frame, Object.keys(native)])
  assert.deepEqual(ours.stats, { ...native.stats, capturedThroughSeq: ours.capturedThroughSeq })
})

for (const [language, write, chars] of [
  ['English', prose, 1500],
  ['Chinese', chinese, 500],
]) {
  test(`over the limit, in ${language}, it leaves out what the host would`, async t => {
    const limit = 14_000
    const [ours, native] = await withAndWithout(t, { limit, script: chat => work(chat, write, chars) })
    assert.deepEqual(ours.conversation, native.conversation)
    assert.deepEqual([ours.stats.truncated, ours.stats.omittedBytes], [true, native.stats.omittedBytes])
  })
}

test('a last answer that is over the limit alone is clipped as the host clips it', async t => {
  const script = async chat => {
    await work(chat)
    await chat.say('Write it all out.', [{ text: `Start ${'😀中'.repeat(900)} end` }])
  }
  const [ours, native] = await withAndWithout(t, { limit: 3000, script })
  assert.equal(ours.conversation.length, native.conversation.length)
  const { text } = ours.conversation[0]
  assert.match(text, /^Start .* end\n\[… omitted \d+ UTF-8 bytes …\]$/)
  assert.ok(text.isWellFormed() && Math.abs(ours.stats.omittedBytes - native.stats.omittedBytes) < 150)
})

test('a native checkpoint that we have folded is given again', async t => {
  const script = async chat => {
    await chat.work(3)
    assert.equal((await chat.command('/compact')).kind, 'success')
    await work(chat)
  }
  const summarise = request =>
    /dshcs:/.test(request.messages.at(-1).content) ? digester(request) : { text: 'Port 8443.' }
  const [ours, native] = await withAndWithout(t, { script, digester: summarise })
  const texts = ours.conversation.map(line => line.text)
  assert.match(native.conversation[0].text, /Port 8443/)
  for (const { text } of native.conversation) assert.ok(texts.includes(text), text)
  assert.equal(ours.stats.compacted, true)
})

test('a conversation that is only stored is given whole after a restart, also with rewriting off', async t => {
  const { host } = await worked(t, { storage: true })
  const live = await snapshotOn(host)
  const next = await host.restart({ config: { ...SMALL, enabled: false } })
  t.after(() => next.stop())
  const [stored] = (await mention(await next.chat(), ID)).snapshots
  assert.deepEqual(stored.conversation, live.conversation)
  assert.equal(stored.conversation.length, 2 * (TURNS + 1))
})

test("the host's limit, where it is a share of the window, is followed", since('0.2.1'), async t => {
  const { host } = await worked(t, {
    script: chat => work(chat, prose, 6000),
    windows: { 'deepseek-v4-flash': 100_000 },
  })
  assert.ok(bytesOf(await snapshotOn(host, 80_000)) > 70_000)
})

test('it works with the resolver loaded after us', async t => {
  const { host } = await worked(t, { before: undefined })
  await mountMentions(host)
  assert.equal((await snapshotOn(host)).conversation[0].text, TASK)
})

test('a conversation that we have not folded passes byte for byte, alone or beside a folded one', async t => {
  const { host } = await worked(t)
  const plain = await host.chat()
  await plain.say('A <short> one, 短.')
  const alone = await mention(await host.chat(), plain.id)
  const beside = await mention(await host.chat(), plain.id, ID)
  await host.fiber.dispose()
  const native = await mention(await host.chat(), plain.id)
  assert.deepEqual(alone, native)
  assert.ok(beside.text.startsWith(native.text.slice(0, native.text.lastIndexOf(']'))))
  assert.deepEqual(beside.references[0], native.references[0])
  assert.equal(beside.snapshots[1].conversation[0].text, TASK)
})

test("an error of ours leaves the host's message, shows in status and fails no turn", async t => {
  const { host, chat: mentioned } = await worked(t)
  await host.ctx.sessions.flush(mentioned.session)
  await mentioned.close()
  const chat = await host.chat()
  const reading = t.mock.method(Conversations.prototype, 'find', async () => undefined)
  const failed = await mention(chat, ID)
  reading.mock.restore()
  await assertSound(chat, /mention: .*could not be read/)
  await host.fiber.dispose()
  assert.deepEqual(failed, await mention(await host.chat(), ID))
})
