import assert from 'node:assert/strict'
import { chmodSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { test } from 'node:test'
import { assertSound } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { emit, Host, open, settle, SMALL, userMessage } from '../support/host.ts'
import { packetOf, textOf, wantedRefs } from '../support/provider.ts'
import { scratch } from '../support/scratch.ts'

/** Resumes the log cut before, in the middle of and after each line of the rewrite that `chat` has just made. */
async function cutEverywhere(t, chat, from, expect) {
  await chat.host.ctx.sessions.flush(chat.session)
  const [path] = globSync(join(chat.host.root, 'sessions/**/session*.jsonl'))
  const lines = readFileSync(path, 'utf8').split(/(?<=\n)/)
  const lineOf = seq => lines.findIndex(line => JSON.parse(line).seq === seq)
  const [first, last] = [lineOf(chat.replacements[from].seq - 1), lineOf(chat.replacements.at(-1).seq)]
  let points = 0
  for (let cut = first; cut <= last + 3; cut++) {
    for (const torn of ['', lines[cut].slice(0, lines[cut].length >> 1)]) {
      const root = scratch()
      const copy = join(root, relative(chat.host.root, path))
      mkdirSync(dirname(copy), { recursive: true })
      writeFileSync(copy, lines.slice(0, cut).join('') + torn)
      const host = Object.assign(await Host.start({ ...chat.host.options, root }), { seed: 1000 })
      const resumed = await host.resume(chat.id, host.options.route)
      await assertSound(resumed)
      await resumed.say('Still there?')
      expect(textOf(host.provider.last))
      await resumed.fold()
      expect(packetOf(host.provider.last))
      assert.equal(textOf(host.provider.last).split('<context_packet>').length, 2)
      await assertSound(resumed)
      await host.stop()
      points++
    }
  }
  t.diagnostic(`${points} crash points`)
}

test('a log cut at any event of a fold resumes, loses nothing, keeps a true gauge and folds again', async t => {
  const { chat } = await open(t, { config: SMALL })
  await chat.say('Keep amounts in cents.')
  await chat.fold()
  chat.agent.inject(
    userMessage('Use tabs.', {
      kind: 'agent-instructions',
      form: 'instructions',
      changes: [{ action: 'set', scope: '.', path: 'AGENTS.md' }],
    }),
  )
  await chat.work(1)
  const from = chat.replacements.length
  await chat.say(
    'A long task.',
    Array.from({ length: 6 }, (_, seed) => emit({ chars: 8000, seed })),
  )
  assert.ok(chat.packets.length === 2 && chat.replacements.length - from >= 3, 'the fold has a packet and markers')
  await cutEverywhere(t, chat, from, text => assert.match(text, /Keep amounts in cents\./))
})

test('a log cut at any event of a stub pass does too', async t => {
  const { chat } = await open(t, { route: 'anthropic', config: { ...SMALL, keepTurns: 1 } })
  await chat.work(4, 4000)
  clock.advance(10)
  await chat.say('Back.')
  assert.equal(chat.stubs.length, 4)
  await cutEverywhere(t, chat, 0, text => assert.match(text, /Go on with part 1\./))
})

const edit = change => path => writeFileSync(path, JSON.stringify(change(JSON.parse(readFileSync(path, 'utf8')))))
const rows = change =>
  edit(file => ({
    ...file,
    tables: {
      sessions: Object.fromEntries(Object.entries(file.tables.sessions).map(([key, row]) => [key, change(row)])),
    },
  }))

const SIDECARS = {
  missing: [path => rmSync(path)],
  'cut off': [path => writeFileSync(path, readFileSync(path).subarray(0, 200)), /sidecar: /],
  'damaged in its rows': [rows(() => ({ version: 1, spans: 7 }))],
  'about another log': [
    rows(row => (row.spans ? { ...row, spans: row.spans.map(span => ({ ...span, first: 'x', last: 'y' })) } : row)),
  ],
  'from a newer version, in its rows': [rows(row => ({ ...row, version: 4 }))],
  'from a newer version, as a whole': [
    edit(file => ({ ...file, unit: { ...file.unit, version: 7 } })),
    /sidecar: .*version 7/,
  ],
}

async function withSidecar(t, harm) {
  const { host, chat, provider } = await open(t, {
    config: { ...SMALL, activationThresholdTokens: 0, digest: { everyTurns: 2 } },
    storage: true,
  })
  await chat.work(2)
  await settle()
  await host.stop()
  const path = join(host.root, 'storages/dsh_context_steady.json')
  harm(path)
  const next = await host.restart()
  t.after(() => next.stop())
  return { chat: await next.resume(chat.id), provider, path }
}

for (const [state, [harm, problem]] of Object.entries(SIDECARS)) {
  test(`a sidecar that is ${state} costs one side request and nothing else`, async t => {
    const { chat, provider, path } = await withSidecar(t, harm)
    const before = problem && readFileSync(path, 'utf8')
    await chat.fold()
    assert.equal(provider.side.filter(request => wantedRefs(request).includes('dshcs:digest:1')).length, 2)
    await assertSound(chat, problem)
    if (problem) assert.equal(readFileSync(path, 'utf8'), before, 'a file that we cannot read is left as it is')
  })
}

test('a sidecar that cannot be written is still read, and shows in status', async t => {
  const { chat, path } = await withSidecar(t, () => {})
  assert.equal((await chat.status()).restoredDigests, 2)
  chmodSync(dirname(path), 0o555)
  t.after(() => chmodSync(dirname(path), 0o755))
  // Modes do not bind root, but nobody can rename a file over a folder.
  if (process.getuid?.() === 0) {
    rmSync(path)
    mkdirSync(join(path, 'blocked'), { recursive: true })
  }
  await chat.fold()
  while ((await chat.status()).problems.length === 0) await settle()
  await assertSound(chat, /sidecar: /)
})
