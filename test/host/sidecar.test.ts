import assert from 'node:assert/strict'
import { existsSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { clock } from '../support/clock.ts'
import { Host, settle, SMALL } from '../support/host.ts'

const OPTIONS = { storage: true, config: { ...SMALL, activationThresholdTokens: 0, digest: { everyTurns: 2 } } }

const pathOf = host => join(host.root, 'storages/dsh_context_steady.json')
const fileOf = host => JSON.parse(readFileSync(pathOf(host), 'utf8'))
const rowsOf = host => (existsSync(pathOf(host)) ? fileOf(host).tables.sessions : {})
const hasRow = (host, chat) => Object.keys(rowsOf(host)).some(key => key.startsWith(`${chat.id}@`))

function editRows(host, change) {
  writeFileSync(pathOf(host), JSON.stringify({ ...fileOf(host), tables: { sessions: change(rowsOf(host)) } }))
}

function deleteLog(host, chat) {
  rmSync(globSync(join(host.root, 'sessions/*', chat.id))[0], { recursive: true })
}

/** Waits for background work. The bound only ends a test that would hang. */
async function until(holds) {
  for (let tries = 0; !(await holds()); tries++) {
    assert.ok(tries < 5000, `never came true: ${holds}`)
    await settle()
  }
}

async function start(t, options) {
  const host = await Host.start({ ...OPTIONS, ...options })
  t.after(() => host.stop())
  return host
}

/** A conversation with digests that no packet holds. */
async function digested(host) {
  const chat = await host.chat()
  await chat.work(2)
  await until(() => hasRow(host, chat))
  return chat
}

/** A stopped host with two such conversations, of which the later one has been deleted. */
async function afterDeletion(t) {
  const host = await start(t)
  const [kept, deleted] = [await digested(host), await digested(host)]
  await host.stop()
  deleteLog(host, deleted)
  return { host, kept, deleted, root: host.root }
}

test("a deleted conversation's rows go at the next start, the 0.1 plugin's too, and no other row does", async t => {
  const { host, kept, deleted, root } = await afterDeletion(t)
  const older = { sessionCreatedAt: 1, digests: [] }
  const staying = Object.keys(rowsOf(host)).filter(key => key.startsWith(kept.id))
  assert.equal(rowsOf(host)['#latest'], deleted.id)
  editRows(host, rows => ({ ...rows, [kept.id]: older, '#unknown': 1, [`${kept.id}@1`]: {}, [deleted.id]: older }))
  await start(t, { root })
  await until(() => !(deleted.id in rowsOf(host)))
  assert.deepEqual(Object.keys(rowsOf(host)), [...staying, kept.id, '#unknown'])
})

test('a row goes after its conversation is closed and deleted, with no restart', async t => {
  const host = await start(t)
  const chat = await digested(host)
  await host.ctx.sessions.flush(chat.session)
  await chat.close()
  deleteLog(host, chat)
  await until(() => Object.keys(rowsOf(host)).length === 0)
})

test('a later turn sweeps too, and spares a live conversation that has no log', async t => {
  const host = await start(t)
  const live = await digested(host)
  editRows(host, rows => ({ ...rows, 'session-gone@1': {} }))
  host.ctx.sessionPersistence.list = async () => []
  clock.advance(11)
  await live.say('Back.')
  await until(() => !('session-gone@1' in rowsOf(host)))
  assert.ok(hasRow(host, live))
})

const LISTINGS = {
  fails: () => Promise.reject(new Error('disk on fire')),
  'has a shape that we do not know': async () => [{ name: 'x' }],
  'never ends': () => new Promise(() => {}),
}

for (const [fault, list] of Object.entries(LISTINGS)) {
  test(`a listing that ${fault} sweeps nothing and holds nothing`, async t => {
    const { host, kept, deleted, root } = await afterDeletion(t)
    let listed = false
    const before = ({ ctx }) => {
      ctx.sessionPersistence.list = () => ((listed = true), list())
    }
    const next = await start(t, { root, before })
    await until(() => listed)
    await digested(next)
    await next.stop()
    assert.ok(hasRow(host, kept) && hasRow(host, deleted))
  })
}

test('a host without persistence sweeps nothing', async t => {
  const { host, kept, deleted, root } = await afterDeletion(t)
  await digested(await start(t, { root, persistence: false }))
  assert.ok(hasRow(host, kept) && hasRow(host, deleted))
})

test('a row is written only once its conversation is stored, so no other process takes it for deleted', async t => {
  const host = await start(t)
  const stored = []
  host.ctx.on('domain/changed', () => void stored.push(globSync(join(host.root, 'sessions/**/session*.jsonl')).length))
  await digested(host)
  await host.stop()
  assert.deepEqual([...new Set(stored)], [1])
})

test("two hosts on one home keep each other's rows, and one resumes what the other digested", async t => {
  const one = await start(t)
  const two = await start(t, { root: one.root })
  const chats = [await digested(one), await digested(two), await digested(one)]
  assert.ok(chats.every(chat => hasRow(one, chat)))
  await one.stop()
  assert.equal((await (await two.resume(chats[2].id)).status()).restoredDigests, 2)
})

test('a row that a write at the same moment erased is back once its conversation closes', async t => {
  const host = await start(t)
  const chat = await digested(host)
  editRows(host, () => ({}))
  await host.stop()
  assert.ok(hasRow(host, chat))
})

test('a row that is older than the latest packet does not roll usage back', async t => {
  const host = await start(t)
  const chat = await digested(host)
  const older = rowsOf(host)
  await chat.fold()
  await chat.fold()
  const usageOf = ({ packets }) => JSON.parse(packets.at(-1).data.source.sections[0].text).usage
  const { calls } = usageOf(chat)
  const key = Object.keys(older).find(name => name.startsWith(chat.id))
  assert.ok(calls > older[key].usage.calls)
  await host.stop()
  editRows(host, () => older)
  const resumed = await (await start(t, { root: host.root })).resume(chat.id)
  await resumed.fold()
  assert.ok(usageOf(resumed).calls > calls)
  // A request may start as the fold's turn ends. Only the row counts that one.
  await until(() => rowsOf(resumed.host)[key].usage.calls === calls + resumed.host.provider.side.length)
})

test('slow storage holds no turn, and waiting writes are merged and finish on dispose', async t => {
  const host = await start(t)
  const first = await digested(host)
  const { storageDomain } = host.ctx
  const [gate, openDomain] = [Promise.withResolvers(), storageDomain.open.bind(storageDomain)]
  storageDomain.open = spec => gate.promise.then(() => openDomain(spec))
  const written = []
  host.ctx.on('domain/changed', ({ key }) => void written.push(key))

  const chat = await host.chat()
  for (const digests of [2, 4]) {
    await chat.work(2, 5000)
    await until(async () => (await chat.status()).authoritativeDigests === digests)
  }
  const disposed = host.fiber.dispose()
  gate.resolve()
  await disposed
  const keys = written.filter(key => key.startsWith(chat.id))
  assert.deepEqual([keys.length, rowsOf(host)[keys[0]].spans.length, hasRow(host, first)], [1, 4, true])
})

test('a file that is damaged while we run is left as it is, and shows in status', async t => {
  const host = await start(t)
  const chat = await digested(host)
  writeFileSync(pathOf(host), '{"unit":')
  await chat.fold()
  await until(async () => /sidecar: /.test((await chat.status()).problems.join()))
  await host.stop()
  assert.equal(readFileSync(pathOf(host), 'utf8'), '{"unit":')
})
