import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { Cli, ROOT } from '../support/cli.ts'
import { DSH } from '../support/dsh/current.js'
import { npmCommand } from '../support/platform.js'
import { packetOf, Provider } from '../support/provider.ts'
import { scratch } from '../support/scratch.ts'
import { listen } from '../support/server.ts'
import { prose } from '../support/text.ts'

const sh = (cwd, command, ...args) => execFileSync(command, args, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim()
const npm = (cwd, ...args) => sh(cwd, ...npmCommand(args).flat())

const folder = scratch()
const tarball = join(folder, npm(folder, 'pack', '--silent', ROOT))
sh(folder, 'tar', '-xzf', basename(tarball))
const unpacked = join(folder, 'package')
sh(unpacked, 'git', 'init', '-q')
sh(unpacked, 'git', 'add', '.')
sh(unpacked, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-qm', 'Pack')

/** A CLI whose model reads `reads` large files with the real tool, then answers. */
async function reader(t, reads, options) {
  const provider = new Provider(options)
  provider.script = () =>
    provider.main.length < reads
      ? { calls: [{ name: 'read', args: { file_path: `${provider.main.length}.txt` } }] }
      : { text: 'All read.' }
  const server = await listen(provider)
  t.after(() => server.close())
  const cli = new Cli(server.url)
  for (let file = 0; file < reads; file++) writeFileSync(join(cli.workspace, `${file}.txt`), prose(36_000, file))
  return { cli, provider }
}

// The makers' executable is how people get the later releases. Its own copy of Node must load our TypeScript.
for (const [form, from, executable] of [
  ['a tarball', tarball, DSH.executable],
  ['a git URL', `git+${pathToFileURL(unpacked)}`, DSH.executable],
  ['file:', `file:${unpacked}`],
]) {
  test(`installed from ${form}, a headless run with default settings offers our tools and sends a packet`, async t => {
    const { cli, provider } = await reader(t, 24)
    if (executable) cli.program = [executable]
    await cli.add('headless', from)
    // That of 0.1.5 lacks a package for titles, and with or without us it starts only if they are off.
    if (executable && DSH.name === '0.1.5') cli.configure('headless', {}, { id: 'session-title-llm', disabled: true })
    assert.match(
      await cli.run('--profile', 'headless', '--dump-config'),
      /id: context-steady\s+name: dsh-context-steady/,
    )
    assert.equal(await cli.run('--profile', 'headless', 'Read every file.'), 'All read.\n')
    const tools = provider.last.tools.map(tool => tool.name)
    assert.deepEqual(tools.filter(name => name.startsWith('context_steady_')).sort(), [
      'context_steady_expand',
      'context_steady_search',
      'context_steady_status',
    ])
    assert.ok(packetOf(provider.last))
    assert.ok(provider.main.every(request => request.tokens <= 180_000))
    assert.deepEqual(provider.refusals, [])
  })
}

test('the real loader names a bad value or an unknown key, and the plugin does not run', async t => {
  const { cli, provider } = await reader(t, 0)
  await cli.add('headless')
  // DSH 0.2 warns and goes on without the plugin. Earlier releases stop.
  const goesOn = DSH.format >= 4
  for (const [config, key] of [
    [{ digest: { llm: { timeoutMs: 'soon' } } }, /digest\.llm\.timeoutMs/],
    [{ packet: { maxToken: 5 } }, /maxToken\b/],
  ]) {
    cli.configure('headless', config)
    const { status, output } = await cli.spawn('--profile', 'headless', 'Hello').done
    assert.equal(status === 0, goesOn, output)
    assert.match(output, key)
  }
  const offersOurTools = request => request.tools.some(tool => tool.name.startsWith('context_steady_'))
  assert.deepEqual(provider.requests.map(offersOurTools), goesOn ? [false, false] : [])
})

test('headless exits while a side request is in flight', { timeout: 120_000 }, async t => {
  let asked
  const inFlight = new Promise(resolve => {
    asked = resolve
  })
  const { cli } = await reader(t, 1, { digester: request => new Promise(() => asked(request)) })
  await cli.add('headless')
  // The side request would outlast this test, so an exit shows that nothing waited for it. A listener holds the turn
  // until it is sent.
  const hold = join(cli.workspace, 'hold.mjs')
  writeFileSync(
    hold,
    `import { existsSync } from 'node:fs'
    export const apply = ctx => {
      ctx.on('agent/turn-stopping', async () => {
        while (!existsSync('sent')) await new Promise(done => setTimeout(done, 20))
      })
    }`,
  )
  cli.configure(
    'headless',
    { activationThresholdTokens: 0, digest: { everyTurns: 1, llm: { timeoutMs: 600_000 } } },
    {
      insert: [
        { id: 'hold', name: pathToFileURL(hold).href, inject: ['tools', 'llm', 'tokenMeter', 'commands', 'agentLoop'] },
      ],
    },
  )
  const run = cli.spawn('--profile', 'headless', 'Read the file.')
  const request = await inFlight
  writeFileSync(join(cli.workspace, 'sent'), '')
  assert.deepEqual(await run.done, { status: 0, output: 'All read.\n' })
  assert.match(request.messages.at(-1).content, /dshcs:digest:1 runs from the user message "Read the file\."/)
})
