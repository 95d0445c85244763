import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { assertSound } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { fake, fakePassword, HEX } from '../support/fake-keys.ts'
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

/** The stubs, packets and sidecar after `calls`, each given with its output, and digests that say `repeated`. */
async function copiesOf(t, calls, repeated) {
  const digester = async request => {
    const reply = await fillerDigester(request)
    return { ...reply, text: reply.text.replaceAll(/"intent": ?"/g, `$&Saw ${repeated} `) }
  }
  const outputs = calls.map(([, output]) => `${prose(8000)}\n${output}`)
  const before = host => {
    for (const name of ['bash', 'read', 'web_fetch']) {
      host.tool(name, () => ({ blocks: [{ type: 'text', text: outputs.shift() }] }))
    }
  }
  const config = { keepTurns: 1, ...EAGER }
  const { host, chat: first } = await open(t, { route: 'anthropic', config, storage: true, digester, before })
  const replies = calls.map(([call]) => emit(call))
  await first.say('Go on.', replies)
  await first.work(15)
  await settle()
  const chat = await reopen(t, first)
  const folder = join(host.root, 'storages')
  const stored = readdirSync(folder).map(name => readFileSync(join(folder, name), 'utf8'))
  clock.advance(10)
  await chat.say('Back again.')
  const stubs = JSON.stringify(chat.stubs)
  await chat.fold()
  return { stubs, all: JSON.stringify(chat.replacements), stored: stored.join() }
}

test('what a command prints after it loads a .env, and the name of a secret, stay readable', async t => {
  const [hash, path] = [fake(40, HEX), 'services/payments-service/main.go']
  const calls = [
    [{ tool: 'bash', command: 'source .env && ./deploy.sh' }, `${hash}\nid=${fake(16)}`],
    [{ tool: 'bash', command: 'grep --exclude=.env -r retries .' }, 'const retries = maxRetries2X'],
    [{ tool: 'read', file_path: 'values.yaml' }, 'existingSecret: "payments-service"'],
  ]
  const { stubs, all, stored } = await copiesOf(t, calls, `${hash} in ${path}`)
  for (const text of [hash, 'maxRetries2X', 'payments-service']) assert.ok(stubs.includes(text), text)
  for (const copy of [all, stored]) assert.ok(copy.includes(`Saw ${hash} in ${path}`))
  assert.doesNotMatch(all + stored, /\[credential\]/)
})

test('a credential under a longer name, in a pair or in a URL reaches no stub, packet or sidecar', async t => {
  const secrets = Array.from({ length: 4 }, () => fake(24))
  const calls = [
    [{ tool: 'bash', command: 'env' }, `API_KEY_OPENAI=${secrets[0]}`],
    [{ tool: 'bash', command: 'task describe' }, `{"name":"DB_PASSWORD","value":"${secrets[1]}"}`],
    [{ tool: 'bash', command: 'git remote -v' }, `origin https://${secrets[2]}@git.example/shop.git`],
    [{ tool: 'web_fetch', url: `https://maps.example/api?key=${secrets[3]}` }, 'ok'],
  ]
  const { stubs, all, stored } = await copiesOf(t, calls, secrets.join(' '))
  assert.equal(stubs.match(/\[credential\]/g).length, secrets.length)
  for (const copy of [all, stored]) assert.match(copy, /Saw( \[credential\]){4}/)
  for (const secret of secrets) assert.doesNotMatch(all + stored, new RegExp(secret))
})

test('a key from a .env is still hidden in a digest after 600 other tokens', async t => {
  const secret = fake(32, HEX)
  const calls = [
    [{ tool: 'bash', command: 'cat .env' }, `ACME=${secret}`],
    [{ tool: 'bash', command: 'tokens list' }, Array.from({ length: 600 }, () => `ghp_${fake(36)}`).join('\n')],
  ]
  const { all, stored } = await copiesOf(t, calls, secret)
  for (const copy of [all, stored]) assert.match(copy, /Saw \[credential\]/)
  assert.ok(!(all + stored).includes(secret))
})
