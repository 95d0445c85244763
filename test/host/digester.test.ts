import assert from 'node:assert/strict'
import { test } from 'node:test'
import { clock } from '../support/clock.ts'
import { emit, open, reopen, settle, SMALL } from '../support/host.ts'
import {
  extendsRequest,
  fillerDigester,
  fillerEntry,
  packetOf,
  Refusal,
  textOf,
  wantedRefs,
} from '../support/provider.ts'
import { prose } from '../support/text.ts'

const EAGER = { activationThresholdTokens: 0, digest: { everyTurns: 2 } }
const hang = () => new Promise(() => {})

test('a side request is the conversation plus one message that names each wanted span and no other ref', async t => {
  const { chat, provider } = await open(t, { config: EAGER })
  await chat.work(2)
  await settle()
  await chat.say('What was in dshcs:digest:1?')
  await chat.work(1)
  await settle()
  const side = provider.side.at(-1)
  assert.ok(extendsRequest(side, provider.last))
  assert.equal(side.messages.length, provider.last.messages.length + 2)
  assert.deepEqual(
    [side.tools, side.sessionId, side.maxTokens, side.strictHit],
    [provider.last.tools, chat.id, 32_000, provider.last.tokens],
  )
  assert.deepEqual(wantedRefs(side), ['dshcs:digest:3', 'dshcs:digest:4'])
  assert.equal((await chat.status()).authoritativeDigests, 4)
})

test('a background batch does not hold the turn, and is aborted when the plugin is disposed', async t => {
  let signal
  const digester = request => {
    signal = request.signal
    return hang()
  }
  const { host, chat } = await open(t, { config: EAGER, digester })
  await chat.work(3)
  assert.equal(signal.aborted, false)
  await host.fiber.dispose()
  await settle()
  assert.equal(signal.aborted, true)
})

test('by default no batch is paid for while no fold is near', async t => {
  const { chat, provider } = await open(t, { config: { activationThresholdTokens: 0 } })
  await chat.work(9)
  const { digests, pendingDigests } = await chat.status()
  assert.deepEqual([provider.side.length, digests, pendingDigests], [0, 9, 9])
})

const FAULTS = {
  fails: [
    () => {
      throw new Refusal(503, 'upstream is on fire')
    },
    /SERVER: upstream is on fire/,
  ],
  throws: [
    () => {
      throw new Error('socket closed')
    },
    /socket closed/,
  ],
  hangs: [hang, /TIMEOUT/],
  'is cut off': [request => ({ ...fillerDigester(request), finish: 'max-tokens' }), /CUT_OFF/],
  'calls a tool': [() => emit({ chars: 1 }), /called a tool/],
  'writes bad JSON': [request => ({ text: fillerDigester(request).text.slice(0, -40) }), /BAD_REPLY/],
  'writes empty entries': [request => fillerDigester(request, ref => ({ ref, intent: '...' })), /BAD_REPLY/],
  'answers for other spans': [request => fillerDigester(request, () => fillerEntry('dshcs:digest:999')), /BAD_REPLY/],
  'writes without end': [
    request => ({ text: `${fillerDigester(request).text}${' '.repeat(200_001)}`, output: 1 }),
    /TOO_LONG/,
  ],
}

for (const [fault, [digester, error]] of Object.entries(FAULTS)) {
  test(`a digester that ${fault} authorises no fold and fails no turn, and folds resume on recovery`, async t => {
    let attempts = 0
    const { chat, provider } = await open(t, {
      config: { ...SMALL, mode: 'off', digest: { llm: { timeoutMs: fault === 'hangs' ? 300 : 60_000 } } },
      digester: request => (attempts++, digester(request)),
    })
    await chat.work(20)
    const status = await chat.status()
    assert.deepEqual([chat.replacements.length, chat.failures, status.authoritativeDigests], [0, [], 0])
    assert.match(status.lastDigestError, error)
    assert.ok(status.pendingDigests > 0 && attempts <= 5, `${attempts} attempts in 40 steps`)

    provider.digester = fillerDigester
    if (fault === 'hangs') await new Promise(resolve => setTimeout(resolve, 350))
    await chat.fold()
    await chat.work(2)
    assert.ok(provider.last.tokens < 15_000)
    assert.equal((await chat.status()).lastDigestError, null)
    const { usage } = JSON.parse(chat.packets.at(-1).data.source.sections[0].text)
    assert.ok(usage.failures >= 1 && usage.calls > usage.failures)
  })
}

test('with default config a digester that is down folds nothing, and folding resumes when it is back', async t => {
  const { chat, provider } = await open(t, { digester: FAULTS.fails[0] })
  await chat.work(40, 30_000)
  assert.deepEqual([chat.packets.length, chat.failures], [0, []])
  provider.digester = fillerDigester
  await chat.fold(30_000)
  assert.ok(provider.main.every(request => request.tokens <= 180_000))
})

test('time alone ends the backoff', async t => {
  const { chat, provider } = await open(t, { config: { ...SMALL, mode: 'off' }, digester: FAULTS.fails[0] })
  await chat.work(16)
  provider.digester = fillerDigester
  await chat.say('Not yet.')
  assert.equal(chat.packets.length, 0)
  clock.advance(10)
  await chat.say('Now.')
  assert.equal(chat.packets.length, 1)
})

test("a fold that waits for a digest yields to the turn's signal", async t => {
  const { chat, provider } = await open(t, { config: SMALL })
  provider.digester = () => {
    chat.agent.cancel({ kind: 'user' })
    return hang()
  }
  await chat.say(
    'Go.',
    Array.from({ length: 12 }, (_, seed) => emit({ chars: 8000, seed })),
  )
  assert.deepEqual([chat.failures.map(reason => reason.kind), chat.replacements.length], [['aborted'], 0])
})

test('a span that the reply leaves out stays raw while the others fold', async t => {
  const digester = request => fillerDigester(request, ref => (ref === 'dshcs:digest:2' ? {} : fillerEntry(ref)))
  const { chat, provider } = await open(t, { config: { ...SMALL, mode: 'off' }, digester })
  await chat.fold()
  assert.deepEqual(
    [1, 2, 3].map(seed => textOf(provider.last).includes(prose(8000, seed))),
    [false, true, false],
  )
})

test('on another route the digester gets a transcript, split over requests, with user messages whole', async t => {
  const llm = { provider: 'anthropic', model: 'claude-sonnet', maxTranscriptChars: 6000 }
  const { chat, provider } = await open(t, { config: { ...SMALL, digest: { llm } } })
  const paste = prose(9000, 99).replaceAll('\n', ' ')
  await chat.say(paste)
  await chat.fold()
  assert.ok(
    provider.side.length > 3 && provider.side.every(request => request.model === 'claude-sonnet' && !request.tools),
  )
  const [whole, ...others] = provider.side.map(request => request.messages.at(-1).content)
  assert.ok(whole.includes(paste))
  assert.ok(others.every(text => text.length <= 6000))
})

test("a route that does not exist leaves spans pending and reports the host's error", async t => {
  const { chat } = await open(t, { config: { ...SMALL, digest: { llm: { provider: 'nowhere' } } } })
  await chat.work(10)
  assert.deepEqual([chat.packets.length, chat.failures], [0, []])
  assert.match((await chat.status()).lastDigestError, /nowhere/)
})

test('the sidecar keeps digests that no packet holds yet across a restart', async t => {
  const digester = request =>
    fillerDigester(request, ref => ({ ...fillerEntry(ref), intent: `Kept aside ${ref.slice(13)}` }))
  const { chat, provider } = await open(t, { config: { ...SMALL, ...EAGER }, storage: true, digester })
  await chat.work(2)
  await settle()
  provider.digester = fillerDigester
  const resumed = await reopen(t, chat)
  const { restoredDigests, sidecarAvailable } = await resumed.status()
  assert.deepEqual([restoredDigests, sidecarAvailable], [2, true])
  await resumed.fold()
  assert.match(packetOf(provider.last), /Kept aside 1/)
  assert.equal(provider.side.filter(request => wantedRefs(request).includes('dshcs:digest:1')).length, 1)
})

test('a summary that native compaction left covers its spans and is carried into the packet', async t => {
  const digester = request => (wantedRefs(request).length > 0 ? fillerDigester(request) : { text: 'The port is 8443.' })
  const { chat, provider } = await open(t, { config: SMALL, digester })
  await chat.work(4)
  assert.equal((await chat.command('/compact')).kind, 'success')
  await chat.fold()
  await chat.fold()
  assert.match(packetOf(provider.last), /The port is 8443\./)
  assert.match(packetOf(provider.last), /Go on with part 1\./)
  assert.ok(!provider.side.flatMap(wantedRefs).includes('dshcs:digest:1'))
})
