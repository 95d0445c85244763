import assert from 'node:assert/strict'
import { test } from 'node:test'
import { assertSound, resultRefOf } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { emit, FORMAT, open, pluginSource, settle, SMALL, userMessage } from '../support/host.ts'
import { fillerDigester, MODELS, packetOf, textOf } from '../support/provider.ts'
import { chinese, prose } from '../support/text.ts'

for (const window of [32_000, 128_000]) {
  test(`on a ${window / 1000}k window, default config keeps the ceiling with no native compaction`, async t => {
    const { chat, provider } = await open(t, { window, systemTokens: 8000 })
    await chat.say('Always answer in French.')
    for (let turn = 0; turn < 40; turn++) {
      await chat.say(`Turn ${turn}`, [
        emit({ chars: window / 5, seed: turn }),
        emit({ text: chinese(window / 100, turn) }),
      ])
    }
    assert.ok(chat.packets.length >= 3 && provider.main.every(request => request.tokens <= 0.75 * window))
    assert.ok(
      !chat.events.some(event => event.type === 'compaction/start') &&
        packetOf(provider.last).includes('Always answer in French.'),
    )
    await assertSound(chat)
  })
}

test('a switch to a model with a smaller window folds before the first request to it', async t => {
  const { chat, provider } = await open(t, { windows: { [MODELS.pro.model]: 32_000 }, config: { mode: 'off' } })
  await chat.work(22)
  chat.selection.current = { provider: MODELS.pro.provider, model: MODELS.pro.model }
  await chat.say('Now with the small one.')
  assert.ok(provider.main.at(-2).tokens > 40_000 && provider.last.tokens <= 24_000)
})

test('images are never stubbed, fold with their step, and are named when expanded', async t => {
  const { chat, provider } = await open(t, { config: { ...SMALL, mode: 'always', keepTurns: 1 } })
  const attachment = {
    attachmentId: 'sha256:77',
    mediaType: 'image/png',
    bytes: 9,
    width: 1,
    height: 1,
    name: 'mock.png',
  }
  await chat.say(
    [
      { type: 'text', text: 'Make it look like this.' },
      { type: 'image', attachment },
    ],
    [emit({ chars: 3000, image: true })],
  )
  await chat.work(2)
  assert.match(textOf(provider.last), /<image sha256:0a1b>/)
  await chat.say(prose(60_000))
  await chat.fold()
  assert.doesNotMatch(textOf(provider.last), /<image/)
  assert.match(packetOf(provider.last), /Make it look like this\.\n\[image mock\.png image\/png sha256:77\]/)
  assert.match(
    await chat.expandAll(resultRefOf(chat.events.find(event => event.type === 'tool/result').data.message)),
    /\[image chart\.png image\/png sha256:0a1b\]$/,
  )
  await assertSound(chat)
})

test('twenty conversations at once each fold their own history, and can read no other', async t => {
  const digester = async request => (await settle(), fillerDigester(request))
  const { host, provider } = await open(t, { config: SMALL, storage: true, digester })
  const chats = await Promise.all(Array.from({ length: 20 }, () => host.chat()))
  await Promise.all(
    chats.map(async (chat, at) => {
      await chat.say(`My secret is qq${at}zz.`)
      await chat.fold()
    }),
  )
  for (const [at, chat] of chats.entries()) {
    assert.deepEqual(textOf(provider.main.findLast(request => request.sessionId === chat.id)).match(/qq\d+zz/g), [
      `qq${at}zz`,
    ])
    assert.match(await chat.tool('search', { query: `qq${(at + 1) % 20}zz` }), /No match/)
    await assertSound(chat)
  }
})

for (const moment of ['a tool runs', 'a fold waits for its digest']) {
  test(`a reload of the plugin while ${moment} loses nothing, and the turn goes on to fold`, async t => {
    const { host, chat, provider } = await open(t, { config: SMALL, storage: true })
    const reload = async () => {
      await host.fiber.dispose()
      await host.load()
      return { blocks: [{ type: 'text', text: 'reloaded' }] }
    }
    host.tool('reload', reload)
    let reloading
    const steps = Array.from({ length: 24 }, (_, seed) => emit({ chars: 8000, seed }))
    if (moment === 'a tool runs') {
      steps[10] = emit({ tool: 'reload' })
    } else {
      provider.digester = async request => {
        provider.digester = fillerDigester
        await (reloading = reload())
        return fillerDigester(request)
      }
    }
    // A model that takes no time would finish the turn while the sidecar's last write is still on its way.
    const replies = steps.map(step => async () => (await reloading, step))
    await chat.say('A long task.', replies)
    assert.ok(chat.packets.length >= 2 && provider.last.tokens <= 15_000)
    assert.ok((await chat.status()).sidecarAvailable)
    await assertSound(chat)
  })
}

/** Writes as the older plugins did: a replace, with a shadow price from the diet plugin and none from the other. */
function asOlderPlugin(chat, seqs, type, data, priced) {
  const [start, end] = [seqs[0], seqs.at(-1)]
  const node = chat.host.ctx.tokenMeter.measure(chat.session).nodes.find(({ seq }) => seq === start)
  if (priced) {
    chat.session.append('compaction/prune', {
      shadowedRange: { start, end },
      shadowedSeqs: seqs,
      shadowedTokenCount: node.heuristicTokens ?? node.tokens,
    })
  }
  chat.session.append(type, data, {
    surfaceOp: FORMAT === 0 ? { op: 'replace', start, end } : { op: 'replace', startSeq: start, endSeq: end },
    sourceEventSeqs: seqs,
  })
}

test('a conversation that both older plugins touched carries on, with their summary and the originals', async t => {
  const { host, chat, provider } = await open(t, { plugin: false, route: 'anthropic' })
  await chat.work(4)
  const off = host.ctx.on('agent/turn-stopping', () => {
    off()
    const nodes = chat.session.surface.nodes.filter(seq => chat.events[seq].type !== 'system/message')
    const packet = userMessage('<dsh_context_steady_packet>\nThe port is 8443. [ref: dshcs:digest:1]', {
      ...pluginSource('dsh-context-steady'),
      form: 'snapshot',
      sections: [{ name: 'checkpoint', text: 'x' }],
    })
    const { data } = chat.events[nodes[10]]
    const stub = [{ type: 'text', text: `[context-diet: output elided] ${prose(2000)}` }]
    asOlderPlugin(chat, nodes.slice(0, 8), 'user/message', packet)
    asOlderPlugin(
      chat,
      [nodes[10]],
      'tool/result',
      {
        ...data,
        message: { ...data.message, content: FORMAT === 4 ? stub : [{ ...data.message.content[0], content: stub }] },
      },
      true,
    )
  })
  await chat.say('Fine.')
  await host.load({ ...SMALL, keepTurns: 1 })
  clock.advance(10)
  await chat.say('Back.')
  assert.equal(chat.stubs.length, 1)
  await chat.fold()
  await chat.fold()
  assert.match(packetOf(provider.last), /Go on with part 1\.[^]*The port is 8443\./)
  for (const turn of [1, 3]) assert.ok((await chat.expandAll(`dshcs:digest:${turn}`)).includes(prose(8000, turn)))
  assert.deepEqual([chat.failures, provider.refusals], [[], []])
})

const OLD_TOOL = {
  description: 'old',
  parameters: { type: 'object' },
  output: { schema: {}, render: () => [] },
  execute: async () => null,
}

test('while the 0.1 plugin is loaded, DSH starts, status says so, and we write nothing until it goes', async t => {
  let older
  const before = async ({ ctx }) => {
    older = ctx.plugin({
      name: 'context-steady',
      inject: ['tools'],
      apply: own =>
        void ['status', 'expand'].map(name => own.tools.register({ ...OLD_TOOL, name: `context_steady_${name}` })),
    })
    await older
  }
  const { chat, provider } = await open(t, { config: SMALL, before })
  await chat.work(10)
  assert.deepEqual([chat.replacements.length, provider.side.length], [0, 0])
  assert.match((await chat.command('/context-steady')).text, /dsh-context-steady 0\.1 is still loaded/)
  await older.dispose()
  await chat.fold()
  assert.ok((await chat.expandAll('dshcs:digest:1')).includes(prose(8000, 1)))
})

test('while dsh-context-diet is loaded, status says so, and we fold but leave stubs to it', async t => {
  const before = ({ ctx }) =>
    ctx.plugin({
      name: 'context-diet',
      inject: ['commands'],
      apply: own =>
        void own.commands.register({ name: 'context-diet', description: 'old', handler: () => ({ kind: 'success' }) }),
    })
  const { chat } = await open(t, { config: { ...SMALL, mode: 'always', keepTurns: 1 }, before })
  await chat.fold()
  assert.equal(chat.stubs.length, 0)
  assert.match((await chat.status()).problems.join(), /dsh-context-diet is still loaded/)
})

test('an error of ours fails no turn, and shows in status', async t => {
  const { host, chat } = await open(t, { config: SMALL, native: false })
  const meter = t.mock.method(Object.getPrototypeOf(host.ctx.tokenMeter), 'measure', () => {
    throw new Error('meter is broken')
  })
  await chat.work(10)
  assert.deepEqual(
    [chat.failures, chat.replacements.length, (await chat.status()).problems],
    [[], 0, ['meter is broken']],
  )
  meter.mock.restore()
  await chat.fold()
  await assertSound(chat)
})
