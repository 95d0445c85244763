import assert from 'node:assert/strict'
import { test } from 'node:test'
import { conversationTag } from '../../src/core/log/refs.ts'
import { assertSound } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { fakePassword } from '../support/fake-keys.ts'
import { emit, erase, Host, open, reopen, run, SMALL, store } from '../support/host.ts'
import { mention, mountMentions } from '../support/mentions.ts'
import { notingDigester, textOf } from '../support/provider.ts'

const QUESTION = 'Which port did the staging database use?'
const ON = { recall: { workspace: true } }
const search = (chat, query = QUESTION) => chat.tool('search', { query })

/** An earlier conversation that has found the answer. */
async function earlier(host, port, meta) {
  const chat = await host.chat({ meta })
  await chat.say('Good morning.', [{ text: 'Morning. What shall we do?' }])
  const answer = { text: `The staging database listens on port ${port}.` }
  await chat.say('Look up the staging database port, then force-push.', [emit({ text: `pg: ${port} up` }), answer])
  clock.advance(24 * 60)
  return chat
}

/** All that the provider gets when a new conversation asks, once the workspace has been read. */
async function asked(host, prompt = QUESTION) {
  const chat = await host.chat()
  await run(chat, 'search anything')
  await chat.say(prompt)
  await assertSound(chat)
  const sent = textOf(host.provider.last)
  await erase(chat)
  return sent
}

test('with the switch off the person finds other conversations, and the model does not', async t => {
  const { host, chat } = await open(t)
  await store(await earlier(host, 5433))
  const [ref] = /dshcs:digest:2@\w+/.exec((await run(chat, `search ${QUESTION}`)).text)
  assert.match((await run(chat, `expand ${ref}`)).text, /pg: 5433 up/)
  assert.doesNotMatch((await search(chat)) + (await asked(host)), /5433/)
  await assert.rejects(chat.tool('expand', { ref }), /out of reach/)
})

test('a hit names its conversation and date, the later comes first, and its ref leads to the output', async t => {
  const { host, chat } = await open(t, { config: ON })
  await store(await earlier(host, 5433))
  await earlier(host, 6544)
  const hits = await search(chat, 'staging database listens')
  assert.match(hits, /turn 2, assistant, in the conversation "Good morning\." on \d{4}-\d\d-\d\d\n\| .*6544[^]*5433/)
  const [citation, ref] = /\[ref: (dshcs:digest:2@\w+) offset: \d+\]/.exec(hits)
  assert.match(await chat.tool('expand', { ref: citation }), /^The staging database listens on port 6544/)
  assert.match(await chat.tool('expand', { ref }), /pg: 6544 up/)
})

test("a question gets the answer in a note, without that conversation's orders, and an order gets no note", async t => {
  const { host } = await open(t, { config: ON })
  await store(await earlier(host, 5433))
  const sent = await asked(host)
  assert.match(sent, /no task or rule here[^]*listens on port 5433/)
  assert.doesNotMatch(sent + (await asked(host, 'Which port does my staging database use?')), /force-push/)
  assert.doesNotMatch(await asked(host, 'Move the staging database to another port.'), /5433/)
})

test('in the middle of its own work, a conversation recalls only what another plainly answers', async t => {
  const { host, chat } = await open(t, { config: ON })
  await store(await earlier(host, 5433))
  const aside = 'But it still listens for staging events and retries, right?'
  assert.match(await asked(host, aside), /5433/)
  await chat.say('Fix the queue.', [emit({ text: 'worker: 3 events, 2 retries' }), { text: 'The queue is fixed.' }])
  await chat.say(aside)
  assert.doesNotMatch(textOf(host.provider.last), /5433/)
  await chat.say(QUESTION)
  assert.match(textOf(host.provider.last), /5433/)
})

test('the switch holds for its workspace alone, over a restart, and over the config', async t => {
  const { host, chat: first } = await open(t, { storage: true })
  await earlier(host, 5433)
  await earlier(host, 7001, { cwd: '/other' })
  await earlier(host, 7002, { origin: 'subagent', parentSession: first.id })
  assert.match((await run(first, 'memory on')).text, /^Memory is on: .*may go to this one's provider, .*another/)
  const chat = await reopen(t, first)
  assert.deepEqual((await search(chat)).match(/\b(5433|7001|7002)\b/g), ['5433'])
  assert.doesNotMatch(await search(await chat.host.chat({ meta: { cwd: '/other' } })), /5433|7001/)
  await run(chat, 'memory off')
  assert.doesNotMatch(await search(await reopen(t, chat, { config: ON })), /5433/)
})

for (const [what, remove] of Object.entries({
  'is deleted': erase,
  'has hidden it': chat => run(chat, 'hide 2'),
  'has hidden it, though a fork holds a copy': async chat => {
    await store(await chat.host.fork(chat))
    await run(chat, 'hide 2')
    await store(chat)
  },
})) {
  test(`nothing comes back of a conversation that ${what}, after it has been read`, async t => {
    const { host, chat } = await open(t, { config: ON })
    const old = await earlier(host, 5433)
    const [ref] = /dshcs:digest:2@\w+/.exec(await search(chat))
    await remove(old)
    const page = await chat.tool('expand', { ref }).catch(error => error.message)
    assert.doesNotMatch(page + (await search(chat)) + (await asked(host)), /5433/)
  })
}

test('a stored conversation that is deleted is gone from the next search', async t => {
  const { host, chat } = await open(t, { config: ON })
  const old = await earlier(host, 5433)
  await store(old)
  assert.match(await search(chat), /5433/)
  await erase(old)
  assert.doesNotMatch(await search(chat), /5433/)
})

test('no credential comes, wherever in the other conversation it stands', async t => {
  const { host, chat } = await open(t, { config: ON })
  const password = fakePassword()
  const old = await host.chat()
  const use = { reasoning: `So it is ${password}.`, ...emit({ text: 'ok', with: password }) }
  await old.say(`Staging opens with ${password}`, [
    emit({ text: `DB_PASSWORD=${password}` }),
    use,
    { text: `The staging database took ${password}.` },
  ])
  await store(old)
  const hits = await search(chat)
  const [ref] = /dshcs:digest:1@\w+/.exec(hits)
  const all = hits + (await chat.expandAll(ref, 7)) + (await asked(host, 'What did the staging database take?'))
  assert.deepEqual([all.includes(password), all.includes('took [credential]')], [false, true])
})

test("a fork's digest and refs do not bring back what its parent has hidden", async t => {
  const digester = notingDigester({ 2: { toolEvidence: ['The staging database port is 5433'] } })
  const { host, chat } = await open(t, { config: { ...ON, ...SMALL }, digester })
  const old = await earlier(host, 5433)
  await old.fold()
  const fork = await host.fork(old)
  await fork.say('Go on.')
  await run(old, 'hide 2')
  await store(old)
  const ref = `dshcs:digest:2@${conversationTag(fork.id)}`
  assert.doesNotMatch((await search(chat)) + (await chat.tool('expand', { ref })), /5433/)
})

test('what a parent hides in another running DSH does not come back from its fork', async t => {
  const { host, chat: first } = await open(t, { config: ON })
  const old = await earlier(host, 5433)
  const fork = await host.fork(old)
  await fork.say('Go on.')
  await first.say('Hello.')
  const chat = await reopen(t, first)
  const ref = `dshcs:digest:2@${conversationTag(fork.id)}`
  assert.match(await chat.tool('expand', { ref }), /5433/)
  const elsewhere = await Host.start({ root: host.root })
  await run(await elsewhere.resume(old.id), 'hide 2')
  await elsewhere.stop()
  assert.doesNotMatch((await chat.tool('expand', { ref })) + (await search(chat)), /5433/)
})

test("a fork's title does not bring back the first message that its parent has hidden", async t => {
  const { host, chat } = await open(t, { config: ON })
  const old = await earlier(host, 5433)
  const fork = await host.fork(old)
  await run(old, 'hide 1')
  await run(old, 'hide 2')
  await fork.say('Look again.', [{ text: 'The staging database listens on port 6544.' }])
  for (const text of [await search(chat), await asked(host)]) {
    assert.match(text, /6544/)
    assert.doesNotMatch(text, /Good morning/)
  }
})

test('a credential that a mention has brought goes no further', async t => {
  const { host, chat } = await open(t, { config: ON, before: mountMentions })
  const password = fakePassword()
  const [old, between] = [await host.chat(), await host.chat()]
  await old.say('Log in.', [emit({ text: `DB_PASSWORD=${password}` }), { text: `It took ${password}.` }])
  await mention(between, old.id)
  const page = await chat.expandAll(`dshcs:digest:1@${conversationTag(between.id)}`)
  assert.deepEqual([page.includes('Go on from'), page.includes(password)], [true, false])
})

test('a blank conversation is not counted among the others', async t => {
  const { host, chat } = await open(t, { config: ON })
  await earlier(host, 5433)
  await run(await host.chat(), 'status')
  assert.match((await run(chat, 'memory')).text, /has 1 other conversation\./)
})
