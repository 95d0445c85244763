import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { test } from 'node:test'
import { namesCredentialFile } from '../../../src/core/log/credential-files.ts'
import { findCredentials } from '../../../src/core/text/credentials/find.ts'
import { HIDDEN, hide } from '../../../src/core/text/credentials/finding.ts'
import { describeError } from '../../../src/core/text/text.ts'
import { fake, fakePassword, fakePrivateKey, HEX, LETTERS } from '../../support/fake-keys.ts'

const redact = text => hide(text, findCredentials(text))

test("providers' keys are found by their shape alone", () => {
  const keys = [
    `sk-${fake(32, HEX)}`,
    `sk-or-v1-${fake(64, HEX)}`,
    `sk-ant-api03-${fake(93)}AA`,
    `ghp_${fake(36)}`,
    `github_pat_${fake(82)}`,
    `glpat-${fake(20)}`,
    `npm_${fake(36)}`,
    `hf_${fake(34, LETTERS)}`,
    `sk_live_${fake(24)}`,
    `xoxb-${fake(12, '123456789')}-${fake(24)}`,
    `SG.${fake(22)}.${fake(43)}`,
    `AKIA${fake(16, 'ABCDEFG234567')}`,
    `AIza${fake(35)}`,
    `eyJ${fake(20)}.eyJ${fake(60)}.${fake(43)}`,
    `https://hooks.slack.com/services/T${fake(8)}/B${fake(8)}/${fake(24)}`,
  ]
  for (const key of keys) assert.equal(redact(`用 ${key} 吧, or "${key}"`), `用 ${HIDDEN} 吧, or "${HIDDEN}"`, key)
})

test('a value is found by its name or its place, in any common syntax, and only the value goes', () => {
  const templates = [
    'DB_PASSWORD=§',
    'export STRIPE_SECRET="§" && run',
    "$env:X_TOKEN = '§'",
    'setx API_KEY "§"',
    'ENV DB_PASSWORD §',
    '  password: §',
    'spring.datasource.password=§',
    'aws_secret_access_key = §',
    '{"apiKey": "§", "model": "flash"}',
    String.raw`curl -d "{\"password\":\"§\"}"`,
    "'client_secret' => '§',",
    'password: str = "§"',
    'token := "§"',
    "define('DB_PASSWORD', '§');",
    'os.environ["API_TOKEN"] = "§"',
    '<password>§</password>',
    '- name: DB_PASSWORD\n  value: §',
    '- value: §\n  name: DB_PASSWORD',
    '12:   - name: API_TOKEN\n13:     value: "§"',
    '[{"name":"PORT","value":"db01x9z7"},{"name":"DB_PASSWORD","value":"§"}]',
    '[{"value":"§","name":"DB_PASSWORD"},{"value":"db01x9z7","name":"HOST"}]',
    '{\n  "Name": "/prod/db/password",\n  "Type": "SecureString",\n  "Value": "§"\n}',
    String.raw`-d "{\"key\":\"API_KEY\",\"value\":\"§\"}"`,
    'ParameterKey=DBPassword,ParameterValue=§',
    '<add key="ApiKey" value="§"/>',
    '<name>db.password</name>\n<value>§</value>',
    'API_KEY_OPENAI=§',
    'KEY_STRIPE=§',
    'DB_PASS_REPLICA=§',
    'GITHUB_TOKEN_READONLY: §',
    '"secretForWebhooks": "§"',
    'api.key.openai=§',
    'VAULT_SECRET_ID=§',
    'https://maps.local/api?key=§&q=paris',
    'https://blob.local/a.zip?sv=2024-01-01&sig=§',
    'https://s3.local/a?X-Amz-Expires=60&X-Amz-Signature=§',
    'deploy --password § --force',
    'deploy --api-key=§',
    'mysql -u root -p§ shop',
    'docker login -u me -p § registry',
    'curl -u admin:§ localhost',
    'postgres://app:§@db:5432/shop',
    'redis://:§@cache',
    'Server=db;Password=§;Port=1',
    'GET /v1?access_token=§&page=2',
    '-H "Authorization: Bearer §"',
    'Authorization: Basic §',
    '//registry.local/:_authToken=§',
    "CREATE USER a IDENTIFIED BY '§';",
    'The password is §.',
    '**Password:** `§`',
    '数据库密码是§，请保密',
  ]
  for (const template of templates) {
    assert.equal(redact(template.replace('§', fakePassword())), template.replace('§', HIDDEN))
  }
})

test("a token that is a URL's user is found, with or without a password", () => {
  for (const rest of ['@git.local/shop.git', ':@git.local']) {
    assert.equal(redact(`https://${fake(40, HEX)}${rest}`), `https://${HIDDEN}${rest}`)
  }
})

test('weak and odd passwords are found where they are assigned', () => {
  for (const value of ['hunter2', 'swordfish', 'p@ss!w0rd#1', '123456']) {
    for (const template of ['password: §', 'PGPASSWORD=§ psql', 'password = "§"', 'mysql://a:§@db/x']) {
      assert.equal(redact(template.replace('§', value)), template.replace('§', HIDDEN))
    }
  }
})

test('the body of a private key goes, be it whole, numbered, escaped or cut off', () => {
  const lines = [fake(64), fake(64), `${fake(14)}==`]
  const key = fakePrivateKey(lines)
  const numbered = key.replace(/^/gm, '12: ')
  for (const text of [key, numbered, JSON.stringify({ key }), key.slice(0, key.lastIndexOf('\n'))]) {
    const redacted = redact(text)
    assert.ok(!lines.some(line => redacted.includes(line.slice(1, 9))), redacted)
    assert.equal(redacted.split('\n').length, text.split('\n').length)
  }
})

test('ordinary code, prose, hashes, ids and refs are left alone', () => {
  const texts = [
    'const token = await getToken()',
    'password: string',
    'secret: Uint8Array',
    'password = req.body.password',
    'login({ password: hashedPassword, token: token2 })',
    'connect(password=password)',
    'apiKey: process.env.API_KEY',
    'API_KEY=${API_KEY}',
    'API_KEY=your-key-here',
    'GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}',
    'Authorization: `Bearer ${token}`',
    'if (password === "") return',
    'password: "Enter your password"',
    "const PASSWORD_KEY = 'user.password'",
    'max_tokens: 8192, token_count = 12345678',
    "key: 'user-42-profile'",
    '--- PASS: TestLogin2 (0.01s)',
    'PWD=/home/dev/shop2',
    'The password is required, and the token expires.',
    '  --password string   the password to use',
    'postgres://app:${PASSWORD}@db and http://localhost:3000/@scope/name',
    'existingSecret: "payments-service"',
    'existingSecretPasswordKey: db-admin',
    'secretName: payments-7f9a8c6d5b',
    'tokenFile: "run/ci2token.txt"',
    'DB_PASSWORD_FILE=db_password.txt',
    'TOKEN_STORE=redis-v2 PASSWORD_MIN_LENGTH=128',
    '"token_expires_at": "2026-01-01T10:00:00Z"',
    'tokenizer: "cl100k_base"',
    `auth-service: ${fake(12, HEX)}`,
    `src/token.go:12:${fake(12, HEX)}`,
    '- name: DB_PASSWORD\n  valueFrom: vault\n- value: db01x9z7\n  name: HOST',
    'https://jira.local/browse?key=SHOP-1234&sort_key=created_at',
    'https://deploy-bot-staging@git.local/shop.git',
    'ssh://git@host:22/repo',
    'class="sk-fading-circle-spinner-2"',
    `commit ${fake(40, HEX)}`,
    `"integrity": "sha512-${fake(86)}=="`,
    `session_id: ${randomUUID()}`,
    `toolu_01${fake(22)}`,
    `[ref: dshcs:result:${fake(12, HEX)}]`,
    `if (line === '${fakePrivateKey([]).split('\n')[0]}') return parsePrivateKey(line)`,
  ]
  for (const text of texts) assert.equal(redact(text), text)
})

test('files of credentials are known in paths and commands, and their templates and namesakes are not', () => {
  const named = ['.env', 'a/.env.local', 'prod.env', 'cat ~/.aws/credentials', String.raw`Get-Content C:\app\.npmrc`]
  const others = ['.env.example', 'id_rsa.pub', 'src/credentials/store.ts', 'grep process.env src', 'src/env.ts']
  assert.deepEqual([...named, ...others].filter(namesCredentialFile), named)
})

test('an error that repeats a key is described without it, even where it is clipped inside the key', () => {
  const described = describeError(new Error(`${'word '.repeat(77)}sk-${fake(32, HEX)} is invalid, so try another`))
  assert.match(described, /word \[credential\]/)
})

test('a credential is still found after much text that nearly matches', () => {
  const key = `ghp_${fake(36)}`
  const header = fakePrivateKey([]).split('\n')[0]
  const units = [
    'a',
    ' ',
    'a1',
    'token',
    'token="',
    'key=',
    '?key=',
    'name:value:"',
    'token_',
    'password ',
    '://a:',
    'curl ',
    'Bearer ',
    'sk-',
    'eyJ1',
    header,
  ]
  for (const unit of units) {
    assert.ok(redact(`${unit.repeat(200_000 / unit.length)}\n${key}`).endsWith(`\n${HIDDEN}`), unit)
  }
})
