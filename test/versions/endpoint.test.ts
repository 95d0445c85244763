import assert from 'node:assert/strict'
import { request } from 'node:http'
import { after, before, test } from 'node:test'
import { Cli } from '../support/cli.ts'
import { DSH } from '../support/dsh/current.js'
import { Provider } from '../support/provider.ts'
import { listen } from '../support/server.ts'
import { ROUTES } from '../support/serving.ts'
import { Web } from '../support/web.ts'

const FLAGS = ['--trusted-host', 'box.test', '--trusted-host', 'port.test:81']
let server, web

before(async () => {
  server = await listen(new Provider())
  const cli = new Cli(server.url)
  await cli.add('web')
  web = await Web.start(cli, ...FLAGS)
})

after(async () => {
  await web.stop()
  server.close()
})

/** Always connects to our own server on loopback: only the headers claim otherwise. */
const ask = (path, headers, method = 'GET') =>
  new Promise((resolve, reject) => {
    request(web.url + path, { method, headers }, response => resolve(response.resume()))
      .on('error', reject)
      .end()
  })

const statusOf = async (...args) => (await ask(...args)).statusCode

/** The cookie of someone who has opened the printed URL under this name. It is good for that name only. */
async function cookieFor(host) {
  const { headers } = await ask(web.loginUrl.slice(web.url.length), host && { host })
  return headers['set-cookie']?.[0].split(';')[0] ?? web.headers.cookie
}

test('an unknown id gets a clear 404', async () => {
  for (const [query, error] of [
    ['', /no conversation has been active/],
    ['?session=nope', /no conversation with the id "nope"/],
    ['?session=../../x', /no conversation with the id/],
  ]) {
    const response = await web.fetch(`/context-diet/stats${query}`)
    assert.equal(response.status, 404)
    assert.match((await response.json()).error, error)
  }
  for (const route of ROUTES) assert.equal(await statusOf(`/context-diet/${route}`, web.headers, 'POST'), 405)
})

test('without an id it answers for the most recently active conversation, also after a restart', async () => {
  const [older, newer] = [await web.create('Older'), await web.create('Newer')]
  await web.say(newer, 'Hello')
  await web.say(older, 'Hello')
  const stats = await web.stats()
  assert.deepEqual(
    [stats.session, stats.footer, stats.config.keepTurns, stats.recovery.refetches],
    [older, '🥗 on', 20, 0],
  )
  assert.ok(stats.charsPerToken > 2 && stats.charsPerToken < 6)
  await web.stop()
  web = await Web.start(web.cli, ...FLAGS)
  assert.deepEqual(await web.stats(), stats)
})

/** The host's API and each of our routes refuse these headers with `refusal`, or all admit them if there is none. */
async function assertSameAnswer(headers, refusal) {
  const label = JSON.stringify(headers)
  const ofHost = await statusOf(DSH.format === 0 ? '/api/session.list' : '/api/session/list', headers, 'POST')
  // A call that is admitted then fails for its empty body.
  assert.equal([401, 403].includes(ofHost) ? ofHost : undefined, refusal, label)
  for (const route of ROUTES) {
    assert.equal(await statusOf(`/context-diet/${route}`, headers), refusal ?? 200, route + label)
  }
}

test("every route admits exactly whom the host's own API admits", async () => {
  const { host } = new URL(web.url)
  for (const [headers, admitted] of [
    [{}, true],
    [{ origin: web.url, 'sec-fetch-site': 'same-origin' }, true],
    [{ host: 'localhost:9' }, true],
    [{ host: '[::1]' }, true],
    [{ host: 'BOX.test:7' }, true],
    [{ host: 'port.test:81' }, true],
    [{ host: 'port.test:82' }, false],
    [{ host: 'evil.test' }, false],
    [{ host: '127.0.0.1.evil.test' }, false],
    [{ origin: 'http://evil.test' }, false],
    [{ origin: `http://${host}1` }, false],
    [{ origin: 'null' }, false],
    [{ origin: '' }, false],
    [{ 'sec-fetch-site': 'cross-site' }, false],
  ]) {
    const refusal = admitted ? undefined : 403
    if (DSH.format === 0) {
      await assertSameAnswer(headers, refusal)
      continue
    }
    await assertSameAnswer({ ...headers, cookie: await cookieFor(headers.host) }, refusal)
    await assertSameAnswer(headers, refusal ?? 401)
    await assertSameAnswer({ ...headers, cookie: `${web.headers.cookie}x` }, refusal ?? 401)
  }
})
