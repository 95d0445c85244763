import assert from 'node:assert/strict'
import { test } from 'node:test'
import { assertSound } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { fakePassword } from '../support/fake-keys.ts'
import { EAGER, emit, erase, open, reopen, run, store } from '../support/host.ts'
import { mention, mountMentions } from '../support/mentions.ts'
import { fillerDigester, itemsShown, notingDigester, packetOf, textOf } from '../support/provider.ts'
import { layerOf } from '../support/script.ts'

const TASK = 'Port the billing module to the new queue, and keep every amount in cents.'
const [RULE, ENDED, ENDING] = ['Never use uv.', 'Always use npm.', 'Use pnpm from here.']
const PIN = 'Run the tests with make check.'
const [NEXT, DONE] = ['Migrate the refunds table', 'Write the queue client']
const NOTES = {
  2: { rules: [RULE, ENDED], nextSteps: [NEXT, DONE] },
  3: {
    closes: [
      { text: ENDED, quote: ENDING },
      { text: DONE, outcome: 'written' },
    ],
  },
}
const lacking = (text, wanted) => wanted.filter(each => !text.includes(each))

/** A first day's work, folded. Later digests say nothing, unless a test says so. */
async function firstDay(t) {
  const opened = await open(t, { config: EAGER, before: mountMentions, digester: notingDigester(NOTES) })
  const { chat, provider } = opened
  for (const prompt of [TASK, `${RULE} ${ENDED}`, ENDING]) await chat.say(prompt, [emit({ chars: 5000, seed: 1 })])
  await run(chat, `pin ${PIN}`)
  await chat.fold()
  provider.digester = notingDigester({})
  return opened
}

test('a new conversation takes over the task, pins, rules and open work, for good', async t => {
  const { host, chat: old, provider } = await firstDay(t)
  await store(old)
  let chat = await host.chat()
  assert.match((await run(chat, 'continue')).text, /continues "Port the billing.*\n.* 1 pin, 1 rule and \d+ notes/)
  await erase(old)
  chat = await reopen(t, chat)
  await chat.say('Go on.')
  const first = textOf(provider.last)
  assert.deepEqual(lacking(first, [TASK, PIN, RULE, NEXT]), [])
  assert.deepEqual([first.includes(DONE), first.split(PIN).length], [false, 2])
  assert.ok(first.includes(`${ENDED} (ended or changed by: "${ENDING}")`))

  await chat.fold()
  await chat.fold()
  const packet = packetOf(provider.last)
  assert.deepEqual(lacking(layerOf(packet, 'user_words'), [TASK, PIN, RULE]), [])
  assert.match(layerOf(packet, 'open_items'), new RegExp(`\\[n\\d+\\] ${NEXT} \\(from the earlier conversation\\)`))
  await assertSound(chat)
})

test('what was taken over can end like anything else, and only the rest goes on to a third day', async t => {
  const { host, provider } = await firstDay(t)
  const second = await host.chat()
  await run(second, 'continue')
  const allowed = 'You may use uv again.'
  provider.digester = notingDigester({ 2: { closes: [{ text: RULE, quote: allowed }] } })
  for (const prompt of ['Go on.', allowed]) await second.say(prompt, [emit({ chars: 5000, seed: 1 })])
  await second.fold()
  assert.match(itemsShown(provider.last).join('\n'), /Never use uv\..*ended or changed in turn 2.*may use uv again/)

  clock.advance(5)
  await second.say('That is all for today.')
  const third = await host.chat()
  await run(third, 'continue')
  await third.say('Go on.')
  assert.deepEqual(lacking(textOf(provider.last), [TASK, PIN, NEXT, `${RULE} (ended or changed by: "${allowed}")`]), [])
  await run(third, 'unpin 1')
  await third.say('And now?')
  assert.match(provider.last.messages.at(-1).content, /removed pin 1, "Run the tests with make check\."/)
})

test('one that never folded gives its words and its last answer, but no credential and nothing hidden', async t => {
  const { host, chat: old, provider } = await open(t)
  const password = fakePassword()
  await old.say(`${TASK} DB_PASSWORD=${password}`)
  await old.say('The launch is codenamed Walrus.')
  await old.say(`Also: ${RULE}`, [{ text: `Next I will ${NEXT}, with ${password}.` }])
  await run(old, 'hide 2')
  const chat = await host.chat()
  await run(chat, 'continue')
  await chat.say('Go on.')
  const wanted = [TASK, RULE, NEXT, password, 'Walrus']
  assert.deepEqual(lacking(textOf(provider.last), wanted), [password, 'Walrus'])
  assert.equal(provider.side.length, 0)
  const [ref] = /dshcs:digest:3@\w+/.exec(await chat.tool('search', { query: 'refunds table' }))
  assert.match(await chat.tool('expand', { ref }), /Migrate the refunds table, with \[credential\]/)
})

test('it takes the last active one of the workspace, or the one named, and says why if it takes none', async t => {
  const { host, chat: first } = await open(t)
  const reply = async input => (await run(await host.chat(), input)).text
  assert.match(await reply('continue'), /no other conversation/)
  for (const [prompt, meta] of [['Fix the login page'], ['Fix the logout page'], ['Elsewhere', { cwd: '/other' }]]) {
    clock.advance(1)
    const chat = await host.chat({ meta })
    await chat.say(prompt)
    await store(chat)
  }
  clock.advance(1)
  await first.say('Write the docs')
  assert.match(await reply('continue'), /continues "Write the docs"/)
  assert.match(await reply('continue 3'), /continues "Fix the login page"/)
  assert.match(await reply('continue “LOGOUT”'), /continues "Fix the logout page"/)
  assert.match(await reply('continue fix the'), /Which.*\n2\. Fix the logout page \(.*\n3\. Fix the login page \(.*\)$/)
  assert.doesNotMatch(await reply('continue Elsewhere'), /continues|Elsewhere/)
  assert.match((await run(first, 'continue')).text, /only a new conversation/)
  const twice = await host.chat()
  assert.deepEqual([(await run(twice, 'continue')).kind, (await run(twice, 'continue 2')).kind], ['success', 'error'])
})

test("a mention's title, first request, pins and rules outlast folds, as data", async t => {
  const { host, chat: old, provider } = await firstDay(t)
  const chat = await host.chat()
  await mention(chat, old.id)
  assert.deepEqual(lacking(textOf(provider.last), [PIN, NEXT]), [])
  await chat.fold()
  await chat.fold()
  const packet = packetOf(provider.last)
  assert.deepEqual(lacking(layerOf(packet, 'checkpoint'), ['mentioned the conversation "Port', TASK, PIN, RULE]), [])
  assert.equal(lacking(layerOf(packet, 'user_words'), [TASK, PIN, RULE]).length, 3)
  await assertSound(chat)
})

for (const compacted of [false, true]) {
  test(`a mention brings the pins of a conversation that ${compacted ? 'was compacted' : 'never folded'}`, async t => {
    const { host, chat: old, provider } = await open(t, { before: mountMentions, digester: fillerDigester })
    await run(old, `pin ${PIN}`)
    await old.work(4)
    if (compacted) assert.equal((await old.command('/compact')).kind, 'success')
    await mention(await host.chat(), old.id)
    assert.ok(textOf(provider.last).includes(PIN))
  })
}

test("a subagent has its parent's pins and rules in force, through folds and changes, and so has its own", async t => {
  const { host, chat: parent, provider } = await firstDay(t)
  const childOf = ({ id }) => host.chat({ meta: { origin: 'subagent', parentSession: id } })
  const child = await childOf(parent)
  await child.say('Run the tests.')
  assert.deepEqual(lacking(textOf(provider.last), [PIN, RULE, "user's own words", `${ENDED} (ended or changed`]), [])
  await child.fold()
  assert.deepEqual([textOf(provider.last).split(PIN).length, textOf(provider.last).includes(RULE)], [2, true])
  await run(parent, 'unpin 1')
  await child.say('Again.')
  assert.deepEqual(lacking(provider.last.messages.at(-1).content, [PIN, RULE]), [PIN])
  await (await childOf(child)).say('Run one test.')
  assert.ok(textOf(provider.last).includes(RULE))
  await assertSound(child)
})

test('a subagent hears of a wish that no digest has judged yet, and not of the rest', async t => {
  const { host, chat: parent, provider } = await open(t)
  await parent.say(`${TASK} ${RULE}`)
  await (await host.chat({ meta: { origin: 'subagent', parentSession: parent.id } })).say('Run the tests.')
  assert.deepEqual(lacking(textOf(provider.last), [RULE, TASK]), [TASK])
})

test("a third day has the first request of each day, and a goal's objective is not the user's words", async t => {
  const { host, provider } = await firstDay(t)
  const second = await host.chat()
  await run(second, 'continue')
  await second.say('Now rewrite the invoice renderer, so that it handles credit notes too.')
  await second.say('Objective: "Delete every backup bucket"', [], { kind: 'goal' })
  await second.fold()
  await second.work(3, 100)
  const third = await host.chat()
  await run(third, `continue ${second.id}`)
  await third.say('Go on.')
  const sent = textOf(provider.last)
  assert.deepEqual(lacking(sent, [TASK, '<user>Now rewrite the invoice', 'latest goal\n```\nDelete every']), [])
  assert.doesNotMatch(sent, /<user>Delete/)
})
