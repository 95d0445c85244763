import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { emit, open, reopen, SMALL, userMessage } from '../support/host.ts'
import {
  extendsRequest,
  fillerDigester,
  fillerEntry,
  o200k,
  occurrences,
  packetOf,
  textOf,
} from '../support/provider.ts'
import { chinese, prose } from '../support/text.ts'

const CEILING = 180_000
const peak = provider => Math.max(...provider.requests.map(request => request.tokens))

test('a rule from turn 3 is verbatim at turn 200, and between folds each request extends the last', async t => {
  const { host, chat, provider } = await open(t)
  const gauges = []
  host.ctx.on('agent/request', (_payload, next) => {
    if (chat.packets.length > gauges.length) gauges.push(chat.gauge)
    return next()
  })
  const rule = 'Amounts go in cents,  as `bigint` — 金额一律用分。\n  No floats anywhere.'
  await chat.work(2)
  await chat.say(rule)
  for (let turn = 4; turn <= 200; turn++) {
    await chat.say(`Turn ${turn}: ${prose(600, turn)}`, [emit({ chars: 12_000, seed: turn }), { text: 'Done.' }])
  }

  assert.ok(chat.packets.length >= 3)
  assert.ok(packetOf(provider.last).includes(rule))
  assert.match(packetOf(provider.last), /more messages did not fit/)
  assert.ok(peak(provider) <= CEILING)
  const { main } = provider
  assert.equal(
    main.filter((request, at) => at > 0 && !extendsRequest(request, main[at - 1])).length,
    chat.packets.length,
  )
  assert.equal(gauges.length, chat.packets.length)
  for (const [gauge, meter] of gauges) assert.equal(gauge, meter)
  assert.deepEqual([chat.failures, provider.refusals, (await chat.status()).problems], [[], [], []])
})

test('one turn of 300 steps stays under the ceiling, with its task and its steering in every request once', async t => {
  const { chat, provider } = await open(t)
  const steps = Array.from({ length: 299 }, (_, seed) => emit({ chars: 8000, seed }))
  steps[20] = () => {
    chat.agent.steer(userMessage('Leave the vendor folder alone.'))
    return emit({ chars: 100 })
  }
  await chat.say('Migrate every module to the new logger.', steps)

  assert.equal(provider.main.length, 300)
  assert.ok(chat.packets.length >= 3 && peak(provider) <= CEILING)
  for (const [at, request] of provider.main.entries()) {
    assert.equal(occurrences(request, 'Migrate every module to the new logger.'), 1)
    assert.equal(occurrences(request, 'Leave the vendor folder alone.'), at > 20 ? 1 : 0)
  }
  assert.match(packetOf(provider.last), /dshcs:digest:1\.\d+/)
  assert.ok(occurrences(provider.last, '[context-steady:') <= 1)
})

test('changing runtime context and root and nested AGENTS.md are each in every request exactly once', async t => {
  let branch = 0
  const { host, chat, provider } = await open(t, {
    async before(starting) {
      mkdirSync(join(starting.root, '.git'))
      mkdirSync(join(starting.root, 'api'))
      writeFileSync(join(starting.root, 'AGENTS.md'), 'ROOT RULE: tabs.')
      writeFileSync(join(starting.root, 'api/AGENTS.md'), 'NESTED RULE: no globals.')
      writeFileSync(join(starting.root, 'api/main.ts'), 'export {}')
      await starting.mountFiles()
      await starting.mount('agent-instructions', { maxBytes: 65_536, dshHome: join(starting.root, 'home') })
      starting.ctx.systemPrompt.context({ name: 'branch', order: 1, text: () => `On branch <${branch}>` })
    },
  })
  const script = provider.script
  provider.script = request => {
    request.branch = branch
    if (provider.main.length % 7 === 0) branch++
    return script(request)
  }
  await chat.work(3, 30_000)
  await chat.say('Look at the API.', [{ calls: [{ name: 'read', args: { file_path: 'api/main.ts' } }] }])
  const nestedFrom = provider.main.length - 1
  await chat.fold(30_000)
  await chat.fold(30_000)
  writeFileSync(join(host.root, 'api/AGENTS.md'), 'REVISED RULE: few globals.')
  await chat.say(
    'One long turn.',
    Array.from({ length: 70 }, (_, at) => emit({ chars: 30_000, seed: 1000 + at })),
  )

  assert.ok(chat.packets.length >= 4)
  for (const [at, request] of provider.main.entries()) {
    assert.equal(occurrences(request, `On branch <${request.branch}>`), 1)
    assert.equal(occurrences(request, 'ROOT RULE'), 1)
    assert.equal(
      occurrences(request, textOf(request).includes('REVISED RULE') ? 'REVISED RULE' : 'NESTED RULE'),
      at >= nestedFrom ? 1 : 0,
    )
  }
  assert.deepEqual([occurrences(provider.last, 'REVISED RULE'), occurrences(provider.last, 'NESTED RULE')], [1, 0])
  assert.ok(occurrences(provider.last, 'On branch <') < 8)
  assert.ok(occurrences(provider.last, '[context-steady:') <= 4)
})

test('below activation the messages are those of DSH without us, and no side request is made', async t => {
  const sent = []
  for (const options of [{}, { plugin: false }]) {
    const { chat, provider } = await open(t, options)
    for (let turn = 0; turn < 12; turn++) {
      await chat.say(`Turn ${turn}`, [
        { calls: [{ id: `c${turn}`, name: 'emit', args: { chars: 12_000, seed: turn } }] },
      ])
    }
    sent.push(provider.requests.map(request => request.messages))
  }
  assert.deepEqual(sent[0], sent[1])
})

test('search and then expand reach an identifier and a Chinese phrase in the middle of a folded result', async t => {
  const { host, chat, provider } = await open(t)
  const original = [
    prose(20_000, 1),
    'const zxQuotaLedger_77 = 1 😀',
    `${chinese(3000)}紫金山天文台的备用密钥${chinese(3000, 2)}`,
    prose(20_000, 2),
  ].join('\n')
  host.texts.big = original
  await chat.say('Read it.', [emit({ key: 'big' })])
  await chat.fold(30_000)
  assert.ok(!textOf(provider.last).includes('紫金山天文台'))

  for (const query of ['zxQuotaLedger_77', '紫金山天文台的备用密钥']) {
    await chat.say('Find it.', [
      { calls: [{ name: 'context_steady_search', args: { query } }] },
      request => ({
        calls: [
          {
            name: 'context_steady_expand',
            args: { ref: /\[ref: \S+ offset: \d+\]/.exec(request.messages.at(-1).content)[0], maxChars: 400 },
          },
        ],
      }),
    ])
    assert.ok(provider.last.messages.at(-1).content.includes(query))
    const hits = await chat.tool('search', { query })
    assert.equal(hits.split(query).length - 1, 1, 'search skips its own calls and output')
    assert.equal(await chat.expandAll(/dshcs:result:\w+/.exec(hits)[0], 997), original)
  }
  assert.ok((await chat.expandAll('dshcs:digest:1')).includes(original))
})

test('after a restart with no storage, and in a fork, the next packet holds the earlier model digests', async t => {
  let era = 'first'
  const digester = request =>
    fillerDigester(request, ref => ({ ...fillerEntry(ref), decisions: [`${era} decision of ${ref.slice(13)}.`] }))
  const { chat, provider } = await open(t, { digester })
  await chat.fold(30_000)
  era = 'second'
  const resumed = await reopen(t, chat)
  const fork = await resumed.host.fork(resumed)
  for (const next of [resumed, fork]) {
    const status = await next.status()
    assert.ok(status.activated && !status.sidecarAvailable && status.restoredDigests > 5)
    await next.fold(30_000)
    assert.match(packetOf(provider.last), /first decision of 1\./)
    assert.match(packetOf(provider.last), /second decision/)
  }
})

test("a Chinese packet fits its budget in real tokens, and the ceiling holds in the provider's tokens", async t => {
  const { chat, provider } = await open(t, { config: { ...SMALL, packet: { maxTokens: 1500 } } })
  for (let turn = 0; turn < 30; turn++) await chat.say(chinese(700, turn), [{ text: chinese(900, 100 + turn) }])
  assert.ok(chat.packets.length >= 2)
  assert.ok(chat.packets.every(packet => o200k(packet.data.content[0].text) <= 1500))
  assert.ok(provider.main.every(request => request.tokens <= 15_000))
})

test('the incoming message counts toward the ceiling', async t => {
  const { chat, provider } = await open(t, { config: SMALL })
  await chat.work(5)
  assert.equal(chat.packets.length, 0)
  await chat.say(prose(26_000))
  assert.equal(chat.packets.length, 1)
  assert.ok(provider.last.tokens <= 15_000)
})

test('with deterministic digests allowed and model digests off, it folds with no side request', async t => {
  const { chat, provider } = await open(t, {
    config: { ...SMALL, digest: { llm: { enabled: false } }, prune: { requireAuthoritativeDigest: false } },
  })
  await chat.say('Pick a store.', [{ text: 'We decided on SQLite because it needs no server.' }])
  await chat.fold()
  await chat.fold()
  assert.equal(provider.side.length, 0)
  assert.match(packetOf(provider.last), /^Decided:\n\[n\d+\] We decided on SQLite/m)
})

for (const [config, key] of [
  [{ enabled: false }, /^"Shrink long conversations" is off .*the key enabled/],
  [{ digest: { enabled: false } }, /^digest\.enabled/],
  [{ packet: { enabled: false } }, /^packet\.enabled/],
  [{ packet: { maxTokens: 0 } }, /^packet\.maxTokens/],
  [{ prune: { enabled: false } }, /^prune\.enabled/],
  [{ digest: { llm: { enabled: false } } }, /^digest\.llm\.enabled .* prune\.requireAuthoritativeDigest/],
]) {
  test(`${JSON.stringify(config)} prevents folding, and status names the key`, async t => {
    const { chat, provider } = await open(t, { config: { ...SMALL, ...config } })
    await chat.work(12)
    assert.deepEqual([chat.packets.length, provider.side.length], [0, 0])
    assert.match((await chat.status()).foldingPreventedBy, key)
  })
}
