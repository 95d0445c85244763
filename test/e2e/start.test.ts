import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { ROOT } from '../support/cli.ts'
import { npmCommand } from '../support/platform.js'
import { Provider } from '../support/provider.ts'
import { scratch } from '../support/scratch.ts'
import { listen } from '../support/server.ts'
import { until } from '../support/web.ts'

/** Runs `npm start` in a process group of its own, as a terminal would. */
function start(t, flags, env) {
  const temporary = scratch()
  const child = spawn(...npmCommand(['start', '--', ...flags]), {
    cwd: ROOT,
    detached: true,
    env: { ...process.env, DEEPSEEK_API_KEY: '', DSH_HOME: scratch(), TMPDIR: temporary, ...env },
  })
  const run = { child, temporary, output: '', done: once(child, 'close') }
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', text => {
      run.output += text
    })
  }
  run.signal = signal => {
    try {
      return process.kill(-child.pid, signal)
    } catch {
      return false
    }
  }
  t.after(() => run.signal('SIGKILL'))
  return run
}

test('npm start drives a scripted conversation, prints its figures, and leaves nothing after Ctrl-C', async t => {
  const run = start(t, [])
  const [, url] = await until(
    () => /Open (http:\S+),/.exec(run.output),
    () => run.output,
    240_000,
  )
  assert.match(run.output, /The model is scripted/)
  const { stats, session } = await (await fetch(`${url}/context-diet/stats`)).json()
  const { sent, native } = stats.points.at(-1)
  assert.ok(stats.folds > 0 && stats.netSaving > 0 && sent < native / 2)
  assert.match(
    run.output,
    new RegExp(`Last request +${native.toLocaleString('en-US')} +${sent.toLocaleString('en-US')}\\n`),
  )
  assert.match(run.output, /Pin 1, in view: [^]*Rule withdrawn in turn 4: [^]*Automatic recall in turn 29: /)
  const history = await fetch(`${url}/api/session.history`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({
      type: 'client-request',
      rpcId: '1',
      method: 'session.history',
      payload: { sessionId: session, maxMessages: 1 },
    }),
  })
  assert.match(await history.text(), /> FAILED: half of 15 cents should round to 8, got 7/)

  run.signal('SIGINT')
  await run.done
  await assert.rejects(fetch(url))
  await until(() => !run.signal(0), 'every process of the group to end')
  assert.deepEqual(
    readdirSync(run.temporary).filter(name => name.startsWith('context-steady')),
    [],
  )
})

test("--live takes the person's own key and model, and --exit stops after the figures", async t => {
  const provider = new Provider()
  const server = await listen(provider)
  t.after(() => server.close())
  const home = scratch()
  writeFileSync(
    join(home, 'settings.yaml'),
    'agent-default-model:\n  provider: deepseek-official\n  model: deepseek-v4-pro\n',
  )
  const run = start(t, ['--live', '--exit'], {
    DSH_HOME: home,
    DEEPSEEK_API_KEY: 'own',
    DEEPSEEK_BASE_URL: server.url,
    DEEPSEEK_SEARCH_BASE_URL: server.url,
  })
  assert.equal((await run.done)[0], 0, run.output)
  assert.match(run.output, /uses your own key[^]*Last request[^]*No cost is shown, .* a local endpoint/)
  assert.deepEqual([provider.last.model, readdirSync(home)], ['deepseek-v4-pro', ['settings.yaml']])
})

test('--live without a key, and an unknown flag, say what to do', async t => {
  for (const [flag, message] of [
    ['--live', /--live needs a key/],
    ['--fast', /Usage: npm start/],
  ]) {
    const run = start(t, [flag])
    assert.notEqual((await run.done)[0], 0)
    assert.match(run.output, message)
  }
})
