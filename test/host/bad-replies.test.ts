import assert from 'node:assert/strict'
import { test } from 'node:test'
import { assertSound } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { fake, HEX } from '../support/fake-keys.ts'
import { emit, open, reopen, SMALL } from '../support/host.ts'
import { fillerDigester, packetOf, textOf, wantedRefs } from '../support/provider.ts'
import { filler, prose } from '../support/text.ts'

const looping = request => ({ reasoning: filler(50), finish: 'max-tokens', output: request.maxTokens })

for (const [where, digester] of Object.entries({
  'before a stray call': request => ({ ...fillerDigester(request), ...emit({ chars: 1 }) }),
  'only in the thinking': request => ({ reasoning: `Here goes: ${fillerDigester(request).text}` }),
})) {
  test(`entries that stand ${where} are used`, async t => {
    const { chat, provider } = await open(t, { config: SMALL, digester })
    await chat.fold()
    assert.deepEqual([provider.side.length, (await chat.status()).lastDigestError], [1, null])
  })
}

for (const [does, reply] of Object.entries({
  'carries on with the task': () => emit({ chars: 1 }),
  'answers in prose': () => ({ text: 'All parts are done.' }),
  'thinks until it is cut off': looping,
})) {
  test(`a digester that ${does} when it sees tools gets a transcript, with no images and no more room`, async t => {
    const digester = request => (request.tools ? reply(request) : fillerDigester(request))
    const { chat, provider } = await open(t, { config: SMALL, digester })
    await chat.say('Look.', [emit({ chars: 100, image: true })])
    for (let folds = 0; folds < 3; folds++) await chat.fold()
    const [first, second] = provider.side
    assert.ok(first.tools && !second.tools && !textOf(second).includes('<image'))
    assert.ok(provider.side.every(request => request.maxTokens <= first.maxTokens))
    assert.deepEqual([chat.stubs.length, provider.main.filter(request => request.tokens > 15_000)], [0, []])
    await assertSound(chat, /^$|digests are failing/)
  })
}

test('thinking that goes round in circles is broken off long before its room is used up', async t => {
  const { chat } = await open(t, { config: SMALL })
  let thoughts = 0
  chat.host.ctx.on('llm/stream', async function* (options, next) {
    if (!options.purpose) return yield* next()
    for (;;) {
      thoughts++
      yield { type: 'reasoning-delta', index: 0, text: `Wait, ${filler(99)}. ` }
    }
  })
  while (!(await chat.status()).lastDigestError) await chat.work(1)
  assert.match((await chat.status()).lastDigestError, /LOOPED/)
  assert.ok(thoughts < 2 * 200, `${thoughts} hundreds of tokens, in two requests at most`)
})

test('what one cut-off reply taught wears off, with good replies or with time', async t => {
  for (const wear of [chat => chat.fold(4500), () => clock.advance(90)]) {
    let asked = 0
    const digester = request => ({ ...fillerDigester(request), ...(asked++ === 0 && { finish: 'max-tokens' }) })
    const { host, chat, provider } = await open(t, { config: SMALL, digester })
    await chat.fold(4500)
    await wear(chat)
    const other = await host.chat()
    await other.fold(4500)
    assert.equal(provider.side.filter(request => request.sessionId === other.id).length, 1)
  }
})

for (const restart of [false, true]) {
  test(`after a reply in prose, \`now\` asks again${restart ? ', also after a restart' : ''}`, async t => {
    const opened = await open(t, { storage: true, digester: () => ({ text: 'Sorry.' }) })
    await opened.chat.work(8, 30_000)
    assert.match((await opened.chat.command('/context-steady now')).text, /digests are failing/)
    opened.provider.digester = fillerDigester
    const chat = restart ? await reopen(t, opened.chat) : opened.chat
    assert.match((await chat.command('/context-steady now')).text, /next request will be smaller/)
    await chat.say('Go on.')
    assert.equal(chat.packets.length, 1)
  })
}

test('small turns in a row share a digest, and each still has its own ref', async t => {
  const { chat: first, provider } = await open(t, { config: SMALL })
  for (let turn = 1; first.packets.length === 0; turn++) {
    await first.say(`Question ${turn}?`, [{ text: prose(800, turn) }])
  }
  const refs = provider.side.flatMap(wantedRefs)
  assert.ok(refs.length <= 3 && /^dshcs:digest:1-\d\d$/.test(refs[0]), refs.join())
  assert.ok(packetOf(provider.last).includes(refs[0]))
  const chat = await reopen(t, first)
  assert.equal((await chat.status()).authoritativeDigests, refs.length)
  assert.ok((await chat.expandAll('dshcs:digest:7')).includes(prose(800, 7)))
  await assertSound(chat)
})

test("a digest model on another route is sent no credential, not even from the user's words or a call", async t => {
  const llm = { provider: 'anthropic', model: 'claude-sonnet' }
  const { chat, provider } = await open(t, { config: { ...SMALL, digest: { llm } } })
  const keys = [1, 2, 3].map(() => `sk-${fake(32, HEX)}`)
  await chat.say(`Use ${keys[0]} for this.`, [
    emit({ text: `OPENAI_API_KEY=${keys[1]}` }),
    { text: `It is ${keys[2]}` },
  ])
  await chat.fold()
  const sent = provider.side.map(textOf).join()
  assert.match(sent, /Use \[credential\] for this/)
  assert.deepEqual(
    keys.filter(key => sent.includes(key)),
    [],
  )
})
