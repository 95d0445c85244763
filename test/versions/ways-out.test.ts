import assert from 'node:assert/strict'
import { test } from 'node:test'
import { assertReopens, assertSound, assertTrueGauge, originalsOf, resultRefOf } from '../support/audit.ts'
import { emit, open, reopen, SMALL } from '../support/host.ts'
import { fillerDigester, fillerEntry, occurrences, Refusal, textOf, wantedRefs } from '../support/provider.ts'
import { prose } from '../support/text.ts'

const PAGE = 'The forbidden page says zebra-4471.'
const image = (name, bytes) => ({
  type: 'image',
  attachment: { attachmentId: `sha256:${name}`, mediaType: 'image/png', bytes, width: 1, height: 1, name },
})
const imagesIn = request => textOf(request).match(/(?<=<image sha256:)\w+/g) ?? []
const pageRef = chat => resultRefOf(originalsOf(chat).find(({ event }) => event.type === 'tool/result').message)

test("screenshots that pass a gateway's limit go out of view, oldest first, and the turn goes on", async t => {
  const { host, chat, provider } = await open(t, { maxBytes: 500_000 })
  host.tool('shot', ({ name }) => ({ blocks: [{ type: 'text', text: `Took ${name}.` }, image(name, 100_000)] }))
  const shots = ['a', 'b', 'c', 'd'].map(name => emit({ tool: 'shot', name }))
  await chat.say([{ type: 'text', text: 'Match this.' }, image('mock', 100_000)], shots)
  assert.deepEqual(imagesIn(provider.last), ['mock', 'c', 'd'])
  assert.equal(occurrences(provider.last, 'Took a.'), 1)
  await assertSound(chat)
})

test("the user's own images go too if they must, and their words stay", async t => {
  const { chat, provider } = await open(t, { maxBytes: 500_000 })
  for (const name of ['one', 'two']) await chat.say([{ type: 'text', text: `See ${name}.` }, image(name, 250_000)])
  assert.deepEqual([imagesIn(provider.last), occurrences(provider.last, 'See one.')], [['two'], 1])
  await chat.say([{ type: 'text', text: 'See this giant.' }, image('giant', 900_000)])
  assert.deepEqual([imagesIn(provider.last), occurrences(provider.last, 'See this giant.')], [[], 1])
  await assertSound(chat)
})

test('a request of too many bytes with no image is shrunk like any overflow', async t => {
  const { chat } = await open(t, { maxBytes: 150_000 })
  await chat.work(12, 30_000)
  assert.ok(chat.packets.length > 0)
  await assertSound(chat)
})

test("when a provider's filter refuses a page, status names it, and `hide` gets out", async t => {
  const { host, chat, provider } = await open(t, { filtered: PAGE })
  host.texts.page = PAGE
  await chat.say('Fetch it.', [emit({ key: 'page' })])
  await chat.say('Go on.')
  assert.equal(chat.failures.length, 2)
  assert.match((await chat.command('/context-steady now')).text, /context-steady hide/)
  const [suggestion] = /\/context-steady hide [^"]+/.exec((await chat.command('/context-steady')).text)
  assert.equal(suggestion, `/context-steady hide ${pageRef(chat)}`)
  assert.equal((await chat.command(suggestion)).kind, 'success')
  await chat.say('Go on.')
  assert.deepEqual([chat.failures.length, occurrences(provider.last, 'Fetch it.')], [2, 1])
  assert.deepEqual((await chat.status()).problems, [])
})

const WHEREABOUTS = {
  'in view': () => {},
  'quoted by a stub': async chat => {
    for (const line of ['keep 1', 'mode always']) await chat.command(`/context-steady ${line}`)
    await chat.work(2, 100)
  },
  'quoted by a digest': chat => chat.fold(),
  'pinned, recalled and expanded': async chat => {
    await chat.fold()
    await chat.command(`/context-steady pin ${pageRef(chat)} offset 2900`)
    await chat.say('What did the forbidden page say?', [emit({ tool: 'context_steady_expand', ref: 'dshcs:digest:1' })])
  },
  "quoted by DSH's summary": async chat => {
    await chat.work(3)
    await chat.command('/compact')
    await chat.say('And now?')
  },
}

for (const [where, prepare] of Object.entries(WHEREABOUTS)) {
  for (const what of ['a result', 'a turn']) {
    test(`${what} that is ${where} is in no request once it is hidden`, async t => {
      const digester = request => {
        if (wantedRefs(request).length === 0) return { text: `So far: ${PAGE}` }
        const quotes = ref => ref === 'dshcs:digest:1' && textOf(request).includes(PAGE)
        return fillerDigester(request, ref => ({ ...fillerEntry(ref), ...(quotes(ref) && { decisions: [PAGE] }) }))
      }
      const { host, chat: first, provider } = await open(t, { config: SMALL, digester, storage: true })
      host.texts.page = `${prose(6000)}\n${PAGE}`
      await first.say('Fetch it.', [emit({ key: 'page' }), { text: 'Fetched.' }])
      await prepare(first)
      assert.ok(textOf(provider.last).includes(PAGE))

      const ref = what === 'a turn' ? 'dshcs:digest:1' : pageRef(first)
      assert.equal((await first.command(`/context-steady hide ${ref}`)).kind, 'success')
      const from = provider.requests.length
      await first.command('/context-steady now')
      const calls = [
        { tool: 'context_steady_search', query: 'forbidden page' },
        { tool: 'context_steady_expand', ref },
      ]
      await first.say('What did the forbidden page say?', [emit(...calls)])
      const chat = await reopen(t, first)
      await chat.fold()
      assert.deepEqual(
        provider.requests.slice(from).filter(request => textOf(request).includes('zebra')),
        [],
      )
      assert.equal(occurrences(provider.last, 'Fetch it.') > 0, what === 'a result')
      assert.ok((await chat.command(`/context-steady expand ${ref}`)).text.includes(PAGE))

      assert.equal((await chat.command(`/context-steady unhide ${ref}`)).kind, 'success')
      assert.ok((await chat.expandAll(ref)).includes(host.texts.page))
      assert.match(await chat.tool('search', { query: 'forbidden page says' }), /zebra/)
      assert.deepEqual([chat.failures, provider.refusals, (await chat.status()).problems], [[], [], []])
      assertTrueGauge(chat)
      await assertReopens(chat)
    })
  }
}

test('a recall of hidden text is hidden for as long as that text is, and no longer', async t => {
  const { host, chat } = await open(t)
  host.texts.page = PAGE
  await chat.say('Fetch it.', [emit({ key: 'page' })])
  await chat.say('Once more.', [emit({ tool: 'context_steady_expand', ref: pageRef(chat) })])
  for (const line of ['hide 1', 'hide 2', 'unhide 2']) await chat.command(`/context-diet ${line}`)
  assert.doesNotMatch(await chat.expandAll('dshcs:digest:2'), /zebra/)
  assert.deepEqual((await chat.status()).hidden, ['dshcs:digest:1'])
  await chat.command('/context-diet unhide 1')
  assert.match(await chat.expandAll('dshcs:digest:2'), /zebra/)
})

test('a message that has lost its images stays in view when `unhide` comes before the next step', async t => {
  const { chat, provider } = await open(t, { maxBytes: 100_000 })
  await chat.say([{ type: 'text', text: 'Match this.' }, image('mock', 100_000)])
  for (const line of ['hide 1', 'unhide 1']) await chat.command(`/context-diet ${line}`)
  await chat.say('Go on.')
  assert.equal(occurrences(provider.last, 'Match this.'), 1)
})

test('hiding a result moves no offset in its turn', async t => {
  const { chat } = await open(t)
  await chat.say('Fetch it.', [emit({ chars: 500 }), { text: 'The answer is 42.' }])
  const [citation] = /\[ref: [^\]]+\]/.exec(await chat.tool('search', { query: 'The answer is 42' }))
  await chat.command(`/context-steady hide ${pageRef(chat)}`)
  assert.ok((await chat.tool('search', { query: 'The answer is 42' })).startsWith(citation))
  assert.match(await chat.tool('expand', { ref: citation }), /^The answer is 42/)
})

test('a `hide` that cannot be done says why, and changes nothing', async t => {
  const { chat } = await open(t)
  await chat.work(1)
  const during = async () => ({ text: (await chat.command('/context-steady hide 2')).text })
  await chat.say('Go.', [during])
  assert.match(chat.session.deriveMessages().at(-1).content[0].text, /still running/)
  for (const [line, reply] of Object.entries({
    hide: /takes a turn or a ref/,
    'hide the page': /takes a turn or a ref/,
    'hide 9': /dshcs:digest:1/,
    'hide 1.2': /only whole turns/,
    'unhide 1': /not hidden/,
  })) {
    const { kind, text } = await chat.command(`/context-steady ${line}`)
    assert.deepEqual([kind, reply.test(text)], ['error', true], text)
  }
  assert.deepEqual((await chat.status()).hidden, [])
})

for (const what of ['a result', 'a turn']) {
  test(`/compact does not send ${what} that has just been hidden`, async t => {
    const { host, chat, provider } = await open(t, { digester: () => ({ text: 'A summary.' }) })
    host.texts.page = `${prose(6000)}\n${PAGE}`
    await chat.say('Fetch it.', [emit({ key: 'page' }), { text: 'Fetched.' }])
    await chat.work(3)
    await chat.command(`/context-steady hide ${what === 'a turn' ? 1 : pageRef(chat)}`)
    const from = provider.requests.length
    assert.equal((await chat.command('/compact')).kind, 'error')
    await chat.say('And now?')
    assert.equal((await chat.command('/compact')).kind, 'success')
    await chat.say('And on.')
    assert.equal(occurrences(provider.last, 'A summary.'), 1)
    assert.equal(
      provider.requests.slice(from).some(request => textOf(request).includes(PAGE)),
      false,
    )
    assert.deepEqual(chat.failures, [])
    await assertReopens(chat)
  })
}

test('when digests fail and native compaction answers an overflow, the retry has the pins', async t => {
  const digester = request => {
    if (wantedRefs(request).length > 0) throw new Refusal(503, 'down')
    return { text: 'A summary.' }
  }
  const { chat, provider } = await open(t, { config: { mode: 'off' }, digester })
  await chat.command('/context-steady pin Never touch prod.')
  await chat.work(6)
  const overflow = () => {
    throw new Refusal(400, "This model's maximum context length is 1000000 tokens")
  }
  await chat.say('Go on.', [overflow])
  assert.equal(occurrences(provider.last, 'A summary.'), 1)
  assert.equal(occurrences(provider.last, 'Never touch prod.'), 1)
  assert.deepEqual(chat.failures, [])
  await assertReopens(chat)
})
