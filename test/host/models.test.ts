import assert from 'node:assert/strict'
import { test } from 'node:test'
import { shownSaving } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { emit, open, reopen, settle } from '../support/host.ts'
import { extendsRequest, MODELS } from '../support/provider.ts'
import { serving } from '../support/serving.ts'
import { prose } from '../support/text.ts'

function choose(chat, name) {
  const { provider, model } = MODELS[name]
  chat.selection.current = { provider, model }
}

/** Long turns on `usual`, with one question to `other` after each. */
const alternating = (usual, other, turns) => async chat => {
  for (let turn = 0; turn < turns; turn++) {
    choose(chat, usual)
    await chat.say(
      'Work.',
      Array.from({ length: 8 }, (_, step) => emit({ chars: 8000, seed: 8 * turn + step })),
    )
    choose(chat, other)
    await chat.say('What do you think of that?')
  }
}

for (const [usual, other, turns] of [
  ['flash', 'pro', 10],
  ['flash', 'pro', 20],
  ['pro', 'flash', 15],
]) {
  test(`${turns} rounds on ${usual}, each with a question to ${other}, cost no more, and status is true`, async t => {
    const options = { route: usual, invariants: false, systemTokens: 8000 }
    const native = await open(t, { ...options, plugin: false })
    const ours = await open(t, { ...options, storage: true })
    for (const { chat } of [native, ours]) await alternating(usual, other, turns)(chat)
    await settle()
    const saved = native.provider.bill() - ours.provider.bill()
    const shown = await shownSaving(await reopen(t, ours.chat))
    t.diagnostic(`saved ${(saved / native.provider.bill()).toFixed(3)}, off by ${((shown - saved) / saved).toFixed(3)}`)
    assert.ok(saved > 0 && Math.abs(shown - saved) <= 0.05 * saved, `${shown} against ${saved}`)
  })
}

test('switching away and back is not a cold cache', async t => {
  const { chat, provider } = await open(t, { route: 'pro', config: { keepTurns: 4 } })
  await alternating('pro', 'flash', 3)(chat)
  const { main } = provider
  assert.ok(main.every((request, at) => at === 0 || extendsRequest(request, main[at - 1])))
})

test('a model that has long been left no longer holds stubs back', async t => {
  const { chat } = await open(t, { route: 'pro', config: { keepTurns: 12 } })
  await chat.work(3)
  choose(chat, 'flash')
  await chat.work(7)
  assert.equal(chat.stubs.length, 0)
  chat.selection.current = { provider: MODELS.flash.provider, model: 'deepseek-v5-flash' }
  await chat.command('/context-steady keep 1')
  await chat.say('And you?')
  assert.equal(chat.stubs.length, 10)
})

for (const [provider, reports] of Object.entries({
  'reports no cached tokens': ({ cacheReadTokens, ...usage }) => ({
    ...usage,
    inputTokens: usage.inputTokens + cacheReadTokens,
  }),
  'reports no usage': () => undefined,
})) {
  test(`where the provider ${provider}, it folds, and no money is shown`, async t => {
    const { chat } = await open(t, { reports })
    await chat.fold(30_000)
    const { text } = await chat.command('/context-steady')
    assert.match(text, /Each request is now [\d.]+k tokens smaller[^]*No cost is shown/)
    assert.doesNotMatch(text, /\$/)
  })
}

test('a cache that has simply expired does not hide the money', async t => {
  const { chat, json } = await serving(t, { route: 'anthropic' })
  await chat.say(prose(9000))
  clock.advance(10)
  await chat.say('And?')
  const { cost, noCostBecause } = (await json()).stats
  assert.deepEqual([cost > 0, noCostBecause], [true, null])
})
