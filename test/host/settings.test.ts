import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import HostSchema from '@deepseek-ai/schemastery'
import { Config } from '../../index.ts'
import { open, reopen, settle, SMALL } from '../support/host.ts'
import { isNote, Refusal } from '../support/provider.ts'
import { seedIds } from '../support/seeded-ids.ts'
import { serving } from '../support/serving.ts'

/** DSH's real settings, on a file that holds `document`. JSON is YAML. */
const withSettings = document => async host => {
  const path = join(host.root, 'settings.yaml')
  if (document) writeFileSync(path, JSON.stringify(document))
  await host.mount('settings-file', { path, watch: false })
  await host.mount('client-locale')
}

async function change(host, namespace, values) {
  await host.ctx.settings.update(namespace, values)
  await settle()
}

test("settings apply to an open conversation at once, lie over the profile's keys, and outlast a restart", async t => {
  const config = { qualityWindowTokens: 400_000, keepTurns: 7, recall: { maxTokens: 300 }, digest: { everyTurns: 5 } }
  const { host, chat, provider, json } = await serving(t, { config, before: withSettings() })
  await chat.work(8)
  assert.equal((await chat.status()).ceilingTokens, 300_000)
  await change(host, 'context-steady', { ...SMALL, recall: { auto: false }, digest: { llm: { model: 'small' } } })
  await chat.fold()
  assert.equal(provider.side[0].model, 'small')

  const resumed = await reopen(t, chat)
  const { config: now, stats } = await json()
  assert.deepEqual(
    [stats.ceiling, now.keepTurns, now.recall, now.digest.everyTurns],
    [15_000, 7, { auto: false, maxTokens: 300 }, 5],
  )
  await change(resumed.host, 'context-steady', { showStatus: false })
  assert.equal((await json()).footer, '')
  await change(resumed.host, 'context-steady', { enabled: false })
  const rewrites = resumed.replacements.length
  await resumed.work(10)
  assert.equal(resumed.replacements.length, rewrites)
})

test('in a hand-written file an empty key sets nothing, and a bad one is named and costs only itself', async t => {
  const section = {
    qualityWindowTokens: '100000',
    celing: 9,
    keepTurns: 9,
    recall: null,
    digest: { llm: { model: null } },
    showStatus: false,
  }
  const { host, json } = await serving(t, { config: SMALL, before: withSettings({ 'context-steady': section }) })
  const { config, problems } = await json()
  assert.deepEqual([config.qualityWindowTokens, config.recall.auto, config.showStatus], [20_000, true, false])
  assert.match(problems.join(), /^in settings\.yaml, .*: qualityWindowTokens, celing, keepTurns$/)
  await change(host, 'context-steady', { enabled: 'no' })
  assert.equal((await json()).config.enabled, false)
})

test('choosing another digest model ends the warning about the last one', async t => {
  const digester = () => Promise.reject(new Refusal(400, 'No such model'))
  const { host, chat, json } = await serving(t, { config: SMALL, digester, before: withSettings() })
  await chat.work(8)
  await settle()
  assert.match((await json()).notice, /digests failing/)
  await change(host, 'context-steady', { digest: { llm: { model: 'other' } } })
  assert.equal((await json()).notice, '')
})

test("later hosts find the editable keys in the plugin's schema, and their own library reads it", async t => {
  const editable = (schema, path = []) =>
    schema.meta.volatile
      ? [path.join('.')]
      : Object.entries(schema.dict).flatMap(([key, field]) => editable(field, [...path, key]))
  assert.deepEqual(editable(new HostSchema(JSON.parse(JSON.stringify(Config)))), [
    'enabled',
    'qualityWindowTokens',
    'reserveRatio',
    'recall.auto',
    'digest.llm.provider',
    'digest.llm.model',
    'showStatus',
  ])
  // For a schema of its own library, the host would patch the running config in place, and not load the plugin again.
  assert.equal(Config['~standard'].vendor, 'zod')

  const pages = []
  const settings = { describe: () => [], configure: (page, owner) => (pages.push([page, owner.uid]), () => {}) }
  const { host, chat } = await open(t, { before: ({ ctx }) => ctx.provide('settings', settings) })
  assert.deepEqual([pages, (await chat.status()).problems], [[[{ auto: false }, host.fiber.uid]], []])
})

const INPUTS = [
  '',
  'show',
  'help',
  'pins',
  'pin 记住',
  'unpin 1',
  'unpin 9',
  'now',
  'keep 501',
  'keep 5',
  'ttl 150',
  'ttl auto',
  'mode off',
  'args on',
  'off',
  'on',
  'nope',
  'off now',
  'search part',
  'search zzzqqq',
  'expand 1',
  'expand 99',
  'doctor',
]

test("every reply follows DSH's language, and has the second line without which DSH cannot open it", async t => {
  const { host, chat } = await open(t, { config: SMALL, before: withSettings() })
  await chat.fold()
  for (const preference of ['zh', 'en']) {
    await change(host, 'locale', { preference })
    const { description } = host.ctx.commands.list(chat.agent).find(({ name }) => name === 'context-diet')
    const replies = []
    for (const input of INPUTS) replies.push((await chat.command(`/context-diet ${input}`)).text)
    assert.deepEqual(
      replies.filter(text => !text.includes('\n')),
      [],
    )
    for (const text of [description, ...replies]) {
      assert.equal(/\p{sc=Han}/u.test(text.split('\n').at(-1)), preference === 'zh', text)
    }
  }
})

test("until a language is chosen the replies follow the browser's, and the endpoint stays English", async t => {
  const { host, chat, json } = await serving(t, { before: withSettings() })
  await chat.work(1)
  const reply = async () => (await chat.command('/context-diet')).text.slice(0, 3)
  assert.deepEqual([(await json('stats', { lang: 'zh' })).footer, await reply()], ['🥗 已开启', 'On.'])
  await json('stats', { ui: 'zh' })
  assert.deepEqual([await reply(), (await json()).footer], ['已开启', '🥗 on'])
  await change(host, 'locale', { preference: 'en' })
  assert.equal(await reply(), 'On.')
})

test('the model reads the same in both languages', async t => {
  const requestsIn = async preference => {
    const restoreIds = seedIds()
    const { chat, provider } = await open(t, { config: SMALL, before: withSettings({ locale: { preference } }) })
    const call = (name, args) => ({ calls: [{ name: `context_steady_${name}`, args, id: name }] })
    provider.script = (
      ({ script }) =>
      async request => {
        const reply = await script(request)
        return { ...reply, calls: reply.calls?.map(each => ({ ...each, id: `call${provider.main.length}` })) }
      }
    )(provider)
    await chat.say('Look.', [{ text: 'The zebra enclosure opens at 9:41.' }])
    await chat.command('/context-diet pin Mind the gap.')
    await chat.fold()
    await chat.say('When does the zebra enclosure open?')
    assert.ok(isNote(provider.last.messages.at(-1).content))
    await chat.say('Try.', [call('expand', { ref: 'x' }), call('search', { query: ' ' }), call('status', {})])
    restoreIds()
    return provider.requests.map(({ messages, tools }) => ({ messages, tools }))
  }
  assert.deepEqual(await requestsIn('zh'), await requestsIn('en'))
})
