import assert from 'node:assert/strict'
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { after, before, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { collect } from '../bench/collect.ts'
import { ARMS, measure } from '../bench/measure.ts'
import { Cli } from '../support/cli.ts'
import { FORMAT, Host } from '../support/host.ts'
import { Provider, textOf } from '../support/provider.ts'
import { listen } from '../support/server.ts'
import { NEEDS_NEWEST, NEWEST } from './upgrade.ts'

const PROMPT = 'Have a subagent count the files.'
const TASK = 'Count the files in this folder.'
const REPORT = 'There are seven files.'
const RULE = 'Indent with tabs.'

const call = (name, args) => ({ calls: [{ name, args }] })
const logName = format => (format === 0 ? 'session.jsonl.zstd' : `session.v${format}.jsonl.zstd`)
const said = ({ records }, context) =>
  records.filter(record => record.role === 'user' && record.context === context).map(record => record.text)

const provider = new Provider({ script })
let server, cli

/** The parent starts a subagent in the background, and keeps busy until DSH hands it the report. */
async function script(request) {
  if (!textOf(request).includes(PROMPT)) return { text: REPORT }
  if (textOf(request).includes(REPORT) || provider.main.length > 100) return { text: 'Seven.' }
  if (provider.main.length === 0) {
    return call('subagent', { description: 'Count', prompt: TASK, run_in_background: true })
  }
  await sleep(200)
  return call('read', { file_path: 'notes.txt' })
}

const parentIn = ({ transcripts }) => transcripts.find(({ name }) => !name.endsWith('(subagent)'))

before(async () => {
  server = await listen(provider)
  cli = new Cli(server.url)
  mkdirSync(cli.home)
  writeFileSync(join(cli.workspace, 'AGENTS.md'), RULE)
  writeFileSync(join(cli.workspace, 'notes.txt'), 'Nothing yet.')
  await cli.run('--profile', 'headless', PROMPT)
})

after(() => server.close())

test("the benchmark reads this host's own logs, and takes only the person's words for prompts", async () => {
  const found = collect([cli.home])
  const parent = parentIn(found)
  const child = found.transcripts.find(transcript => transcript !== parent)
  assert.deepEqual(
    found.transcripts.map(({ path }) => basename(path)),
    [logName(FORMAT), logName(FORMAT)],
  )
  assert.deepEqual(said(parent, false), [PROMPT])
  assert.ok(!parent.id.startsWith(parent.name), `${parent.name} is no title`)
  assert.ok(said(child, false).length === 1 && said(child, false)[0].includes(TASK))
  for (const text of [RULE, REPORT]) assert.ok(said(parent, true).join().includes(text), text)
  assert.deepEqual(parent.setup, { window: 1_000_000, maxTokens: 256_000 })

  const { prompts, sizes } = await measure(parent, ARMS.ours, 'flash')
  const steps = provider.main.filter(request => request.sessionId === parent.id)
  assert.deepEqual([prompts.of, sizes.length], [1, steps.length])
})

test('it knows which steps a fork has inherited', async () => {
  const host = await Host.start({ plugin: false })
  const chat = await host.chat()
  await chat.work(3)
  const fork = await host.fork(chat)
  await fork.work(1)
  await host.stop()
  const { records, inherited } = collect([host.root]).transcripts.find(({ id }) => id === fork.id)
  assert.deepEqual([inherited, records.length], [12, 16])
})

test(`a conversation that goes on in DSH ${NEWEST.name} counts once, and whole`, NEEDS_NEWEST, async () => {
  const earlier = parentIn(collect([cli.home]))
  // Not the makers' executable, which cannot start the worker that migrates a log.
  cli.program = [process.execPath, join(NEWEST.folder, 'node_modules/@deepseek-ai/dsh/lib/bin.js')]
  await cli.run('--profile', 'headless', '--session-id', earlier.id, 'And now?')

  const frozen = FORMAT === NEWEST.format ? [] : [earlier.path]
  const stored = readdirSync(dirname(earlier.path)).filter(name => name.endsWith('.zstd'))
  assert.equal(stored.length, frozen.length + 1)
  const found = collect([dirname(earlier.path)])
  const [later, ...others] = found.transcripts
  assert.deepEqual([basename(later.path), others, found.skipped.repeated], [logName(NEWEST.format), [], frozen])
  assert.deepEqual(later.records.slice(0, earlier.records.length), earlier.records)
  assert.deepEqual(said(later, false), [PROMPT, 'And now?'])
})
