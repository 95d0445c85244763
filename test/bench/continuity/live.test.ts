import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { homeWith, snapshotOf } from '../../demo/own-home.ts'
import { ROOT } from '../../support/cli.ts'
import { Provider, textOf } from '../../support/provider.ts'
import { scratch } from '../../support/scratch.ts'
import { listen } from '../../support/server.ts'
import { scenarios } from './scenarios.ts'

const [{ evidence, question }] = scenarios()

/** Searches first where it can, and then answers only from what it was sent. */
function script(request) {
  const canSearch = request.tools.some(tool => tool.name === 'context_steady_search')
  const hasSearched = request.messages.at(-1).role === 'tool'
  if (canSearch && !hasSearched) return { calls: [{ name: 'context_steady_search', args: { query: 'live port' } }] }
  return { text: textOf(request).includes(evidence[0]) ? evidence[0] : 'I do not know.' }
}

/** Runs the command against a loopback provider, with `files` in a temporary home and `typed` as its input. */
async function bench(t, { files = {}, home = scratch(), flags = [], typed = '' }) {
  const provider = new Provider({ script })
  const server = await listen(provider)
  t.after(() => server.close())
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text, { mode: 0o600 })
  const env = { PATH: process.env.PATH, DSH_HOME: home, DSH_TELEMETRY_DISABLED: '1', DEEPSEEK_BASE_URL: server.url }
  const args = [
    '--import',
    './test/support/dsh/current.js',
    'test/bench/main.ts',
    '--continuity',
    '--live',
    '--limit',
    '1',
    ...flags,
  ]
  return new Promise(resolve => {
    const done = (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr, provider })
    execFile(process.execPath, args, { cwd: ROOT, env }, done).stdin.end(typed)
  })
}

const KEY = { '.credentials.yaml': 'DEEPSEEK_API_KEY: scripted\n' }
const PRO = { 'settings.yaml': 'agent-default-model:\n  provider: deepseek-official\n  model: deepseek-v4-pro\n' }

test("a live run sends only side requests and the question to the person's model, and scores the answers", async t => {
  const home = await homeWith({ key: 'scripted', model: 'deepseek-v4-pro' })
  const before = snapshotOf(home)
  const { status, stdout, stderr, provider } = await bench(t, { home, flags: ['--yes'] })
  assert.equal(status, 0, stderr)
  assert.match(stdout, /full history \| native-100k \| +ours/)
  assert.match(stdout, /Total +\| +1\/1 \| +0\/1 \| +1\/1/)
  assert.deepEqual(new Set(provider.requests.map(({ model }) => model)), new Set(['deepseek-v4-pro']))
  assert.ok(provider.side.length >= 4)
  assert.ok(provider.main.every(request => textOf(request).includes(question)))
  assert.ok(provider.last.messages.at(-1).content.includes(evidence[0]), 'the search found the rule')
  assert.deepEqual(snapshotOf(home), before)

  const announced = Number(/([\d,]+) input tokens/.exec(stderr)[1].replaceAll(',', ''))
  const sent = provider.requests.reduce((total, { tokens }) => total + tokens, 0)
  assert.ok(Math.abs(sent / announced - 1) < 0.25, `${announced} tokens announced, ${sent} sent`)
})

test('without a yes it says the cost and sends nothing', async t => {
  const { status, stderr, provider } = await bench(t, { files: KEY, typed: 'no\n' })
  assert.equal(status, 1)
  assert.match(stderr, /input tokens.*\$\d+\.\d\d at DeepSeek Flash prices[^]*Nothing was sent/)
  assert.equal(provider.requests.length, 0)
})

test("the model in an older DSH's settings file counts too, and one that needs a sign-in is refused", async t => {
  const signedIn = { 'settings.yaml': PRO['settings.yaml'].replace('official', 'account') }
  const { status, stderr } = await bench(t, { files: signedIn })
  assert.equal(status, 1)
  assert.match(stderr, /takes an API key, and your default is on "deepseek-account"/)
})

test('a missing key is named, with or without other settings', async t => {
  assert.match((await bench(t, {})).stderr, /--live needs a key/)
  const { status, stderr } = await bench(t, { files: PRO, typed: 'yes\n' })
  assert.equal(status, 1)
  assert.match(stderr, /no API key.*DEEPSEEK_API_KEY/)
})
