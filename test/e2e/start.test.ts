import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { test } from 'node:test'
import { demoModel, SECOND_DAY } from '../demo/model.ts'
import { homeWith, snapshotOf } from '../demo/own-home.ts'
import { ROOT } from '../support/cli.ts'
import { npmCommand } from '../support/platform.js'
import { Provider } from '../support/provider.ts'
import { scratch } from '../support/scratch.ts'
import { listen } from '../support/server.ts'
import { until, Web } from '../support/web.ts'

/** Runs `npm start` in a process group of its own, as a terminal would. */
function start(t, flags, env) {
  const temporary = scratch()
  const child = spawn(...npmCommand(['start', '--', ...flags]), {
    cwd: ROOT,
    detached: true,
    env: { ...process.env, DEEPSEEK_API_KEY: undefined, DSH_HOME: scratch(), TMPDIR: temporary, ...env },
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

test('npm start drives two scripted days, prints its figures, and leaves nothing after Ctrl-C', async t => {
  const run = start(t, [])
  const [, loginUrl] = await until(
    () => (assert.equal(run.child.exitCode, null, run.output), /Open (http:\S+),/.exec(run.output)),
    () => run.output,
    300_000,
  )
  assert.match(run.output, /The model is scripted/)
  const web = await Web.logIn(loginUrl)
  const { items } = await web.call('session/list', {})
  const all = await Promise.all(items.map(item => web.stats(item.sessionId)))
  const { stats, session } = all.find(each => each.stats.folds > 0)
  const { sent, native } = stats.points.at(-1)
  assert.ok(stats.netSaving > 0 && sent < native / 2)
  assert.match(
    run.output,
    new RegExp(`Last request +${native.toLocaleString('en-US')} +${sent.toLocaleString('en-US')}\\n`),
  )
  assert.match(
    run.output,
    /Pin 1, in view: [^]*Rule withdrawn: After each fix.*no longer need[^]*Automatic recall .*: How many cents/,
  )
  const answers = JSON.stringify((await web.events(session, 20)).filter(event => event.type === 'assistant/message'))
  assert.match(answers, /It gave \d+ cents\..*> FAILED: half of 15 cents should round to 8, got 7/)
  for (const secondDay of [
    /Model: Yes, in AGENTS\.local\.md: "Always keep amounts in whole cents/,
    /memory on[^]*Model: The conversation "Fix the rounding" says: .*tariffs/,
    /continues "Fix the rounding"[^]*Model: You began with "Customers are a cent short\." .*release is on Friday/,
  ]) {
    assert.match(run.output, secondDay)
  }

  run.signal('SIGINT')
  await run.done
  await assert.rejects(fetch(web.url))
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
  const home = await homeWith({ key: 'own', model: 'deepseek-v4-pro' })
  const before = snapshotOf(home)
  const run = start(t, ['--live', '--exit'], {
    DSH_HOME: home,
    DEEPSEEK_BASE_URL: server.url,
    DEEPSEEK_SEARCH_BASE_URL: server.url,
  })
  assert.equal((await run.done)[0], 0, run.output)
  assert.match(run.output, /uses your own key[^]*Last request[^]*No cost is shown, .* a local endpoint/)
  assert.deepEqual([provider.last.model, snapshotOf(home)], ['deepseek-v4-pro', before])
})

/** An environment in which the command `name` is this shell script. */
function withCommand(name, script) {
  const folder = scratch()
  writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  return { PATH: folder + delimiter + process.env.PATH }
}

async function assertStops(run, why) {
  assert.equal((await run.done)[0], 1, run.output)
  assert.match(run.output, why)
  assert.doesNotMatch(run.output, /Last request|saved/)
}

const ON_LINUX = { skip: process.platform !== 'linux' && 'DSH sandboxes with bwrap on Linux only' }

test('where DSH refuses to run commands, npm start stops and says why', ON_LINUX, async t => {
  // It passes DSH's probe, which runs `true`, and then fails as bwrap does in a container. It never runs a command.
  const broken = withCommand(
    'bwrap',
    'for last; do :; done; [ "$last" = true ] && exit; echo "bwrap: no permission to make a namespace" >&2; exit 1',
  )
  await assertStops(start(t, ['--exit'], broken), /stops in turn 1: DSH refuses to run commands[^]*Install bubblewrap/)
})

test('where a tool gives something else than the script needs, npm start stops and shows it', async t => {
  const run = start(t, ['--exit'], withCommand('tail', 'echo Something else'))
  await assertStops(run, /stops in turn 1: The result of bash should match .*all checks passed[^]*Something else/)
})

test("where the second day's request lacks the answer, the demo's model says what is missing", () => {
  const requests = [
    '## Remembered by the user\n- A rule.',
    'in the conversation "First"\n| Changed applyRate in tariffs',
  ]
  for (const [at, why] of [/A new conversation's first request/, /note from the first day/, /taken over/].entries()) {
    const model = demoModel(SECOND_DAY)
    for (const content of [...requests.slice(0, at), 'Nothing.']) {
      model.script({ messages: [{ role: 'user', content }] })
    }
    assert.throws(() => model.assertAnswered(at + 1), why)
  }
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
