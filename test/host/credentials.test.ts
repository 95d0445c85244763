import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { assertSound } from '../support/audit.ts'
import { fakePassword } from '../support/fake-keys.ts'
import { emit, open, reopen, settle, SMALL } from '../support/host.ts'
import { fillerDigester } from '../support/provider.ts'
import { prose } from '../support/text.ts'

const EAGER = { activationThresholdTokens: 0, digest: { everyTurns: 2 } }

test('a .env that is read and edited reaches no packet, stub, record or sidecar, and recall stays exact', async t => {
  const secret = fakePassword()
  const env = `${prose(3000)}\nPORT=3000\nDB_PASSWORD=${secret}`
  const digester = async request => {
    const reply = await fillerDigester(request)
    return { ...reply, text: reply.text.replaceAll(/"intent": ?"/g, `$&Saw ${secret} `) }
  }
  const before = host => {
    host.tool('read', () => ({ blocks: [{ type: 'text', text: env }] }))
    host.tool('edit', () => ({ blocks: [{ type: 'text', text: 'ok' }] }))
  }
  const config = { ...SMALL, mode: 'always', keepTurns: 1, ...EAGER }
  const { host, chat } = await open(t, { config, storage: true, digester, before })
  const sidecar = () => {
    const folder = join(host.root, 'storages')
    return readdirSync(folder).map(name => readFileSync(join(folder, name), 'utf8'))
  }
  await chat.say('Change the port.', [
    emit({ tool: 'read', file_path: '.env' }),
    emit({ tool: 'edit', file_path: '.env', old_string: 'PORT=3000', new_string: 'PORT=4000' }),
  ])
  await chat.work(2)
  await settle()

  const resumed = await reopen(t, chat)
  assert.match(sidecar().join(), /Saw \[credential\]/)
  assert.ok(!sidecar().join().includes(secret))
  await resumed.say(prose(60_000))
  await resumed.fold()
  const written = JSON.stringify(resumed.replacements)
  assert.match(written, /DB_PASSWORD=\[credential\][^]*Saw \[credential\]/)
  assert.ok(!written.includes(secret))
  assert.ok((await resumed.expandAll('dshcs:digest:1')).includes(env))
  assert.ok((await resumed.tool('search', { query: 'DB_PASSWORD' })).includes(secret))
  await assertSound(resumed)
})
