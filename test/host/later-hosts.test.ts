import assert from 'node:assert/strict'
import { test as nodeTest } from 'node:test'
import { assertSound } from '../support/audit.ts'
import { appendsLists, keepsSystemUpdates, namesModel, withHeader } from '../support/dsh/later.ts'
import { open, since, SMALL } from '../support/host.ts'
import { MODELS, packetOf } from '../support/provider.ts'
import { layerOf } from '../support/script.ts'
import { serving } from '../support/serving.ts'
import { prose } from '../support/text.ts'

const test = (title, run) => nodeTest(title, since('0.2.1'), run)
const later = (t, options = {}) => open(t, { config: SMALL, ...options })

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

test('where append takes a list, a fold whose last event is refused leaves nothing in the log', async t => {
  const { chat } = await later(t)
  const { session } = chat
  appendsLists(session)
  const { append } = session
  const spoil = entries => [...entries.slice(0, -1), entries.at(-1).slice(0, 2)]
  session.append = (first, ...rest) => append(Array.isArray(first) ? spoil(first) : first, ...rest)
  await chat.work(10)
  assert.deepEqual([chat.events.filter(event => event.type === 'compaction/prune'), chat.failures], [[], []])
  assert.match((await chat.status()).problems.join(), /surfaceOp/)
  session.append = append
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
    const { chat } = await later(t, { config: { keepTurns: 2 }, before })
    if (namesRoute) namesModel(chat)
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
  keepsSystemUpdates(chat)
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
  assert.match((await chat.command('/context-steady')).text, /holds 5 updates to the system prompt/)
  await assertSound(chat)

  await chat.command('/compact')
  await chat.say('Go on.')
  assert.deepEqual((await chat.status()).systemUpdates, { messages: 0, tokens: 0 })
})

test('a /side chat does not become the latest conversation', async t => {
  const { host, chat, get } = await serving(t, { persistence: false })
  await chat.say('The main work.')
  const side = await host.chat()
  withHeader(side.session, { origin: 'side' })
  await side.say('By the way.')
  assert.equal((await (await get('stats', { session: '' })).json()).session, chat.id)
})

test('an older plugin that an expression turns off is not taken to be at work', async t => {
  const { host, chat } = await later(t)
  const older = host.ctx.plugin({ name: 'context-diet', apply() {} }, { enabled: { expression: 'false' } })
  await older
  assert.match((await chat.status()).problems.join(), /dsh-context-diet is still loaded/)
  const [fiber] = older.runtime.fibers
  fiber.effectiveConfig = { enabled: false }
  assert.deepEqual((await chat.status()).problems, [])
})

test('on an unknown log format nothing is written, and status and the footer say so', async t => {
  const config = { ...SMALL, mode: 'always', keepTurns: 1, digest: { everyTurns: 1 } }
  const { chat, provider, json } = await serving(t, { config, persistence: false })
  withHeader(chat.session, { version: 5 })
  await chat.work(12)
  assert.deepEqual([chat.replacements, provider.side, chat.failures], [[], [], []])
  assert.match((await chat.status()).foldingPreventedBy, /log format 5 is unknown/)
  assert.match((await json()).footer, /⚠ unknown log format$/)
})
