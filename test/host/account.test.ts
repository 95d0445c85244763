import assert from 'node:assert/strict'
import { test } from 'node:test'
import { settle, SMALL } from '../support/host.ts'
import { fillerDigester, Refusal } from '../support/provider.ts'
import { serving } from '../support/serving.ts'
import { prose } from '../support/text.ts'
import { until } from '../support/web.ts'

/** The account that the panel and the tab get, once it is checked that status says every sentence of it. */
async function accountOf({ chat, json }) {
  const [{ account }, { text }] = [await json(), await chat.command('/context-steady')]
  const sentences = [account.has, account.doing, account.attention, account.saving].flat()
  assert.deepEqual(
    sentences.filter(sentence => !text.includes(sentence)),
    [],
  )
  return sentences.join('\n')
}

/** A conversation whose digester answers once it is released. */
async function withSlowDigests(t, config) {
  const { promise: released, resolve: release } = Promise.withResolvers()
  const digester = request => released.then(() => fillerDigester(request))
  return { ...(await serving(t, { config, digester })), release }
}

test('a conversation that has cost more so far is not said to have saved', async t => {
  const opened = await serving(t, { config: { mode: 'always' } })
  await opened.chat.work(30)
  const { footer, stats } = await opened.json()
  assert.ok(stats.savedTokens > 0 && stats.netSaving < 0)
  assert.match(footer, /^🥗 −[\d.]+k \/req · dearer so far/)
  assert.match(await accountOf(opened), /So far it has cost \$[\d.]+ more/)
  const { text } = opened.host.ctx.sessionProjections.snapshot(opened.chat.session).values.contextSteady
  assert.doesNotMatch(text.en.footer, /saved/)
})

test('while a step waits at the ceiling, the account says so', async t => {
  const opened = await withSlowDigests(t, SMALL)
  await opened.chat.work(5)
  const turn = opened.chat.say(prose(26_000))
  await until(async () => (await opened.json()).activity === 'holding', 'the wait')
  const waiting = await accountOf(opened)
  opened.release()
  await turn
  assert.match(waiting, /The next step is waiting for a summary/)
  assert.doesNotMatch(waiting, /Nothing (to save|saved) yet/)
  assert.doesNotMatch(await accountOf(opened), /waiting/)
})

test('the account follows now from its digests to its fold', async t => {
  const opened = await withSlowDigests(t)
  const { chat, json, release } = opened
  await chat.work(10)
  assert.match(await accountOf(opened), /whole conversation[^]*Nothing to save yet/)
  const reply = chat.command('/context-steady now')
  await until(async () => (await json()).digesting, 'the digests to start')
  const during = await accountOf(opened)
  release()
  await reply
  assert.match(during, /A summary of the older part is being written\.[^\n]*$/)
  assert.match(await accountOf(opened), /The next request will be made smaller, as you asked/)
  await chat.say('Go on.')
  assert.doesNotMatch(await accountOf(opened), /will be made smaller|whole conversation/)
})

test("the cost is the provider's bill, with the request that /compact has made", async t => {
  const { chat, provider, json } = await serving(t, { config: SMALL, storage: true })
  await chat.fold()
  await chat.work(2)
  await settle()
  const before = provider.bill()
  assert.equal((await chat.command('/compact')).kind, 'success')
  const [{ stats }, bill] = [await json(), provider.bill()]
  assert.ok(bill > 1.05 * before && Math.abs(stats.cost / bill - 1) < 0.001, `${stats.cost}, and a bill of ${bill}`)
})

test("a digest's error names the model that was asked, and the setting", async t => {
  const config = { ...SMALL, digest: { llm: { provider: 'deepseek-official', model: 'deepseek-v9' } } }
  const opened = await serving(t, { config, digester: () => Promise.reject(new Refusal(404, 'Not found')) })
  await opened.chat.work(9)
  await settle()
  const named = /Not found.*asked of deepseek-official\/deepseek-v9\..*"Digest model"/
  assert.match(await accountOf(opened), named)
  assert.match((await opened.chat.command('/context-steady now')).text, named)
})
