import assert from 'node:assert/strict'
import { globSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { assertAccounts } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { emit, FORMAT, reopen, settle, SMALL } from '../support/host.ts'
import { Refusal } from '../support/provider.ts'
import { serving } from '../support/serving.ts'
import { prose } from '../support/text.ts'
import { until } from '../support/web.ts'

/** The host's call for reading a closed conversation. */
const READS = FORMAT === 0 ? 'inspect' : 'open'

const counted = json => until(() => json('totals').then(totals => totals.activity === '' && totals), 'the count')

test("the tab's account is the request that the provider then gets, whatever has rewritten it", async t => {
  const { chat, provider, json } = await serving(t, { config: { keepTurns: 3 } })
  const thenGets = async (...parts) => {
    const view = await json('view/request')
    await chat.say('Next.')
    assertAccounts(view, provider.last, 'Next.')
    assert.deepEqual(
      parts.filter(name => !view.parts.some(part => part.name === name)),
      [],
    )
  }
  await chat.work(3)
  await thenGets('preamble', 'words', 'assistant', 'result')
  await chat.command('/context-steady now')
  await chat.command('/context-steady pin Mind the gap.')
  await chat.say('Go on.')
  await thenGets('stub', 'note')
  await chat.fold(30_000)
  await thenGets('packet')
  await chat.command('/compact')
  await chat.say('Go on.')
  await thenGets('summary')
})

test('every hit and every ref leads to its original, whose pages hold all of it', async t => {
  const { chat, json } = await serving(t, { config: SMALL })
  const long = `${prose(12_000)} The zebra is striped. ${prose(9000, 2)}`
  chat.host.texts.long = long
  await chat.say('Look.', [emit({ key: 'long' }), { reasoning: 'A zebra, I think.', text: 'It is a zebra.' }])
  await chat.fold()
  const { hits } = await json('view/search', { query: 'zebra' })
  assert.equal(hits.length, 3)
  for (const { citation, snippet, inView } of hits) {
    const { text } = await json('view/original', { ref: citation })
    assert.deepEqual([text.startsWith(snippet.slice(0, 12)), inView], [true, false])
  }
  const [own] = (await json('view/search', { query: 'Look speaker:user' })).hits
  assert.equal(own.inView, true, 'the packet repeats it')
  const [ref] = /dshcs:result:\w+/.exec(JSON.stringify(hits))
  let all = ''
  for (let page = { to: 0, length: 1 }; page.to < page.length; all += page.text) {
    page = await json('view/original', { ref: `${ref} offset ${page.to}` })
  }
  assert.equal(all, long)
  assert.match((await json('view/original', { ref: 'turn 99', lang: 'zh' })).refused, /^找不到引用/)
  assert.match((await json('view/search', { query: 'speaker:me x' })).refused, /speaker must be/)
})

test('after /compact the figures and status say what happened, and digests no longer count as failing', async t => {
  const { chat, provider, json } = await serving(t, { config: SMALL, storage: true })
  await chat.fold()
  const working = provider.digester
  provider.digester = () => Promise.reject(new Refusal(400, 'No quota'))
  await chat.work(8)
  await settle()
  assert.match((await json()).notice, /digests failing/)
  const before = (await json()).stats.requestTokens
  provider.digester = working
  assert.equal((await chat.command('/compact')).kind, 'success')
  await settle()
  const resumed = await reopen(t, chat)
  const { footer, stats } = await json()
  assert.deepEqual([footer, stats.foldsInForce, stats.requestTokens < before / 2], ['🥗 on', 0, true])
  const { text } = await resumed.command('/context-steady')
  assert.match(text, /DSH's own compaction has replaced the older part[^]*not been sent/)
  assert.doesNotMatch(text, /failing|now 0 tokens|a summary in place/)
})

test('the prices named are those of every model that has answered', async t => {
  const { chat, json } = await serving(t, { config: SMALL })
  await chat.fold()
  chat.selection.current = { provider: 'deepseek-official', model: 'deepseek-v4-pro' }
  await chat.say('One step.')
  assert.match((await json()).stats.pricedAt, /^at DeepSeek Flash and DeepSeek Pro prices/)
  assert.match((await chat.command('/context-steady')).text, /at DeepSeek Flash and DeepSeek Pro prices/)
})

test('the footer speaks of the next pause only where the cache lives an hour or less', async t => {
  const { chat, json } = await serving(t, { config: { keepTurns: 2 } })
  await chat.work(3)
  const footers = []
  for (const input of ['ttl auto', 'ttl 61', 'ttl 1h', 'off']) {
    await chat.command(`/context-steady ${input}`)
    footers.push((await json()).footer.replace(/[\d.]+k/, 'N'))
  }
  assert.deepEqual(footers, ['🥗 on', '🥗 on', '🥗 −N at the next pause', '🥗 off'])
})

test('the total counts a fork once, and reads a stored log only until it has been counted', async t => {
  const read = []
  const before = ({ ctx }) => {
    const persistence = Object.getPrototypeOf(ctx.sessionPersistence)
    const inspect = persistence[READS]
    t.mock.method(persistence, READS, function (id, ...rest) {
      if (!read.includes(id)) read.push(id)
      return inspect.call(this, id, ...rest)
    })
  }
  const { host, chat, json } = await serving(t, { config: SMALL, storage: true, before })
  await chat.fold()
  await chat.work(2)
  const parent = (await json()).stats
  clock.advance(1)
  const fork = await host.fork(chat)
  await fork.work(2)
  const { stats: both } = await json('stats', { session: fork.id })
  assert.ok(both.savedTokens > parent.savedTokens)
  const expected = { conversations: 2, savedTokens: both.savedTokens, unpriced: 0, unread: 0, activity: '' }
  const check = async () => {
    const { cost, nativeCost, ...counts } = await counted(json)
    assert.deepEqual([counts, (nativeCost - cost).toFixed(8)], [expected, both.netSaving.toFixed(8)])
  }
  await check()

  let again = await host.restart()
  t.after(() => again.stop())
  await check()
  assert.equal(read.splice(0).length, 2)
  clock.advance(10)
  await check()
  assert.deepEqual(read, [])
  const third = await again.chat()
  await third.say('The counts are stored as this turn ends.')
  await settle()
  again = await again.restart()
  assert.deepEqual([(await counted(json)).conversations, read], [3, [third.id]])
})

test("only the client's own files are served, and without their types", async t => {
  const { get } = await serving(t)
  const script = await get('src/client/place.ts')
  assert.match(script.headers.get('content-type'), /^text\/javascript/)
  assert.doesNotMatch(await script.text(), /interface|import type/)
  for (const path of ['host/dsh.ts', 'client/..%2Fhost%2Fdsh.ts', 'client/nope.ts', 'client', '']) {
    assert.equal((await get(`src/${path}`)).status, 404, path)
  }
  assert.equal((await get('view/constructor')).status, 404)
})

test('a deleted conversation leaves the total and the sidecar, and a damaged row is counted again', async t => {
  const { host, chat, json } = await serving(t, { storage: true })
  const other = await host.chat()
  for (const each of [chat, other]) await each.work(1).then(() => host.ctx.sessions.flush(each.session))
  await counted(json)
  await other.work(1)
  const file = join(host.root, 'storages/dsh_context_steady.json')
  await until(() => readFileSync(file, 'utf8').includes('#totals'), 'the row')
  await host.stop()
  rmSync(globSync(join(host.root, 'sessions/*', chat.id))[0], { recursive: true })
  let again = await host.restart()
  t.after(() => again.stop())
  await until(() => !readFileSync(file, 'utf8').includes(chat.id), 'the sweep')
  await again.stop()
  writeFileSync(file, readFileSync(file, 'utf8').replace('"entries"', '"entires"'))
  again = await again.restart()
  assert.equal((await counted(json)).conversations, 1)
})

test('a stored conversation is read once for all the views of it', async t => {
  const { host, chat, json } = await serving(t)
  await chat.work(2)
  await chat.close()
  const inspect = t.mock.method(Object.getPrototypeOf(host.ctx.sessionPersistence), READS)
  for (const route of ['stats', 'view/request']) await json(route, { ui: 'en' })
  assert.deepEqual([(await json('view/words', { ui: 'en' })).messages.length, inspect.mock.callCount()], [2, 1])
  await json('stats')
  assert.equal(inspect.mock.callCount(), 2, 'a script is told what is stored now')
})
