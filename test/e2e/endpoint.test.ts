import assert from 'node:assert/strict'
import { request } from 'node:http'
import { after, before, test } from 'node:test'
import { Cli } from '../support/cli.ts'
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
const statusOf = (path, headers, method = 'GET') =>
  new Promise((resolve, reject) => {
    request(web.url + path, { method, headers }, response => resolve(response.resume().statusCode))
      .on('error', reject)
      .end()
  })

test('an unknown id gets a clear 404', async () => {
  for (const [query, error] of [
    ['', /no conversation has been active/],
    ['?session=nope', /no conversation with the id "nope"/],
    ['?session=../../x', /no conversation with the id/],
  ]) {
    const response = await fetch(`${web.url}/context-diet/stats${query}`)
    assert.equal(response.status, 404)
    assert.match((await response.json()).error, error)
  }
  for (const route of ROUTES) assert.equal(await statusOf(`/context-diet/${route}`, {}, 'POST'), 405)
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
    assert.equal((await statusOf('/api/session.list', headers, 'POST')) === 403, !admitted, JSON.stringify(headers))
    for (const route of ROUTES) {
      assert.equal(
        await statusOf(`/context-diet/${route}`, headers),
        admitted ? 200 : 403,
        route + JSON.stringify(headers),
      )
    }
  }
})
