import assert from 'node:assert/strict'
import { test } from 'node:test'
import { clock } from '../support/clock.ts'
import { emit, open, reopen, SMALL } from '../support/host.ts'
import { prose } from '../support/text.ts'

const diet = async (chat, input = '') => (await chat.command(`/context-steady ${input}`)).text
const settings = async chat => /mode .*lifetime [^.]*/.exec(await diet(chat))[0]

test('settings hold for one conversation only, and survive a restart', async t => {
  const { host, chat } = await open(t)
  const other = await host.chat()
  for (const each of [chat, other]) await each.work(1)
  for (const input of ['KEEP  5', ' ttl\t30 ', 'Mode Always']) {
    assert.equal((await chat.command(`/context-steady ${input}`)).kind, 'success')
  }
  assert.equal(await settings(other), 'mode cold, keep 20, cache lifetime 24 hours')
  const resumed = await reopen(t, chat)
  assert.equal(await settings(resumed), 'mode always, keep 5, cache lifetime 30 minutes')
  await resumed.work(4)
  assert.equal(resumed.stubs.length, 2)
})

test('/context-diet is the same command, and what it has set holds after a restart', async t => {
  const { chat } = await open(t)
  await chat.work(1)
  await chat.command('/context-diet keep 5')
  const resumed = await reopen(t, chat)
  assert.match(await settings(resumed), /keep 5,/)
  assert.deepEqual(await resumed.command('/context-diet'), await resumed.command('/context-steady'))
})

test('bad input says what was wrong and what would do, and changes nothing, now or after a restart', async t => {
  const { chat } = await open(t)
  await chat.work(1)
  const before = await diet(chat)
  for (const [inputs, why] of [
    [
      ['keep 0', 'keep abc', 'keep 501', 'keep 5 6', 'keep 1.5', 'keep -1'],
      /from 1 to 500, and got ".+"\.\nFor example/,
    ],
    [['ttl 1441', 'ttl soon'], /from 1 minute to 24 hours, or auto, and got ".+"\.\nFor example/],
    [['mode', 'args', 'search', 'expand', 'unpin'], /and got nothing\.\nFor example/],
    [['correct the port'], /then =>, then what is true/],
    [['off now'], /off takes nothing after it/],
    [['stats'], /"stats" is not a command\.\nUsage: \/context-steady/],
    [['x'.repeat(3000)], /3,001 characters, and the limit is 2,000\.\n/],
  ]) {
    for (const input of inputs) {
      const { kind, text } = await chat.command(`/context-steady ${input}`)
      assert.deepEqual([kind, why.test(text)], ['error', true], text)
    }
  }
  assert.equal(await diet(await reopen(t, chat)), before)
})

test('off stops all rewriting until on', async t => {
  const { chat, provider } = await open(t, { config: SMALL })
  await diet(chat, 'off')
  await chat.work(14)
  assert.deepEqual([chat.replacements.length, provider.side.length], [0, 0])
  assert.match(await diet(chat, 'show'), /Nothing goes next: shrinking is off for this conversation/)
  await diet(chat, 'on')
  await chat.work(1)
  assert.equal(chat.packets.length, 1)
})

test("on cannot override the profile's master switch", async t => {
  const { chat } = await open(t, { config: { enabled: false } })
  const { kind, text } = await chat.command('/context-steady on')
  assert.deepEqual([kind, /"Shrink long conversations" is off in the settings/.test(text)], ['error', true], text)
})

test('help lists the commands, and is no error', async t => {
  const { chat } = await open(t)
  const { kind, text } = await chat.command('/context-steady help')
  assert.equal(kind, 'success')
  assert.match(text, /^Usage: [^]*unpin[^]*doctor/)
})

test('a stub setting says that it does not stop folds, and status gives it as it was typed', async t => {
  const { chat } = await open(t, { config: SMALL })
  await chat.work(1)
  for (const input of ['keep 500', 'ttl 150', 'mode off']) {
    assert.match(await diet(chat, input), /\n.*does not stop folds/)
  }
  assert.equal(await settings(chat), 'mode off, keep 500, cache lifetime 150 minutes')
  await chat.fold()
  await diet(chat, 'ttl auto')
  assert.match(await settings(await reopen(t, chat)), /lifetime 24 hours/)
})

test('ttl sets when the cache counts as cold', async t => {
  const { chat } = await open(t, { config: { keepTurns: 2 } })
  await chat.work(3)
  await diet(chat, 'ttl 1')
  clock.advance(2)
  await chat.say('Back.')
  assert.equal(chat.stubs.length, 2)
})

test('show says what is gone, what goes next and why not yet', async t => {
  const { chat } = await open(t, { config: { keepTurns: 2 } })
  await chat.say('Try.', [emit({ chars: 4000, fail: true })])
  await chat.work(3)
  const waiting = await diet(chat, 'show')
  for (const pattern of [
    /The model still has this whole conversation/,
    /No fold is due: the request is [\d.]+k tokens, and folding starts at/,
    /Stubs for 2 tool results .* after a pause of more than 24 hours/,
  ]) {
    assert.match(waiting, pattern)
  }
  await diet(chat, 'now')
  await chat.say('Go.')
  assert.match(await diet(chat, 'show'), /a few lines of 2 old tool results[^]*expand dshcs:digest:2-3/)
  await chat.fold(30_000)
  await chat.work(7, 30_000)
  const folded = await diet(chat, 'show')
  assert.match(
    folded,
    /a summary in place[^]*every message of yours word for word[^]*expand dshcs:digest:1-\d+[^]*does not pay yet/,
  )
  assert.doesNotMatch(folded, /No fold is due|a few lines of/)
  assert.match(await diet(chat), /Each request is now [\d.]+k tokens smaller/)
})

test("search and expand work for people, and args explains the host's limit", async t => {
  const { chat } = await open(t)
  await chat.say('Go.', [emit({ text: `${prose(9000)} Needle_In_Hay` })])
  const [ref] = /\[ref: dshcs:result.*?\]/.exec(await diet(chat, 'SEARCH  needle_in_hay'))
  assert.match(await diet(chat, `expand ${ref.toUpperCase()}`), /Needle_In_Hay\n\n.*That is the end/)
  assert.match(await diet(chat, 'expand dshcs:digest:9'), /Valid refs are dshcs:digest:1/)
  assert.match(await diet(chat, 'args on'), /cannot rewrite the arguments/)
})

test('expand takes a turn, a hit as it was printed, and the command that each page ends in', async t => {
  const { chat } = await open(t)
  await chat.say('First.')
  const long = `Zebra. ${prose(20_000)}`
  await chat.say(long)
  for (const input of ['2', 'turn 2']) assert.match(await diet(chat, `expand ${input}`), /^--- user ---\nZebra/)
  const [heading] = (await diet(chat, 'search zebra')).split('\n')
  let all = ''
  for (let next = `/context-steady expand ${heading}`; next;) {
    const { text } = await chat.command(next)
    all += text.slice(0, text.lastIndexOf('\n\n'))
    next = /Next page: (.*)$/.exec(text)?.[1]
  }
  assert.equal(all, `${long}\n--- assistant ---\nDone.\n`)
  assert.match(await diet(chat, 'expand dshcs:digest:2 [more: offset 7970]'), /Characters 7,971 to /)
})

test("show counts the results that DSH's own pruner has cut", async t => {
  const { chat } = await open(t, { window: 40_000, config: { mode: 'off', packet: { enabled: false } } })
  while (chat.replacements.length === 0) await chat.work(1, 40_000)
  assert.match(await diet(chat, 'show'), /only a few lines of \d+ old tool result/)
})

test('show says that hidden text goes at the next step, until it has gone', async t => {
  const { chat } = await open(t)
  await chat.say('My address is 12 Elm Row.')
  await diet(chat, 'hide 1')
  assert.match(await diet(chat, 'show'), /^Of your messages[^]*neither see nor look up[^]*taken out before/)
  await chat.say('Go on.')
  assert.doesNotMatch(await diet(chat, 'show'), /taken out before/)
})
