import assert from 'node:assert/strict'
import { test } from 'node:test'
import { clock } from '../support/clock.ts'
import { emit, open, reopen } from '../support/host.ts'
import { extendsRequest, fillerDigester, MODELS, Refusal, textOf } from '../support/provider.ts'
import { prose } from '../support/text.ts'

const ANTHROPIC = { route: 'anthropic', config: { keepTurns: 2 } }
const STUBS_ERRORS = { route: 'anthropic', config: { keepTurns: 2, keepErrors: false } }
const down = () => {
  throw new Refusal(503, 'down')
}

async function afterPause(chat, minutes = 10) {
  clock.advance(minutes)
  await chat.say('Back again.')
  return chat.stubs.length
}

test('a ten-minute pause rewrites nothing on a DeepSeek route', async t => {
  const { chat, provider } = await open(t)
  await chat.work(15)
  await afterPause(chat)
  assert.equal(chat.replacements.length, 0)
  assert.ok(extendsRequest(provider.last, provider.main.at(-2)))
})

test('a ten-minute pause brings stubs on an Anthropic route, and each expands to the exact original', async t => {
  const { chat, provider } = await open(t, { route: 'anthropic' })
  await chat.work(15)
  assert.equal(await afterPause(chat), 5)
  const stubs = provider.last.messages.filter(message => message.content.startsWith('[context-steady stub'))
  for (const [at, { content }] of stubs.entries()) {
    assert.equal(await chat.expandAll(/\[ref: .*\]/.exec(content)[0]), prose(8000, at + 1))
  }
  assert.deepEqual([stubs.length, chat.gauge[0]], [5, chat.gauge[1]])
})

test('source that a call has only shown is not taken for error lines', async t => {
  const { host, chat, provider } = await open(t, STUBS_ERRORS)
  const source = `throw new Error('failed')\n${prose(3000)}`
  for (const name of ['read', 'grep', 'bash']) host.tool(name, () => ({ blocks: [{ type: 'text', text: source }] }))
  const shown = [
    { tool: 'read', file_path: 'a.ts' },
    { tool: 'grep', pattern: 'Error' },
    { tool: 'bash', command: 'cd src && cat a.ts | sort' },
    { tool: 'bash', command: 'git diff' },
  ]
  await chat.say('Look.', [emit(...shown, { command: 'make', text: `${source}\n[exit code: 2]` })])
  await chat.say('And?')
  await afterPause(chat)
  const stubs = provider.last.messages.filter(message => message.content.startsWith('[context-steady stub'))
  assert.deepEqual(
    stubs.map(stub => stub.content.includes('Error lines')),
    [false, false, false, false, true],
  )
})

test('a stub gives the call, the size, the error lines, the last lines and the ref', async t => {
  const { host, chat, provider } = await open(t, STUBS_ERRORS)
  host.texts.log = `start\nError: disk full\n${'ok\n'.repeat(900)}one\ntwo\nthree\n`
  await chat.say('Build.', [emit({ command: 'make all', key: 'log', fail: true })])
  await chat.say('And?')
  await afterPause(chat)
  assert.equal(
    provider.last.messages.find(message => message.role === 'tool').content.replace(/result:\w+/, 'result:X'),
    [
      '[context-steady stub: the output of emit "make all", 2,737 characters in 905 lines, is out of view]',
      'Error lines:',
      '| Error: disk full',
      'Last lines:',
      '| one',
      '| two',
      '| three',
      'context_steady_expand returns it exactly: [ref: dshcs:result:X]',
    ].join('\n'),
  )
})

/** Each row differs from a result that is stubbed in the one thing that its gate is about. */
const GATES = {
  'the cache is warm': { minutes: 4 },
  'the pause is exactly the lifetime': { minutes: 5 },
  'it is within keepTurns': { config: { keepTurns: 3 } },
  'it is under minChars': { config: { minChars: 3001 } },
  'it is an error': { output: { fail: true }, unless: { keepErrors: false } },
  'it is a failed command': {
    output: { chars: undefined, text: `${prose(3000)}\n[exit code: 1]` },
    unless: { keepErrors: false },
  },
  'its tool is in neverElide': { output: { tool: 'skill' }, unless: { neverElide: [] } },
  'it holds an image': { output: { image: true } },
  'the stub would be no smaller': { config: { minChars: 10 }, output: { chars: 150 } },
  'mode is off': { config: { mode: 'off' } },
}

async function stubsFor(t, { config, output, minutes = 5.001 } = {}) {
  clock.fix(Date.now())
  t.after(() => clock.fix(undefined))
  const { chat } = await open(t, { route: 'anthropic', config: { keepTurns: 2, minChars: 3000, ...config } })
  await chat.say('Go.', [emit({ chars: 3000, ...output })])
  await chat.say('And?')
  const stubs = await afterPause(chat, minutes)
  assert.deepEqual((await chat.status()).problems, [])
  return stubs
}

test('a result that just passes every gate is stubbed', async t => assert.equal(await stubsFor(t), 1))

for (const [reason, row] of Object.entries(GATES)) {
  test(`no stub when ${reason}`, async t => {
    assert.equal(await stubsFor(t, row), 0)
    if (row.unless) assert.equal(await stubsFor(t, { ...row, config: row.unless }), 1)
  })
}

test('a live compaction bracket blocks stubs', async t => {
  const { chat } = await open(t, { ...ANTHROPIC, native: false, invariants: false, persistence: false })
  await chat.work(3)
  chat.session.append('compaction/start', { compactionId: 'open', turn: null })
  assert.equal(await afterPause(chat), 0)
  assert.deepEqual((await chat.status()).problems, [])
})

test('one that was open when DSH stopped does not', async t => {
  const { chat } = await open(t, { ...ANTHROPIC, native: false, invariants: false })
  await chat.work(3)
  chat.session.append('compaction/start', { compactionId: 'open', turn: null })
  assert.equal(await afterPause(await reopen(t, chat)), 2)
})

test('a change of model makes the cache cold at once, before the first request to it', async t => {
  const { chat, provider } = await open(t, { config: { keepTurns: 2 } })
  await chat.work(3)
  chat.selection.current = { provider: MODELS.pro.provider, model: MODELS.pro.model }
  await chat.say('Now with Pro.')
  assert.equal(provider.last.model, MODELS.pro.model)
  assert.equal(textOf(provider.last).split('[context-steady stub').length - 1, 2)
})

test('mode always stubs with a warm cache', async t => {
  const { chat } = await open(t, { config: { keepTurns: 2, mode: 'always' } })
  await chat.work(4)
  assert.equal(chat.stubs.length, 3)
})

test('reported hits correct the lifetime, down and up', async t => {
  const short = await open(t, { config: { keepTurns: 2 }, lifetime: 3 })
  await short.chat.work(3)
  assert.deepEqual([await afterPause(short.chat), await afterPause(short.chat)], [0, 3])

  const long = await open(t, { route: 'anthropic', config: { keepTurns: 8 }, lifetime: 60 })
  await long.chat.work(3)
  assert.equal(await afterPause(long.chat), 0)
  await long.chat.work(5)
  assert.equal(await afterPause(long.chat, 15), 0)
  assert.ok((await afterPause(long.chat, 90)) > 0)
})

test('the native pruner and we never rewrite the same node', async t => {
  const { host, chat } = await open(t, ANTHROPIC)
  const prune = host.ctx.on('agent/turn-stopping', () => void host.ctx.toolResultPruner.pruneSession(chat.session))
  await chat.work(2, 20_000)
  prune()
  await chat.work(3, 20_000)
  await afterPause(chat)
  host.ctx.on('agent/turn-stopping', () => void host.ctx.toolResultPruner.pruneSession(chat.session))
  await chat.say('Prune again.')
  await afterPause(chat)
  const ids = chat.replacements.map(event => event.data.message.id)
  assert.deepEqual([ids.length, new Set(ids).size, chat.stubs.length], [5, 5, 2])
})

for (const autoProtect of [true, false]) {
  const outcome = autoProtect ? 'protected, across a restart' : 'still stubbed'
  test(`with autoProtect ${autoProtect}, a tool whose stubs are fetched again is ${outcome}`, async t => {
    const { chat, provider } = await open(t, { ...ANTHROPIC, config: { keepTurns: 2, autoProtect } })
    await chat.work(6)
    assert.equal(await afterPause(chat), 5)
    await chat.say('Again.', [{ calls: [{ name: 'emit', args: '{ "seed": 1, "chars": 8000 }' }] }])
    assert.doesNotMatch((await chat.command('/context-steady')).text, /Protected/)
    const ref = textOf(provider.last).match(/dshcs:result:\w+/g)[1]
    await chat.say('Look.', [
      { calls: [{ name: 'context_steady_expand', args: { ref, maxChars: 100 } }] },
      emit({ tool: 'other', chars: 8000 }),
    ])
    const resumed = await reopen(t, chat)
    await resumed.say('And?')
    assert.match((await resumed.command('/context-steady')).text, /Fetched again: 2/)
    assert.equal(await afterPause(resumed), autoProtect ? 6 : 8)
  })
}

for (const [state, digester] of [
  ['up', fillerDigester],
  ['down', down],
]) {
  test(`with the digester ${state}, 14 large parallel results are seen once, then the ceiling holds`, async t => {
    const { host, chat, provider } = await open(t)
    // The provider lists only the requests that it answered, which leaves out all to a digester that is down.
    const asked = []
    provider.digester = request => {
      asked.push({ text: textOf(request), mainRequests: provider.main.length })
      return digester(request)
    }
    await chat.work(6, 30_000)
    const outputs = Array.from({ length: 14 }, (_, key) => ({ key }))
    for (const { key } of outputs) host.texts[key] = prose(48_000, key).replaceAll('a', '4').slice(0, 48_000)
    const before = provider.main.length
    await chat.say('Read everything.', [emit(...outputs), emit({ chars: 500 }), emit({ chars: 600 })])
    await chat.work(3)
    const [, first, ...later] = provider.main.slice(before)
    assert.ok(outputs.every(({ key }) => first.messages.some(message => message.content === host.texts[key])))
    const whileUnseen = asked.filter(({ mainRequests }) => mainRequests <= provider.main.indexOf(first))
    assert.ok(whileUnseen.length > 0, 'the digester is asked before the model has seen them')
    for (const { text } of whileUnseen) {
      assert.ok(!outputs.some(({ key }) => text.includes(host.texts[key])), 'the digester is not sent them unseen')
    }
    if (state === 'up') assert.ok(provider.side.every(request => request.tokens - request.hit < 2000))
    assert.ok(
      first.tokens > 180_000 && later.every(request => request.tokens <= 180_000),
      `${first.tokens}, then ${later.map(request => request.tokens)}`,
    )
  })
}

test('with the digester and native summaries down for good, a long conversation never overflows', async t => {
  const { chat, provider } = await open(t, { window: 128_000, digester: down })
  await chat.work(150, 20_000)
  assert.deepEqual([chat.packets.length, chat.failures, provider.refusals], [0, [], []])
  assert.ok(provider.main.every(request => request.tokens <= 96_000))
  assert.ok(
    provider.main.filter((request, at) => at > 0 && !extendsRequest(request, provider.main[at - 1])).length < 50,
  )
})

test('an unseen result that would pass the window is stubbed first', async t => {
  const { chat, provider } = await open(t, { window: 32_000, native: false })
  await chat.say('Read it.', [emit({ chars: 200_000 })])
  assert.deepEqual([chat.stubs.length, chat.failures, provider.refusals], [1, [], []])
})

test("when the provider's window is smaller than it said, the request is retried smaller and stays small", async t => {
  const { chat, provider } = await open(t, {
    window: 30_000,
    windows: { [MODELS.flash.model]: 1_000_000 },
    native: false,
  })
  await chat.work(60)
  assert.deepEqual(chat.failures, [])
  assert.equal(provider.refusals.length, 2)
  assert.ok((await chat.status()).observedWindow > 30_000)
  assert.equal(chat.gauge[0], chat.gauge[1])
})

test('one stray overflow does not lower the ceiling', async t => {
  const { chat } = await open(t, { native: false })
  await chat.work(4)
  await chat.say('Go.', [
    () => {
      throw new Refusal(400, 'maximum context length exceeded')
    },
  ])
  assert.deepEqual([chat.failures, (await chat.status()).ceilingTokens], [[], 180_000])
})

test('a plugin that reroutes every request does not make the cache count as cold', async t => {
  const { host, chat, provider } = await open(t, { config: { keepTurns: 2 } })
  host.ctx.on('agent/request', async (_payload, next) => ({ ...(await next()), model: MODELS.pro.model }), {
    prepend: true,
  })
  await chat.work(6)
  assert.deepEqual([provider.last.model, chat.stubs.length], [MODELS.pro.model, 0])
})

test('under an anchored message that alone fills the ceiling, the newest results stay', async t => {
  const { chat, provider } = await open(t, { config: { qualityWindowTokens: 20_000 }, digester: down })
  await chat.say(
    prose(70_000),
    Array.from({ length: 10 }, (_, seed) => emit({ chars: 4000, seed })),
  )
  assert.ok(chat.stubs.length > 0 && [5, 6, 7, 8, 9].every(seed => textOf(provider.last).includes(prose(4000, seed))))
})

test('an overflow is retried only if the surface shrank, and three times at most', async t => {
  let attempts = 0
  const overflow = () => {
    attempts++
    throw new Refusal(400, "This model's maximum context length is 10 tokens")
  }
  const { chat } = await open(t, { native: false })
  await chat.say(
    'Nothing to remove.',
    Array.from({ length: 9 }, () => overflow),
  )
  assert.equal(attempts, 1)

  const long = await chat.host.chat()
  await long.work(30)
  attempts = 0
  await long.say(
    'Plenty to remove.',
    Array.from({ length: 9 }, () => overflow),
  )
  assert.ok(attempts >= 2 && attempts <= 4, String(attempts))
  assert.equal(long.failures[0].error.code, 'CONTEXT_WINDOW_EXCEEDED')
})
