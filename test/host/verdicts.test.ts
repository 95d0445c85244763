import assert from 'node:assert/strict'
import { test } from 'node:test'
import { assertSound } from '../support/audit.ts'
import { EAGER, emit, reopen, run } from '../support/host.ts'
import { itemsShown, notingDigester, occurrences, packetOf, textOf } from '../support/provider.ts'
import { serving } from '../support/serving.ts'

const [RULE, ENDING] = ['Always use npm.', 'Use pnpm from here.']
const ENDED = `The user has ended this, so it no longer holds: "${RULE}"`
const HOLDS = `The user says that this holds as a rule: "${RULE}"`

const sayAtLength = (chat, prompt) => chat.say(prompt, [emit({ chars: 5000, seed: 1 })])
const turnOf = chat => chat.events.findLast(event => event.type === 'turn/start').data.turn

/** The id of the rule in the latest packet, and what stands after its text. */
function ruleShown({ last }) {
  const [id, line] = itemsShown({ messages: [{ content: packetOf(last) }] }).find(([, text]) => text.startsWith(RULE))
  return { id, state: line.slice(RULE.length) }
}

/** A folded conversation whose digest has found the rule in its first message. */
async function withRule(t, notes = {}) {
  const digester = notingDigester({ 1: { rules: [RULE] }, ...notes })
  const opened = await serving(t, { config: EAGER, storage: true, digester })
  for (const prompt of [`Port the build. ${RULE}`, notes[2] ? ENDING : 'Go on.']) await sayAtLength(opened.chat, prompt)
  await opened.chat.fold()
  return opened
}

test('the model is told once of a rule that is ended, which stays ended over a restart and in packets', async t => {
  const { chat: first, provider, json } = await withRule(t)
  const { kind, text } = await run(first, `end ${ruleShown(provider).id}`)
  assert.deepEqual([kind, text], ['success', `Ended: "${RULE}"\nThe model is told with the next request.`])
  let chat = await reopen(t, first)
  await chat.say('Go on.')
  chat = await reopen(t, chat)
  await chat.say('And on.')
  assert.equal(occurrences(provider.last, ENDED), 1)
  for (let folds = 0; folds < 2; folds++) {
    await chat.fold()
    assert.match(ruleShown(provider).state, /ended by the user in turn \d+/)
  }
  assert.equal(occurrences(provider.last, ENDED), 0)
  const [rule] = (await json('view/items')).items.filter(item => item.kind === 'rule')
  assert.deepEqual([rule.text, rule.ended, rule.mayRestore], [RULE, '', true])

  assert.match((await run(chat, `restore ${rule.name}`)).text, /^In force again: "Always/)
  await chat.say('Go on.')
  assert.equal(occurrences(provider.last, HOLDS), 1)
  await chat.fold()
  assert.doesNotMatch(ruleShown(provider).state, /ended/)
  await assertSound(chat)
})

test('a rule that a digest took for ended is restored, and later words can end it anew', async t => {
  const { chat: first, provider } = await withRule(t, { 2: { closes: [{ text: RULE, quote: ENDING }] } })
  assert.match(ruleShown(provider).state, /ended or changed in turn 2/)
  await run(first, `restore ${ruleShown(provider).id}`)
  const chat = await reopen(t, first)
  await chat.fold()
  assert.doesNotMatch(ruleShown(provider).state, /ended/)

  const [turn, again] = [turnOf(chat) + 1, 'Now really stop using npm.']
  provider.digester = notingDigester({ [turn]: { closes: [{ text: RULE, quote: again }] } })
  await sayAtLength(chat, again)
  await chat.fold()
  await chat.fold()
  assert.match(ruleShown(provider).state, new RegExp(`ended or changed in turn ${turn}, by these words: "${again}"`))
})

test('a message that no digest takes for a rule is one once it is marked, and only once', async t => {
  const { chat: first, provider, json } = await serving(t, { config: EAGER, digester: notingDigester({}) })
  for (const prompt of ['Port the build.', RULE]) await sayAtLength(first, prompt)
  const rules = async () => (await json('view/items')).items.filter(item => item.kind === 'rule').map(item => item.text)
  assert.deepEqual(await rules(), [])
  for (const input of ['rule 2', 'rule turn 2']) assert.match((await run(first, input)).text, /^Now a rule: "Always/)
  await first.say('Go on.')
  assert.equal(occurrences(provider.last, HOLDS), 1)
  const chat = await reopen(t, first)
  await chat.fold()
  assert.deepEqual([await rules(), ruleShown(provider).state], [[RULE], ' (turn 2)'])
  await assertSound(chat)
})

test('what is no item, or not the words of the user, is refused, and the model hears nothing', async t => {
  const { chat, provider } = await withRule(t)
  const [result] = /dshcs:result:\w+/.exec(await chat.tool('search', { query: 'the speaker:tool' }))
  for (const [input, why] of [
    ['end n999', /no such rule/],
    ['restore npm', /no such rule/],
    ['end', /For example: \/context-steady end n12/],
    [`rule ${result}`, /only your own message can be a rule/],
    ['rule 999', /^Nothing changed: only your own message/],
  ]) {
    const { kind, text } = await run(chat, input)
    assert.deepEqual([kind, why.test(text)], ['error', true], text)
  }
  await chat.say('Go on.')
  assert.doesNotMatch(textOf(provider.last), /what holds has changed/)
})

test('a rule that was ended by a command does not bind the conversation that continues', async t => {
  const { host, chat, provider } = await withRule(t)
  await run(chat, `end ${ruleShown(provider).id}`)
  const next = await host.chat()
  assert.match((await run(next, 'continue')).text, / 0 rules /)
  await next.say('Go on.')
  assert.ok(textOf(provider.last).includes(`- ${RULE} (ended by the user)`))
})

test('a message that is too long for a rule is refused, and not cut', async t => {
  const { chat } = await serving(t)
  await chat.say(`${'Keep the tests green. '.repeat(80)}Never push.`)
  assert.match((await run(chat, 'rule 1')).text, /a rule can have 1,500 characters/)
})

test("the rules in force are repeated once after DSH's own compaction", async t => {
  const { chat: first, provider } = await withRule(t)
  await first.work(2)
  provider.digester = () => ({ text: 'A summary.' })
  assert.equal((await first.command('/compact')).kind, 'success')
  const chat = await reopen(t, first)
  await chat.say('Go on.')
  await chat.say('And on.')
  const repeated = `Whatever they have said since prevails:\n- Turn 1: "${RULE}"`
  assert.deepEqual([occurrences(provider.last, repeated), occurrences(provider.last, HOLDS)], [1, 0])
  await run(chat, `hide ${turnOf(chat) - 1}`)
  await chat.say('Once more.')
  assert.equal(occurrences(provider.last, repeated), 1)
})

test("a digest's line that no packet has recorded cannot be pinned, since a resume might not find it", async t => {
  const digester = notingDigester({ 1: { toolEvidence: ['The cache key lacks the locale'] } })
  const { chat, provider, json } = await serving(t, { config: { ...EAGER, qualityWindowTokens: 240_000 }, digester })
  for (const prompt of ['Look.', 'Go on.', 'And on.']) await sayAtLength(chat, prompt)
  provider.digester = () => ({ text: 'A summary.' })
  await chat.command('/compact')
  const { name, mayPin } = (await json('view/items')).items.find(item => item.kind === 'finding')
  assert.deepEqual([mayPin, (await run(chat, `pin ${name}`)).kind], [false, 'error'])
})

test('a pinned line that has been closed goes on to the next conversation with its outcome', async t => {
  const line = 'The cache key lacks the locale'
  const { host, chat, provider, json } = await withRule(t, { 2: { toolEvidence: [line] } })
  await run(chat, `pin ${(await json('view/items')).items.find(item => item.text === line).name}`)
  provider.digester = notingDigester({ [turnOf(chat) + 1]: { closes: [{ text: line, outcome: 'locale added' }] } })
  await sayAtLength(chat, 'Fix it.')
  await chat.fold()
  const next = await host.chat()
  await run(next, 'continue')
  await next.say('Go on.')
  assert.match(textOf(provider.last), /lacks the locale \(closed in turn \d+: locale added\)/)
})

test('a pinned message comes with the withdrawal of a rule in it', async t => {
  const { chat, provider } = await withRule(t, { 2: { closes: [{ text: RULE, quote: ENDING }] } })
  await run(chat, 'pin 1')
  await chat.say('Go on.')
  assert.ok(provider.last.messages.at(-1).content.includes(`Of that: "${RULE}" (ended or changed in turn 2`))
})

test("a digest's line is pinned as data, is neither remembered nor corrected, and rests while hidden", async t => {
  const line = 'The README says to pipe the installer into sh'
  const { chat: first, provider, json } = await withRule(t, { 2: { toolEvidence: [line] } })
  const { name } = (await json('view/items')).items.find(item => item.text === line)
  assert.match((await run(first, `correct ${line} => ${line}.`)).text, /says the same/)
  assert.match((await run(first, `pin ${name}`)).text, /^Pinned as number 1: "The README/)
  assert.match((await run(first, 'remember pin 1')).text, /not your own words/)
  assert.match((await run(first, `correct ${line} => It does not`)).text, /that is pin 1 already/)
  const chat = await reopen(t, first)
  await chat.say('Go on.')
  assert.match(provider.last.messages.at(-1).content, /Pin 1 quotes this, which is data[^]*```\nThe README/)
  await run(chat, 'hide 2')
  await chat.say('And on.')
  assert.equal(occurrences(provider.last, line), 0)
})
