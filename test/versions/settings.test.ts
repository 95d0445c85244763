import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import HostSchema from '@deepseek-ai/schemastery'
import { Config } from '../../index.ts'
import { FORMAT, open, reopen, settle, SMALL } from '../support/host.ts'
import { Refusal } from '../support/provider.ts'
import { serving } from '../support/serving.ts'

/** DSH's real settings, on a file that holds `document`. JSON is YAML. */
const withSettings = document => async host => {
  const path = join(host.root, 'settings.yaml')
  if (document) writeFileSync(path, JSON.stringify(document))
  await host.mount('settings-file', { path, watch: false })
  await host.mount('client-locale')
}

/** Later hosts write a setting to the profile and load us again. The browser tests cover their page. */
const FILE = { skip: FORMAT >= 4 && 'this DSH has no settings file' }

async function change(host, namespace, values) {
  await host.ctx.settings.update(namespace, values)
  await settle()
}

test(
  "settings apply to an open conversation at once, lie over the profile's keys, and outlast a restart",
  FILE,
  async t => {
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
      [15_000, 7, { auto: false, workspace: false, maxTokens: 300 }, 5],
    )
    await change(resumed.host, 'context-steady', { showStatus: false })
    assert.equal((await json()).footer, '')
    await change(resumed.host, 'context-steady', { enabled: false })
    const rewrites = resumed.replacements.length
    await resumed.work(10)
    assert.equal(resumed.replacements.length, rewrites)
  },
)

test(
  'in a hand-written file an empty key sets nothing, and a bad one is named and costs only itself',
  FILE,
  async t => {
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
  },
)

/** Saves settings in the way of this DSH. */
function save(host, values) {
  return FORMAT < 4 ? change(host, 'context-steady', values) : reload(host, { ...host.options.config, ...values })
}

async function reload(host, config) {
  await host.fiber.dispose()
  await host.load(config)
}

const SAVING = FORMAT < 4 ? { before: withSettings() } : {}

test('choosing another digest model ends the warning about the last one, and another setting does not', async t => {
  const digester = () => Promise.reject(new Refusal(400, 'No such model'))
  const { host, chat, json } = await serving(t, { config: SMALL, digester, storage: true, ...SAVING })
  await chat.work(8)
  await settle()
  await save(host, { recall: { auto: false } })
  assert.match((await json()).notice, /digests failing/)
  await save(host, { digest: { llm: { model: 'other' } } })
  assert.equal((await json()).notice, '')
})

for (const storage of [true, false]) {
  test(`now still folds after a setting is saved, ${storage ? 'with' : 'without'} storage`, async t => {
    const { host, chat, provider } = await open(t, { storage, ...SAVING })
    await chat.work(10)
    assert.equal((await chat.command('/context-steady now')).kind, 'success')
    for (const auto of [false, true]) await save(host, { recall: { auto } })
    await chat.say('Go on.')
    assert.deepEqual([chat.packets.length, provider.side.length], [1, 1])
  })
}

test("the editable keys are marked in the plugin's schema, and the host's own library reads it", () => {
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
})

test("until a language is chosen the replies follow the browser's, and the endpoint stays English", FILE, async t => {
  const { host, chat, json } = await serving(t, { before: withSettings() })
  await chat.work(1)
  const reply = async () => (await chat.command('/context-steady')).text.slice(0, 3)
  assert.deepEqual([(await json('stats', { lang: 'zh' })).footer, await reply()], ['🥗 已开启', 'On.'])
  await json('stats', { ui: 'zh' })
  assert.deepEqual([await reply(), (await json()).footer], ['已开启', '🥗 on'])
  await change(host, 'locale', { preference: 'en' })
  assert.equal(await reply(), 'On.')
})
