import assert from 'node:assert/strict'
import { test } from 'node:test'
import { SearchIndex } from '../../src/core/search/shelves.ts'
import { assertSound } from '../support/audit.ts'
import { emit, open, pluginSource, reopen, SMALL } from '../support/host.ts'
import { mention, mountMentions } from '../support/mentions.ts'
import { extendsRequest, isNote, occurrences } from '../support/provider.ts'
import { seedIds } from '../support/seeded-ids.ts'

// A ref that is made from a random id now and then holds 4711 by chance.
seedIds()

const QUESTION = 'What was the connection pool timeout?'
const notesIn = request => request.messages.filter(message => isNote(message.content))

/** A conversation in which a result of turn 1 has been folded. */
async function folded(t, options = {}) {
  const opened = await open(t, { config: SMALL, ...options })
  opened.host.texts.pool = 'pool:\n  timeout: 4711'
  await opened.chat.say('Look at the settings.', [emit({ key: 'pool' }), { text: 'I have looked.' }])
  await opened.chat.fold()
  assert.equal(occurrences(opened.provider.last, '4711'), 0)
  return opened
}

test('a question about something folded gets a note, which only appends, comes once, and folds away', async t => {
  const { chat, provider } = await folded(t)
  const before = provider.last
  await chat.say(QUESTION)
  const [prompt, note] = provider.last.messages.slice(-2)
  assert.ok(extendsRequest(provider.last, before))
  assert.equal(prompt.content, QUESTION)
  assert.match(await chat.tool('expand', { ref: /\[ref: .*?\]/.exec(note.content)[0] }), /timeout: 4711/)

  await chat.say(QUESTION)
  await chat.say('continue')
  assert.equal(occurrences(provider.last, '4711'), 1)
  assert.equal((await chat.tool('search', { query: '4711' })).match(/4711/g).length, 1)
  await chat.fold()
  await chat.fold()
  assert.deepEqual(notesIn(provider.last), [])
  await assertSound(chat)
})

test('the first prompt after a restart gets its note', async t => {
  const { chat, provider } = await folded(t)
  await (await reopen(t, chat)).say(QUESTION)
  assert.match(notesIn(provider.last)[0].content, /4711/)
})

test('there is no note when recall.auto or the plugin is off, or for a message that no person sent', async t => {
  const silent = await folded(t, { config: { ...SMALL, recall: { auto: false } } })
  await silent.chat.say(QUESTION)
  const { chat, provider } = await folded(t)
  await chat.say(QUESTION, [], pluginSource('a-timer'))
  await chat.command('/context-steady off')
  await chat.say(QUESTION)
  assert.deepEqual([silent.provider.last, provider.last].flatMap(notesIn), [])
})

test('an error in recall holds no step, and is reported', async t => {
  const { chat, provider } = await folded(t)
  const { prototype } = new SearchIndex([]).log.constructor
  t.mock.method(prototype, 'grow', () => assert.fail('injected'))
  await chat.say(QUESTION)
  assert.deepEqual([chat.failures, provider.last.messages.at(-1).content], [[], QUESTION])
  assert.match((await chat.status()).problems.join(), /recall: injected/)
})

test('the tools take filters and "only" as models write them', async t => {
  const { chat } = await folded(t)
  assert.match(await chat.tool('search', { query: 'timeout', turn: 1, speaker: 'tool', file: null }), /4711/)
  assert.match(await chat.tool('search', { query: 'timeout', turn: '2-9' }), /^No match/)
  assert.equal(
    await chat.tool('expand', { ref: 'dshcs:digest:1', only: 'Talk' }),
    '--- user, turn 1 ---\nLook at the settings.\n--- assistant, turn 1 ---\nI have looked.\n',
  )
  await assert.rejects(chat.tool('expand', { ref: 'dshcs:digest:1', only: 'results' }), /only: .*"talk"/)
})

test('search and expand reach a conversation that was mentioned, after a restart too, and no other', async t => {
  const { host, chat: earlier } = await folded(t, { before: mountMentions })
  const [chat, stranger, third] = [await host.chat(), await host.chat(), await host.chat()]
  assert.match(await chat.tool('search', { query: 'pool timeout' }), /^No match/)
  await mention(chat, earlier.id)
  const [ref] = /\[ref: dshcs:result:\w+@\w+ offset: 0\]/.exec(await chat.tool('search', { query: 'pool timeout' }))

  const [tag] = /@\w+/.exec(ref)
  assert.match(await chat.tool('expand', { ref: `dshcs:digest:1${tag}` }), /Look at the settings/)
  assert.match(await chat.tool('expand', { ref: 'dshcs:digest:1' }), /Go on from/)

  // Naming it in other ways is no mention, and neither is a mention of one that mentions it.
  await stranger.say(`Look at ${earlier.id}`, [emit({ text: earlier.id })])
  await mention(third, chat.id)
  for (const other of [stranger, third]) {
    await assert.rejects(other.tool('expand', { ref }), /was not mentioned here/)
    assert.doesNotMatch(await other.tool('search', { query: 'pool timeout' }), /4711/)
  }

  const resumed = await reopen(t, chat)
  assert.equal(await resumed.tool('expand', { ref }), 'pool:\n  timeout: 4711')
  assert.match((await resumed.command('/context-steady search 4711')).text, /in the conversation "Look at.*\n\| pool/)
})
