import assert from 'node:assert/strict'
import { test } from 'node:test'
import { assertSound } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { emit, open, SMALL, userMessage } from '../support/host.ts'
import { fillerDigester, MODELS, occurrences, packetOf, Refusal, textOf, wantedRefs } from '../support/provider.ts'
import { chinese, prose } from '../support/text.ts'

// What has broken conversations under other context plugins.

test('folded Chinese history leaves the gauge equal to the meter, and the log opens again', async t => {
  const { chat } = await open(t, { config: SMALL })
  for (let turn = 0; turn < 25; turn++) await chat.say(chinese(200, turn), [emit({ text: chinese(900, 50 + turn) })])
  assert.ok(chat.packets.length >= 2)
  await assertSound(chat)
})

test('a digest that lands while calls are open folds nothing until they are answered', async t => {
  const { promise: calling, resolve } = Promise.withResolvers()
  const { host, chat } = await open(t, {
    config: { ...SMALL, activationThresholdTokens: 0, digest: { everyTurns: 3 } },
    digester: request => calling.then(() => fillerDigester(request)),
  })
  host.tool('slow', async () => {
    resolve()
    await new Promise(done => setTimeout(done, 20))
    return { blocks: [{ type: 'text', text: prose(20_000) }] }
  })
  await chat.work(4)
  await chat.say('In parallel.', [emit({ tool: 'slow' }, { chars: 8000 }, { tool: 'slow' }), emit({ chars: 100 })])
  assert.ok(chat.packets.length > 0)
  await assertSound(chat)
})

test('emoji at every clip boundary leave well-formed text in packets, stubs, side requests and pages', async t => {
  const digester = request =>
    fillerDigester(request, ref => ({ ref, intent: `a${'😀'.repeat(900)}`, decisions: [`ab${'😀'.repeat(900)}`] }))
  for (const llm of [{}, { model: 'other', maxTranscriptChars: 2001 }]) {
    const { chat } = await open(t, { config: { ...SMALL, keepTurns: 1, mode: 'always', digest: { llm } }, digester })
    for (let shift = 0; shift < 8; shift++) {
      const text = 'x'.repeat(shift) + '😀'.repeat(1400)
      await chat.say(text, [emit({ command: text.slice(0, 400 + shift), text }), { text: text.slice(0, 600 + shift) }])
    }
    assert.ok(
      chat.packets.length > 0 &&
        chat.stubs.length > 0 &&
        (await chat.tool('search', { query: 'xxx😀' })).isWellFormed(),
    )
    await assertSound(chat)
  }
})

test('an assistant message with reasoning is kept or removed whole', async t => {
  const { chat, provider } = await open(t, { config: SMALL })
  await chat.say(
    'Think.',
    Array.from({ length: 20 }, (_, seed) => ({ ...emit({ chars: 2000, seed }), reasoning: prose(4000, seed) })),
  )
  assert.ok(chat.packets.length > 0)
  assert.ok(
    provider.requests
      .flatMap(request => request.messages)
      .every(message => !message.tool_calls || message.reasoning_content.length === 4000),
  )
  await assertSound(chat)
})

test("workspace instructions in the folded range are present once, and never among the user's words", async t => {
  const { chat, provider } = await open(t, { config: SMALL })
  await chat.work(2)
  chat.agent.inject(
    userMessage('AGENTS: use tabs.', {
      kind: 'agent-instructions',
      form: 'instructions',
      changes: [{ action: 'set', scope: '.', path: 'AGENTS.md' }],
    }),
  )
  const before = provider.main.length
  for (let folds = 0; folds < 3; folds++) await chat.fold()
  assert.ok(provider.main.slice(before).every(request => occurrences(request, 'AGENTS: use tabs.') === 1))
})

test('a loaded skill is never stubbed, and once folded is listed with a ref to its text', async t => {
  const { host, chat, provider } = await open(t, { route: 'anthropic', config: { ...SMALL, keepTurns: 1 } })
  host.texts.release = prose(5000, 77)
  await chat.say('Release.', [emit({ tool: 'skill', name: 'release', key: 'release' })])
  await chat.work(2)
  clock.advance(10)
  await chat.say('Back.')
  assert.ok(chat.stubs.length > 0 && textOf(provider.last).includes(host.texts.release))
  await chat.fold()
  await chat.fold()
  assert.equal(
    await chat.expandAll(/Their text is gone.*\n- release (\[ref: .*\])/.exec(packetOf(provider.last))[1]),
    host.texts.release,
  )
})

test('a reply cut off at the token cap digests nothing, even if whole, and the retry asks for fewer spans', async t => {
  const digester = request => ({
    ...fillerDigester(request),
    finish: wantedRefs(request).length > 4 ? 'max-tokens' : 'stop',
  })
  const { chat, provider } = await open(t, { config: { ...SMALL, mode: 'off' }, digester })
  // Short turns, so that the first request is for more spans than a retry's least.
  await chat.fold(4500)
  const [cutOff, retry] = provider.side.map(wantedRefs)
  assert.ok(retry.length < cutOff.length)
  assert.deepEqual(retry, cutOff.slice(0, retry.length))
})

test('a digester that keeps hanging holds one step at most, for its deadline', async t => {
  const { chat, provider } = await open(t, {
    config: { ...SMALL, mode: 'off', digest: { llm: { timeoutMs: 3000 } } },
    digester: () => new Promise(() => {}),
  })
  await chat.work(30)
  const held = provider.main.filter((request, at) => at > 0 && request.time - provider.main[at - 1].time > 2000)
  assert.deepEqual([chat.failures, held.length <= 1], [[], true])
  assert.ok((await chat.status()).pendingDigests > 0)
})

for (const [event, upset] of Object.entries({
  'a failed batch': async (chat, provider) => {
    provider.digester = () => {
      provider.digester = fillerDigester
      throw new Refusal(500, 'once')
    }
  },
  'an aborted turn': chat =>
    chat.say('Stop me.', [
      emit({ chars: 8000, seed: 900 }),
      () => (chat.agent.cancel({ kind: 'user' }), { text: 'x' }),
    ]),
  'a change of model and system prompt': async chat => {
    chat.selection.current = { provider: MODELS.pro.provider, model: MODELS.pro.model }
    chat.host.ctx.systemPrompt.section({ name: 'extra', order: 5, text: 'A new section.' })
  },
})) {
  test(`after ${event}, the next fold covers everything old`, async t => {
    const { chat, provider } = await open(t, { config: { ...SMALL, mode: 'off' } })
    await chat.work(3)
    await upset(chat, provider)
    await chat.fold()
    assert.ok([1, 2, 3, 900].every(seed => !textOf(provider.last).includes(prose(8000, seed))))
    await assertSound(chat)
  })
}

test('"Do option 2" right after a fold, and all through the turn that follows, still has the list', async t => {
  const { chat, provider } = await open(t, { config: SMALL })
  const options = `1. Patch it\n2. Rewrite it\n${prose(12_000, 5)}`
  await chat.work(5)
  await chat.say('What could we do?', [{ text: options }])
  const before = provider.main.length
  await chat.say(
    `Do option 2. ${prose(9000)}`,
    Array.from({ length: 15 }, (_, seed) => emit({ chars: 6000, seed })),
  )
  assert.ok(packetOf(provider.main[before]) && chat.packets.length >= 2)
  assert.ok(provider.main.slice(before).every(request => occurrences(request, options) === 1))
})

test('the digester sees all of a 200,000-character turn, or the turn is not folded', async t => {
  const text = Array.from({ length: 5000 }, (_, line) => `line ${line} ${prose(30, line).replaceAll('\n', ' ')}`).join(
    '\n',
  )
  for (const failing of [false, true]) {
    const digester = request =>
      failing && textOf(request).includes('line 2500 ') ? { text: 'Sorry.' } : fillerDigester(request)
    const { host, chat, provider } = await open(t, {
      config: {
        qualityWindowTokens: 120_000,
        mode: 'off',
        digest: { llm: { model: 'other', maxTranscriptChars: 30_000 } },
      },
      digester,
    })
    host.texts.big = text
    await chat.say('Read.', [emit({ key: 'big' })])
    await chat.work(20)
    assert.equal(textOf(provider.last).includes(text), failing)
    const seen = provider.side
      .map(request =>
        request.messages
          .at(-1)
          .content.split('\n')
          .filter(line => line.startsWith('| '))
          .map(line => line.slice(2))
          .join(''),
      )
      .join('')
    assert.equal(seen.includes(text.replaceAll('\n', '')), !failing)
  }
})
