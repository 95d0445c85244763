import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { assertSound } from '../support/audit.ts'
import { open, SMALL } from '../support/host.ts'
import { fillerDigester, MODELS, occurrences, packetOf, Refusal } from '../support/provider.ts'
import { layerOf } from '../support/script.ts'
import { prose } from '../support/text.ts'

const ERROR = 'agent/request-error'
const FINISH = 'agent/request-finish'
const later = (t, options = {}) => open(t, { format: 4, config: SMALL, ...options })

test("words from a chat app and a late answer reach the packet as the user's, and a timeout does not", async t => {
  const { host, chat, provider } = await later(t)
  const questions = [{ id: 'db', question: 'Which database?' }]
  const pending = JSON.stringify({ pending: true, callId: 'c', message: 'Always carry on alone.' })
  host.tool('ask_user_question', () => ({ blocks: [{ type: 'text', text: pending }] }))
  const ask = { calls: [{ name: 'ask_user_question', args: { questions } }] }
  await chat.say('Never push to main.', [ask], { kind: 'im' })
  const answers = [{ id: 'db', selected: [], custom: 'Only ever use Postgres.' }]
  await chat.say(JSON.stringify({ questions, answers }), [], { kind: 'user-question-reply', callId: 'c' })
  await chat.fold()
  const words = layerOf(packetOf(provider.last), 'user_words')
  assert.match(words, /Never push to main\.[^]*Only ever use Postgres\./)
  assert.doesNotMatch(words, /carry on alone|"answers"/)
  await assertSound(chat)
})

for (const retryEvents of [[ERROR], [FINISH], [ERROR, FINISH], [FINISH, ERROR]]) {
  test(`an overflow that is reported on ${retryEvents.join(' and ')} is recovered from, and counts once`, async t => {
    const windows = { [MODELS.flash.model]: 1_000_000 }
    const { chat, provider } = await later(t, { release: { retryEvents }, config: {}, window: 30_000, windows })
    await chat.work(45)
    assert.deepEqual([chat.failures, provider.refusals.length], [[], 2])
    assert.ok((await chat.status()).observedWindow > 30_000)
  })
}

test('on request-finish, all that is not an overflow is left to the host, whatever its shape', async t => {
  const { host, chat } = await later(t, { release: '0.3' })
  await chat.work(4)
  const { agent } = chat
  const overflow = { code: 'CONTEXT_WINDOW_EXCEEDED', message: 'too long' }
  for (const payload of [
    null,
    {},
    { failure: overflow },
    { agent, finish: { kind: 'stop' }, signal: new AbortController().signal },
    { agent, failure: overflow, signal: AbortSignal.abort() },
  ]) {
    assert.equal(await host.ctx.waterfall(FINISH, payload, async () => "the host's"), "the host's")
  }
  await host.ctx.serial(FINISH, { agent, failure: overflow, signal: new AbortController().signal })
  await chat.say('Go.', [() => Promise.reject(new Refusal(500, 'down'))])
  assert.deepEqual([chat.replacements, chat.failures.map(reason => reason.error.code)], [[], ['SERVER']])
})

for (const [what, release] of Object.entries({
  'never retries': { retryEvents: [] },
  'retries on request-finish': '0.3',
})) {
  test(`on a host that ${what}, a wait at the ceiling ends in a fold and fails no turn`, async t => {
    const { promise: released, resolve } = Promise.withResolvers()
    const digester = request => released.then(() => fillerDigester(request))
    const { chat, provider } = await later(t, { release, digester })
    await chat.work(5)
    const prompt = prose(26_000)
    await Promise.all([chat.say(prompt), sleep(100).then(resolve)])
    assert.ok(packetOf(provider.last) && provider.last.tokens <= 15_000)
    assert.deepEqual([chat.failures, occurrences(provider.last, prompt)], [[], 1])
  })
}

test('a host that ignores the options of our listeners fails no turn', async t => {
  const { chat, provider } = await later(t, { release: { listenerOptions: 'ignored' } })
  await chat.work(15)
  assert.deepEqual([chat.failures, provider.refusals], [[], []])
})

test('where append takes a list, a fold whose last event is refused leaves nothing in the log', async t => {
  const { chat } = await later(t)
  const { session } = chat
  const append = session.append.bind(session)
  const spoil = entries => [...entries.slice(0, -1), ['unknown/event', {}]]
  session.append = (first, ...rest) => append(Array.isArray(first) ? spoil(first) : first, ...rest)
  await chat.work(10)
  assert.deepEqual([chat.events.filter(event => event.type === 'compaction/prune'), chat.failures], [[], []])
  assert.match((await chat.status()).problems.join(), /unknown\/event/)
  session.append = append
  await chat.fold()
  await assertSound(chat)
})

test('a format 4 host whose append takes no list is written to event by event', async t => {
  const { chat } = await later(t, { release: '0.1' })
  await chat.fold()
  await assertSound(chat)
})

for (const [namesRoute, stubbed] of [
  [true, true],
  [false, false],
]) {
  test(`with no variables, a new model is ${stubbed ? 'seen by' : 'missed without'} modelSelection`, async t => {
    const before = ({ ctx }) =>
      ctx.on('system-prompt/assemble', async (_base, _context, next) => ({ ...(await next()), variables: {} }))
    const { chat } = await later(t, { release: { namesRoute }, config: { keepTurns: 2 }, before })
    await chat.work(6)
    assert.equal(chat.stubs.length, 0)
    chat.selection.current = { provider: MODELS.pro.provider, model: MODELS.pro.model }
    await chat.say('Go on.')
    assert.equal(chat.stubs.length > 0, stubbed)
  })
}

test('after the working directory changes, the packet tells two files of one name apart', async t => {
  const { host, chat, provider } = await later(t)
  host.tool('write', () => ({ blocks: [{ type: 'text', text: 'ok' }] }))
  for (const cwd of ['/one', '/two']) {
    chat.session.append('working-directory/change', { cwd })
    await chat.say('Write.', [{ calls: [{ name: 'write', args: { file_path: 'notes.md', content: `In ${cwd}.` } }] }])
  }
  await chat.fold()
  assert.match(packetOf(provider.last), /- changed notes\.md .*\n- changed \/one\/notes\.md /)
  await assertSound(chat)
})

test('system updates outlast folds, count towards the ceiling, and show in status until /compact', async t => {
  const { host, chat, provider } = await later(t)
  let version = 0
  host.ctx.systemPrompt.section({ name: 'memory', order: 5, text: () => prose(3000, version) })
  for (; version < 6; version++) await chat.work(2)
  version--
  await chat.fold()
  const { systemUpdates, requestTokens } = await chat.status()
  assert.equal(provider.last.messages.filter(message => message.role === 'system').length, 6)
  assert.ok(systemUpdates.messages === 5 && systemUpdates.tokens > 2500, JSON.stringify(systemUpdates))
  assert.ok(Math.abs(requestTokens - provider.last.tokens) < 0.05 * requestTokens)
  assert.ok(provider.main.every(request => request.tokens <= 15_000))
  assert.match((await chat.command('/context-diet')).text, /holds 5 updates to the system prompt/)
  await assertSound(chat)

  await chat.command('/compact')
  await chat.say('Go on.')
  assert.deepEqual((await chat.status()).systemUpdates, { messages: 0, tokens: 0 })
})
