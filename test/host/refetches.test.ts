import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { assertSound } from '../support/audit.ts'
import { emit, open, reopen, SMALL } from '../support/host.ts'
import { textOf } from '../support/provider.ts'
import { prose } from '../support/text.ts'

const refetchesOf = async chat => Number(/Fetched again: (\d+)/.exec((await chat.command('/context-steady')).text)[1])

/** Runs a task that ends once all of `texts` are in view, with a model that fetches whichever it cannot see. */
async function needingAll({ chat }, texts, fetch) {
  let reads = 0
  const react = request => {
    const view = textOf(request)
    const missing = texts.findIndex(text => !view.includes(text.split('\n')[40]))
    if (missing < 0 || reads > 4 * texts.length) return { text: missing < 0 ? 'All compared.' : 'I give up.' }
    reads++
    chat.replies.push(react)
    return fetch(missing)
  }
  await chat.say('Compare them all.', [react])
  return reads
}

for (const route of ['flash', 'anthropic']) {
  test(`on ${route}, files that have been read and not yet used are not folded under the ceiling`, async t => {
    const opened = await open(t, { route, before: host => host.mountFiles() })
    const texts = Array.from({ length: 24 }, (_, seed) => prose(16_000, seed))
    const pathOf = at => join(opened.host.root, `${at}.txt`)
    for (const [at, text] of texts.entries()) writeFileSync(pathOf(at), text)
    const reads = await needingAll(opened, texts, at => emit({ tool: 'read', file_path: pathOf(at) }))
    assert.deepEqual([reads, opened.chat.replacements.length], [24, 0])
  })
}

for (const [needs, count] of Object.entries({ 'nearly the ceiling': 6, 'twice the ceiling': 16 })) {
  test(`a task that needs ${needs} at once, from any tool, ends in at most twice the reads`, async t => {
    const opened = await open(t, { config: SMALL })
    await opened.chat.work(2)
    const texts = Array.from({ length: count }, (_, at) => prose(8000, 100 + at))
    const reads = await needingAll(opened, texts, at => emit({ chars: 8000, seed: 100 + at }))
    assert.ok(opened.chat.packets.length > 0 && reads <= 2 * count, `${reads} reads`)
    await assertSound(opened.chat)
  })
}

test('a part of a folded result counts as fetched again, whatever tool prints it and however', async t => {
  const { host, chat } = await open(t, { config: SMALL })
  await chat.fold()
  await chat.work(1)
  assert.equal(await refetchesOf(chat), 0)
  const lines = prose(8000, 1).split('\n').slice(30, 70)
  host.texts.part = lines.map((line, at) => `notes.txt:${at + 31}:${line}`).join('\n')
  await chat.say('Look again.', [emit({ tool: 'other', key: 'part' }), emit({ tool: 'other', key: 'part' })])
  assert.equal(await refetchesOf(chat), 1)
  assert.equal(await refetchesOf(await reopen(t, chat)), 1)
})

for (const [way, config] of Object.entries({ folds: {}, stubs: { digest: { enabled: false } } })) {
  test(`at the ceiling, ${way} take what was fetched again last`, async t => {
    const { chat, provider } = await open(t, { config: { ...SMALL, activationThresholdTokens: 15_000, ...config } })
    const inView = () => textOf(provider.last).includes(prose(8000, 1))
    await chat.work(1)
    while (inView()) await chat.work(1)
    await chat.say('Look again.', [emit({ tool: 'other', chars: 8000, seed: 1 })])
    const before = chat.replacements.length
    await chat.work(12)
    assert.ok(chat.replacements.length > before && inView())
    assert.ok(provider.main.every(request => request.tokens <= 15_000))
  })
}

test('what was fetched again goes under the ceiling once it has piled up and is no longer in use', async t => {
  const { chat, provider } = await open(t)
  await chat.work(40, 30_000)
  const seeds = Array.from({ length: 16 }, (_, at) => at + 1)
  await chat.say('Look again.', [emit(...seeds.map(seed => ({ tool: 'other', chars: 30_000, seed })))])
  const from = provider.main.length
  await chat.work(30, 30_000)
  assert.ok(provider.main.slice(from).some(request => request.tokens < 40_000))
})
