import assert from 'node:assert/strict'
import { test } from 'node:test'
import { emit, SMALL, store } from '../support/host.ts'
import { mention, mountMentions } from '../support/mentions.ts'
import { notingDigester, packetOf } from '../support/provider.ts'
import { serving } from '../support/serving.ts'

const CODE = 'def retry(job):\n    if job.failed:\n        return requeue(job)'
const marked = ({ snippet, marks }) => [...new Set(marks.map(({ from, to }) => snippet.slice(from, to)))]

test('a hit keeps its lines and their indentation, for the model and for the person', async t => {
  const { host, chat, json } = await serving(t)
  host.texts.code = CODE
  await chat.say('Look.', [emit({ key: 'code' })])
  const quoted = '| def retry(job):\n|     if job.failed:\n|         return requeue(job)'
  assert.ok((await chat.tool('search', { query: 'retry' })).includes(quoted))
  assert.ok((await chat.command('/context-steady search retry')).text.includes(quoted))
  const [hit] = (await json('view/search', { query: 'retry' })).hits
  assert.deepEqual([hit.snippet, hit.isCode, hit.source.start], [CODE, true, 'Look.'])
})

test('what matches is marked, in any form of the word and in Chinese', async t => {
  const { chat, json } = await serving(t)
  await chat.say('😀 The Workers retried it twice.')
  await chat.say('请先备份数据库再迁移。')
  const marksOf = async query => marked((await json('view/search', { query })).hits[0])
  assert.deepEqual(await marksOf('worker retry'), ['Workers', 'retried'])
  assert.deepEqual(await marksOf('备份'), ['备份'])
})

test('a pinned note is found, until it is unpinned', async t => {
  const { chat, json } = await serving(t)
  const note = 'Never touch the billing tables.'
  await chat.say('Hello.')
  await chat.command(`/context-steady pin ${note}`)
  const { pins, remarks } = await json('view/search', { query: 'billing table' })
  assert.deepEqual([pins, remarks], [[note], []])
  assert.equal(await chat.tool('search', { query: 'billing table' }), `Pinned by the user\n| ${note}`)
  assert.deepEqual((await json('view/search', { query: 'zebra' })).pins, [])
  await chat.command('/context-steady unpin 1')
  assert.equal(await chat.tool('search', { query: 'billing table' }), 'No match.')
})

test("a mention's hits read as what was said, and not as JSON", async t => {
  const { host, chat, json } = await serving(t, { before: mountMentions })
  const old = await host.chat()
  await old.say('Where is the zebra?', [{ text: 'In "pen 4",\nwhere size < 9.' }])
  await store(old)
  await mention(chat, old.id)
  const { hits } = await json('view/search', { query: 'zebra pen' })
  assert.match(hits.find(hit => !hit.elsewhere && /pen 4/.test(hit.snippet)).snippet, /In "pen 4",\nwhere size < 9\./)
  const all = hits.map(hit => hit.snippet).join('\n') + (await chat.tool('search', { query: 'zebra pen' }))
  assert.doesNotMatch(all, /"(?:role|text|sessionId|conversation)":|\\u003c|\\n|"\}\]/)
})

test('folded text is in view if the packet repeats it, and otherwise not', async t => {
  const finding = 'The walrus service listens on port 8443 behind the proxy.'
  const digester = notingDigester({ 1: { toolEvidence: [finding] } })
  const { host, chat, provider, json } = await serving(t, { config: SMALL, digester })
  Object.assign(host.texts, { repeated: finding, gone: 'The walrus cache was warmed at noon by the nightly job.' })
  await chat.say('Look.', [emit({ key: 'repeated' }, { key: 'gone' })])
  await chat.fold()
  const { hits } = await json('view/search', { query: 'walrus speaker:tool' })
  assert.deepEqual(hits.map(hit => [packetOf(provider.last).includes(hit.snippet), hit.inView]).sort(), [
    [false, false],
    [true, true],
  ])
})
