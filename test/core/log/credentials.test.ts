import assert from 'node:assert/strict'
import { test } from 'node:test'
import { LIMITS } from '../../../src/core/notes/asking/task.ts'
import { takeStored } from '../../../src/core/notes/migration.ts'
import { stubOf } from '../../../src/core/policy/stub/text.ts'
import { fake, fakePassword, HEX } from '../../support/fake-keys.ts'
import { excerptsOf, layerOf, Script } from '../../support/script.ts'
import { prose } from '../../support/text.ts'

/** Fails if any six characters of `secret` in a row are in `text`, so that a clipped one counts too. */
function assertHidden(text, secret) {
  for (let at = 0; at + 6 <= secret.length; at++) assert.ok(!text.includes(secret.slice(at, at + 6)), text)
}

const stubsOf = ({ history, config }) =>
  history.log
    .filter(node => node.kind === 'result')
    .map(node => stubOf(node, history.credentials, config))
    .join('\n')

const ENV_CALLS = {
  read: text => ['read', { file_path: '.env' }, text.replace(/^/, '1: ').replace('\n', '\n2: ')],
  cat: text => ['bash', { command: 'cd app && cat .env.local' }, text],
  'Get-Content': text => ['pwsh', { command: String.raw`Get-Content .\.env` }, text.replace('\n', '\r\n')],
  write: text => ['write', { file_path: '.env', content: text }, 'ok'],
  edit: text => ['edit', { file_path: '.env', old_string: 'PORT=1', new_string: text }, 'ok'],
  echo: text => ['bash', { command: `echo "${text}" >> .env` }, ''],
}

for (const [way, call] of Object.entries(ENV_CALLS)) {
  test(`a value with a harmless name in a .env stays out of packet and stubs, there and later: ${way}`, () => {
    const secret = `${fake(8, HEX)}_${fake(16, HEX)}`
    const script = new Script()
      .turn('Set it up.')
      .call(...call(`MODEL=deepseek-v4-flash\nACME=${secret}`))
      .call('bash', { command: `acme sync ${secret}` }, `error: ${secret} may not use deepseek-v4-flash`, true)
      .call('todo_write', { todos: [{ status: 'pending', content: `Rotate ${secret}` }] }, 'ok')
      .call('exit_plan_mode', { plan: `First revoke ${secret}, then deploy.` }, 'Plan approved')
      .answer(`I decided to keep ${secret}.`)
    const packet = script.packet(24_000, { '/.env': `MODEL=deepseek-v4-flash\nACME=${secret}` })
    assertHidden(packet + stubsOf(script), secret)
    assert.match(packet, /"acme sync \[credential\]" failed/)
    assert.match(stubsOf(script), /error: \[credential\] may not use deepseek-v4-flash/)
    assert.match(packet, /Rotate \[credential\][^]*revoke \[credential\], then/)
    assert.doesNotMatch(packet, /File text/)
  })
}

test('an excerpt leaves out the line of a credential, also after an edit swaps it, and keeps the others exact', () => {
  const [before, after] = [fakePassword(), fakePassword()]
  const packet = new Script()
    .turn('Configure it.')
    .call('write', { file_path: 'db.yml', content: `host: db\npassword: ${before}\nport: 5432` }, 'ok')
    .call('edit', { file_path: 'db.yml', old_string: before, new_string: after }, 'ok')
    .call('write', { file_path: '.env.example', content: 'API_KEY=your-key\nPORT=3000' }, 'ok')
    .answer()
    .packet(24_000, {
      '/db.yml': `host: db\npassword: ${after}\nport: 5432`,
      '/.env.example': 'API_KEY=your-key\nPORT=3000',
    })
  assert.deepEqual(excerptsOf(packet), ['1: API_KEY=your-key\n2: PORT=3000', '1: host: db\n⋮\n3: port: 5432'])
  assertHidden(packet, before)
  assertHidden(packet, after)
})

test('a key is hidden wherever a clip would fall in it', () => {
  for (let pad = 60; pad < 250; pad += 10) {
    const secret = fake(36)
    const [before, after] = [`error ${'. '.repeat(pad / 2)}ghp_${secret}`, `ghp_${secret}${' .'.repeat(pad / 2)}`]
    const script = new Script()
      .turn('Go.')
      .call('bash', { command: before }, before, true)
      .call('bash', { command: 'env' }, after)
      .answer(before)
    assertHidden(script.packet() + stubsOf(script), secret)
  }
})

test("the user's words keep a password, and nothing else does", () => {
  const secret = fakePassword()
  const script = new Script()
    .turn(`The password is ${secret}`)
    .call('login', { pass_phrase_file: secret }, 'denied', true)
    .user(`Use ${secret}`, { kind: 'coordinator' })
    .answer()
  const packet = script.packet()
  assert.ok(layerOf(packet, 'user_words').includes(`<user turn=1>The password is ${secret}</user>`))
  assertHidden(packet.replace(/<user turn.*/, ''), secret)
})

test('an argument is a credential by its key, and a weak one is hidden only there', () => {
  const script = new Script().turn('Go.').call('login', { password: 'postgres' }, 'error: postgres is down', true)
  assert.match(script.answer().packet(), /login "\[credential\]" failed/)
  assert.match(stubsOf(script), /login "\[credential\]"[^]*error: postgres is down/)
})

test("a model's digest is stored without a credential that it repeats bare, even one that is clipped", () => {
  const secret = fakePassword()
  const script = new Script().turn('Look.').call('bash', { command: 'env' }, `DB_PASSWORD=${secret}`).answer()
  script.noted({ intent: `Found ${secret}`, risks: [`${'. '.repeat(LIMITS.lineChars / 2 - 5)}${secret}`] })
  const stored = script.closing('. .', { outcome: `It was ${secret}` }).ledger.unrecorded()
  assert.equal(stored.spans[0].notes.intent, 'Found [credential]')
  assertHidden(JSON.stringify(stored), secret)
})

test('notes that an earlier version recorded, and a carried summary, are shown without their credentials', () => {
  const secret = fakePassword()
  const script = new Script().turn('Look.').call('bash', { command: 'env' }, `DB_PASSWORD=${secret}`).answer()
  const notes = { intent: `Found ${secret}`, actions: [], decisions: [], toolEvidence: [], risks: [], nextSteps: [] }
  const { log } = script.history
  const spans = [{ ref: 'dshcs:digest:1', first: log[0].id, last: log.at(-1).id, notes }]
  takeStored(script, { version: 2, spans, usage: script.ledger.usage }, true)
  script.state.add({ type: 'append', message: { ...log[0], id: 's', kind: 'summary', text: `We use ${secret}.` } })
  assert.match(script.packet(), /We use \[credential\]\.[^]*Found \[credential\]/)
})

/** What a later text shows of a value that `command` printed under a harmless name, or with none. */
function laterMention(command, value) {
  const script = new Script().turn('Go.').call('bash', { command }, `ACME=${value}\n${value}`)
  return script.history.credentials.redact(value)
}

test('the output of a command that only uses or mentions a .env stays readable', () => {
  const commands = [
    'source .env && ./deploy.sh | tail -5',
    '. ./.env; make',
    'set -a; source .env; set +a; cat build.log',
    'export $(grep -v "^#" .env | xargs) && ./deploy.sh',
    'docker run --env-file .env shop cat /etc/build',
    'cp .env.example .env && npm test',
    'echo PORT=1 >> .env && npm test',
    'grep -q PORT .env && make',
    'grep --exclude=.env -rn id .',
    'grep -rn id . --exclude .env',
    "rg -g '!.env' id",
    'git status --short | grep .env',
    'find . -type f -name .env',
    'ssh -i deploy.pem shop git rev-parse HEAD',
  ]
  const hash = fake(40, HEX)
  for (const command of commands) assert.equal(laterMention(command, hash), hash, command)
})

test('the output of a command that prints a .env is hidden', () => {
  const commands = [
    'grep ACME .env | cut -d= -f2',
    "grep -E 'ACME|PORT' .env",
    'grep -r --include=.env ACME .',
    "sed -n '1p;2p' .env",
    'sudo head -n 5 /srv/.env',
    'ssh shop "cd app && cat .env"',
    'git show HEAD:.env',
    `python3 -c "print(open('.env').read())"`,
    'tr -d " " < .env',
    'source .env && env | sort',
    'source .env && echo "$ACME"',
    'for f in .env*; do cat $f; done',
    'find . -name .env | xargs cat',
  ]
  for (const command of commands) assert.equal(laterMention(command, fake(40, HEX)), '[credential]', command)
})

test('a password of ordinary words is hidden where it is assigned, and a passphrase everywhere', () => {
  const output = 'secret: "payments-service"\nDB_PASSWORD=orders-db-v2\nPASSPHRASE=tidy-horse-lamp-river'
  const script = new Script().turn('Go.').call('bash', { command: 'env' }, output)
  assert.doesNotMatch(stubsOf(script), /payments|orders|horse/)
  const later = script.history.credentials.redact('services/payments-service/a.ts orders-db-v2 tidy-horse-lamp-river')
  assert.equal(later, 'services/payments-service/a.ts orders-db-v2 [credential]')
})

test('an argument is a credential by the name beside it', () => {
  const secret = fakePassword()
  const script = new Script().turn('Go.').call('set_env', { vars: [{ value: secret, name: 'DB_PASSWORD' }] }, 'ok')
  assert.equal(script.history.credentials.redact(secret), '[credential]')
})

test('no credential is forgotten, however many follow it and however long ago it was folded', () => {
  const secret = fakePassword()
  const tokens = Array.from({ length: 5000 }, () => `ghp_${fake(36)}`)
  const script = new Script().turn('Go.').call('bash', { command: 'env' }, `API_TOKEN=${secret}`)
  script.call('bash', { command: 'list' }, `${tokens.join('\n')}\n${prose(500_000)}`)
  script.history.surface.length = 0
  assert.equal(script.history.credentials.redact(`${secret} x${tokens[0]}`), '[credential] x[credential]')
})
