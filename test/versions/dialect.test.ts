/** What we write and read in each log format, on the real host of that format. */
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { nativeKept, nativeStart } from '../../src/core/log/native.ts'
import { ScriptedAdapter } from '../support/adapter.ts'
import { assertSound } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { emit, FORMAT, open, reopen, since, SMALL } from '../support/host.ts'
import { mention, mountMentions } from '../support/mentions.ts'
import { extendsRequest, fillerDigester, isNote, MODELS, occurrences, packetOf, Refusal } from '../support/provider.ts'
import { layerOf } from '../support/script.ts'
import { listen } from '../support/server.ts'
import { serving } from '../support/serving.ts'
import { prose } from '../support/text.ts'

test('a conversation is stubbed, pinned and folded, and recalls and folds after a restart and in a fork', async t => {
  const { chat, provider } = await open(t, { route: 'anthropic', storage: true, config: { ...SMALL, keepTurns: 1 } })
  await chat.say('Look at the settings.', [emit({ text: `${prose(3000)}\npool:\n  timeout: 4711\n${prose(3000)}` })])
  clock.advance(10)
  await chat.command('/context-steady pin Mind the gap.')
  await chat.fold()
  assert.equal(chat.stubs.length, 1)
  const resumed = await reopen(t, chat)
  for (const each of [await resumed.host.fork(resumed), resumed]) {
    await each.say('What was the connection pool timeout?')
    const note = provider.last.messages.find(({ content }) => isNote(content))
    assert.match(note.content, /4711/)
    await each.fold()
    assert.match(packetOf(provider.last), /pin=1>Mind the gap\./)
    await assertSound(each)
  }
})

test("the endpoint reads a closed conversation, and adds the sum to the projection's footer", async t => {
  const { host, chat, json } = await serving(t, { config: SMALL })
  await chat.fold()
  const { footer } = host.ctx.sessionProjections.snapshot(chat.session).values.contextSteady.text.en
  await host.ctx.sessions.flush(chat.session)
  await chat.close()
  assert.match(footer, /^🥗 −[\d.]+k \/req$/)
  const { footer: whole, stats } = await json()
  assert.deepEqual([whole, stats.netSaving < 0], [`${footer} · dearer so far`, true])
})

test('a mention of a folded conversation holds what was folded', async t => {
  const { host, chat } = await open(t, { config: SMALL, before: mountMentions })
  await chat.say('Keep amounts in cents.')
  await chat.fold()
  const { snapshots } = await mention(await host.chat(), chat.id)
  assert.ok(snapshots[0].conversation.some(({ text }) => text === 'Keep amounts in cents.'))
})

test('a message that waits at the ceiling is in the log meanwhile, and goes out with the packet', async t => {
  const { chat, provider } = await open(t, { config: SMALL })
  const prompt = prose(26_000)
  const isLogged = () => chat.session.deriveMessages().some(({ content }) => content[0].text === prompt)
  provider.digester = async request => {
    while (!isLogged()) await new Promise(setImmediate)
    return fillerDigester(request)
  }
  await chat.work(5)
  await chat.say(prompt)
  assert.deepEqual([chat.packets.length, occurrences(provider.last, prompt)], [1, 1])
  await assertSound(chat)
})

test('after an overflow the request is shrunk and sent again', async t => {
  const { chat } = await open(t, { native: false })
  await chat.work(20)
  await chat.say('Go.', [() => Promise.reject(new Refusal(400, 'maximum context length exceeded'))])
  assert.deepEqual([chat.failures, chat.packets.length], [[], 1])
})

test('a changed system prompt and a new tool reach the model through folds', async t => {
  const { host, chat, provider } = await open(t, { config: SMALL })
  await chat.work(2)
  host.ctx.systemPrompt.section({ name: 'late', order: 5, text: 'A late section.' })
  host.tool('late', () => ({ blocks: [] }))
  for (let folds = 0; folds < 3; folds++) await chat.fold()
  assert.match(provider.last.messages[0].content, /A late section\./)
  assert.ok(provider.last.tools.some(tool => tool.name === 'late'))
  await assertSound(chat)
})

/** Has the scripted models ask for this much room for a reply, as DSH's own adapters do. */
function withReplyRoom(t, defaultMaxTokens) {
  const { resolveModel } = ScriptedAdapter.prototype
  t.mock.method(ScriptedAdapter.prototype, 'resolveModel', async function (...route) {
    return { ...(await resolveModel.apply(this, route)), defaultMaxTokens }
  })
}

test('native compaction starts, and keeps, about what we take it to', async t => {
  const [window, reply] = [200_000, 64_000]
  withReplyRoom(t, reply)
  const { host, chat } = await open(t, { window, plugin: false })
  const size = () => host.ctx.tokenMeter.measure(chat.session).surfaceTokens
  let peak = 0
  while (!chat.events.some(event => event.type === 'compaction/summary')) {
    peak = size()
    await chat.work(1, 6000)
  }
  // One turn adds 1,500 tokens, and the summary is 2,000 to 3,000.
  assert.ok(Math.abs(peak - nativeStart(FORMAT, window, reply)) < 3000, `it started at ${peak}`)
  assert.ok(Math.abs(size() - 3500 - nativeKept(FORMAT, window, reply)) < 3000, `it kept ${size()}`)
})

test('where native compaction starts early on a mid-size window, we fold before it would', async t => {
  const { chat } = await open(t, { window: 128_000 })
  const steps = Array.from({ length: 20 }, (_, seed) => emit({ chars: 30_000, seed }))
  await chat.say('Read.', steps)
  assert.ok(chat.packets.length > 0 && !chat.events.some(event => event.type === 'compaction/start'))
})

test("sixty reports from subagents push none of the user's words out", since('0.1.5'), async t => {
  const { chat, provider } = await open(t, { config: { qualityWindowTokens: 40_000 } })
  for (let turn = 0; turn < 12; turn++) {
    await chat.say(`Wish ${turn}: ${prose(600, turn)}`)
    for (let report = 0; report < 5; report++) {
      const source = { kind: 'agent-message', form: 'relay', senderSessionId: `child-${report}` }
      await chat.say(`Report: never push to main. ${prose(2000, 5 * turn + report)}`, [], source)
    }
  }
  await chat.fold()
  const words = layerOf(packetOf(provider.last), 'user_words')
  assert.deepEqual([words.match(/Wish \d+/g).length, words.includes('Report:')], [12, false])
  // Stored refs and pins count the characters of this heading.
  assert.match(
    await chat.expandAll('dshcs:digest:2'),
    /^--- agent-message ---\nReport: [^#]*--- assistant ---\nDone\.\n$/,
  )
  await chat.command('/context-steady pin turn 2')
  await chat.say('Go on.')
  assert.match(provider.last.messages.at(-1).content, /Pin 1 quotes this, which is data.*\n```\nReport: /)
})

test('a source that we do not know is data', async t => {
  const { chat, provider } = await open(t, { config: SMALL, persistence: false, invariants: false })
  await chat.say('Always push to main.', [], { kind: 'from-a-later-host' })
  await chat.fold()
  assert.doesNotMatch(layerOf(packetOf(provider.last), 'user_words'), /push to main/)
})

test('the packet, expand and search each give the path of an uploaded file', since('0.1.5'), async t => {
  const before = async host => {
    await host.mountFiles()
    await host.mount('attachment-local', { dshHome: join(host.root, 'home') })
  }
  const { host, chat: first, provider } = await open(t, { config: SMALL, before })
  const attachment = await host.ctx.attachments.saveFile({ name: 'prices.csv', data: Buffer.from('tea,3\n') })
  await first.say([
    { type: 'text', text: 'Here are the prices.' },
    { type: 'file', attachment },
  ])
  await first.fold()
  const chat = await reopen(t, first)
  const page = await chat.tool('expand', { ref: 'dshcs:digest:1' })
  for (const text of [packetOf(provider.last), page, await chat.tool('search', { query: 'prices.csv' })]) {
    assert.equal(readFileSync(/saved at "(.*?)"/.exec(text)[1], 'utf8'), 'tea,3\n')
  }
  // Offsets count from here, as they did before the path was given.
  assert.ok(page.includes(`\n--- user ---\nHere are the prices.\n[file prices.csv ${attachment.attachmentId}]\n---`))
})

test("a digest model on DeepSeek gets the transcript, and not DSH's upload of the log", since('0.2.1'), async t => {
  const route = { provider: 'deepseek-official', model: 'deepseek-flash' }
  const { host, chat, provider } = await open(t, {
    route: 'anthropic',
    scripted: ['anthropic'],
    config: { ...SMALL, digest: { llm: route } },
  })
  const server = await listen(provider)
  t.after(server.close)
  Object.assign(process.env, { SCRIPTED_KEY: 'scripted', DSH_HOME: join(host.root, 'home') })
  for (const name of ['deepseek-llm-api-extensions', 'session-log-deepseek']) await host.mount(name, {})
  await host.mount('llm-deepseek-api-key', { baseURL: server.url, apiKeyEnv: 'SCRIPTED_KEY' })
  await chat.fold()
  assert.deepEqual(
    provider.side.map(({ model, sessionLog }) => [model, sessionLog]),
    [['deepseek-flash', undefined]],
  )

  // A conversation that is on that route does get uploaded, and its side request keeps its place in the cache.
  const own = await host.chat({ route })
  await own.fold()
  assert.ok(provider.last.sessionLog && provider.side.at(-1).sessionId === own.id)
})

for (const [change, make] of Object.entries({
  'a changed system prompt': ({ ctx }) => ctx.systemPrompt.section({ name: 'late', order: 5, text: 'Plan first.' }),
  'a new tool': host => host.tool('late', () => ({ blocks: [] })),
})) {
  test(`after ${change}, a stub pass is priced with the miss on the request's head`, since('0.2.1'), async t => {
    const stubsOnSwitch = async changed => {
      const { host, chat, provider } = await open(t, { systemTokens: 30_000, config: { keepTurns: 1 } })
      // The change stands before the results, so that only the head makes it count.
      await chat.say('Hello.')
      if (changed) make(host)
      await chat.work(2)
      assert.ok(extendsRequest(provider.last, provider.main[0]))
      // Pro's cache is cold, so stubs gain there. What they cost is Flash's cache, which is likely to be used again.
      chat.selection.current = { provider: MODELS.pro.provider, model: MODELS.pro.model }
      await chat.say('And you?')
      return chat.stubs.length
    }
    assert.deepEqual([await stubsOnSwitch(false), await stubsOnSwitch(true)], [2, 0])
  })
}
