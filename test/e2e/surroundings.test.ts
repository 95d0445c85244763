import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { readTranscript } from '../bench/transcript.ts'
import { Cli } from '../support/cli.ts'
import { DSH } from '../support/dsh/current.js'
import { fillerDigester, occurrences, packetOf, Provider, textOf } from '../support/provider.ts'
import { listen } from '../support/server.ts'
import { prose } from '../support/text.ts'
import { until, Web } from '../support/web.ts'

const call = (name, args) => ({ calls: [{ name, args }] })
const read = file => call('read', { file_path: `${file}.txt` })
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at))

/** The real `dsh web` with a ceiling of 30,000 tokens. `replies` is one queue for all its conversations. */
async function start(t, prepare = () => []) {
  const replies = []
  const provider = new Provider()
  provider.script = request => {
    const reply = replies.shift() ?? { text: 'Done.' }
    return typeof reply === 'function' ? reply(request) : reply
  }
  const server = await listen(provider)
  const cli = new Cli(server.url)
  for (let file = 0; file < 30; file++) {
    writeFileSync(join(cli.workspace, `${file}.txt`), `file${file}mark\n${prose(12_000, file)}`)
  }
  await cli.add('web')
  cli.configure('web', { qualityWindowTokens: 40_000 }, ...prepare(cli))
  const world = { cli, provider, replies, web: await Web.start(cli) }
  t.after(async () => {
    await world.web.stop()
    server.close()
    assert.deepEqual(provider.refusals, [])
  })
  return world
}

function plugin(cli, name, source) {
  const path = join(cli.workspace, `${name}.mjs`)
  writeFileSync(path, source)
  return { insert: [{ id: name, name: path }] }
}

test('a subagent folds its own history and keeps its task, and its parent is untouched', async t => {
  const { web, provider, replies } = await start(t)
  const parent = await web.create('Parent')
  // The two run side by side on DSH 0.2, so each needs its own queue.
  const ofChild = [...times(14, read), { text: 'All read.' }]
  const ofParent = provider.script
  provider.script = request => (request.sessionId === parent ? ofParent(request) : ofChild.shift())
  replies.push(
    call('subagent', { description: 'Read files', prompt: 'Read every numbered file.', run_in_background: true }),
  )
  await web.say(parent, 'Delegate it.')
  await until(() => provider.last.sessionId === parent && textOf(provider.last).includes('All read.'), 'the report')
  const child = provider.main.filter(request => request.sessionId !== parent)
  assert.ok(
    packetOf(child.at(-1)) &&
      child.every(request => request.tokens <= 30_000 && occurrences(request, 'Read every numbered file.') === 1),
  )
  const latest = await web.stats()
  assert.deepEqual([latest.session, latest.stats.folds], [parent, 0])
})

test('a goal runs its rounds through folds, with its objective labelled in the packet', async t => {
  const { web, provider, replies } = await start(t)
  const session = await web.create('Goal')
  replies.push(
    call('create_goal', { objective: 'Read all "thirty" files', max_goal_rounds: 5 }),
    { text: 'Set.' },
    ...times(5, round => [...times(4, at => read(4 * round + at)), { text: `Round ${round}.` }]).flat(),
  )
  await web.send(session, 'Make it a goal.')
  await until(() => replies.length === 0 && provider.last.reply.text === 'Round 4.', 'five rounds')
  assert.match(packetOf(provider.last), /<goal turn=2>Read all "thirty" files<\/goal>/)
  assert.equal(occurrences(provider.last, 'Round: 5/5'), 1)
  assert.deepEqual((await web.stats(session)).problems, [])
})

test('in the ptc preset, the packet lists what programs read, and a program can search and expand', async t => {
  const { web, provider, replies } = await start(t)
  const session = await web.create('Code', { agentPreset: DSH.format === 0 ? 'code' : 'ptc' })
  const run = code => call('run_code', { code, description: 'Run' })
  replies.push(
    ...times(12, file =>
      run(
        `const { lines } = await tools.read({ file_path: '${file}.txt' }); ` +
          "return lines.map(line => line.text).join(' ')",
      ),
    ),
  )
  replies.push(
    run(
      "const hit = await tools.context_steady_search({ query: 'file0' + 'mark' }); " +
        'return tools.context_steady_expand({ ref: /dshcs:result:\\w+/.exec(hit)[0], maxChars: 60 })',
    ),
  )
  await web.say(session, 'Read them.')
  assert.match(packetOf(provider.last), /- read 0\.txt/)
  assert.match(provider.last.messages.at(-1).content, /^file0mark [^]*\[more: offset 60\]/)
})

test('in the minimal preset, requests stay under the ceiling', async t => {
  const { web, provider, replies } = await start(t)
  const session = await web.create('Minimal', { agentPreset: 'minimal' })
  replies.push(...times(20, file => call('bash', { command: `cat ${file}.txt` })))
  await web.say(session, 'View them.')
  assert.ok(packetOf(provider.last) && provider.main.every(request => request.tokens <= 30_000))
  assert.match(provider.last.messages.at(-1).content, /^file19mark/)
  assert.ok(provider.last.tools.some(tool => tool.name === 'context_steady_expand'))
})

test('beside a diet plugin that claims our command and route after us, DSH starts and status says so', async t => {
  const { web, provider, replies } = await start(t, cli => [
    plugin(
      cli,
      'diet',
      `await new Promise(done => setTimeout(done, 1500))
    export const name = 'context-diet'
    export const inject = ['commands', 'webServer']
    export function apply(ctx) {
      ctx.commands.register({
        name: 'context-diet',
        description: 'Old',
        handler: () => ({ kind: 'success', text: 'old' }),
      })
      ctx.webServer.register({
        kind: 'exact',
        path: '/context-diet/stats',
        handler: (_, response) => response.setHeader('content-type', 'application/json').end('{}'),
      })
    }`,
    ),
  ])
  replies.push(call('context_steady_status', {}))
  await web.say(await web.create('Both'), 'Status?')
  assert.match(provider.last.messages.at(-1).content, /dsh-context-diet is still loaded/)
})

for (const moment of [
  'while a fold waits for its digest',
  'between the writes of a fold',
  'as the first request after a fold goes out',
]) {
  test(`the real CLI, killed ${moment}, resumes, loses nothing and folds again`, async t => {
    const killer = cli =>
      plugin(
        cli,
        'killer',
        `export const apply = ctx => void ctx.on('session/event', (_, event) => {
          if (event.surfaceOp?.op === 'replace') process.kill(process.pid, 'SIGKILL')
        })`,
      )
    const world = await start(t, cli => (moment.startsWith('between') ? [killer(cli)] : []))
    const { cli, provider, replies } = world
    const kill = () => new Promise(() => world.web.run.child.kill('SIGKILL'))
    if (moment.startsWith('while')) provider.digester = kill
    const session = await world.web.create('Crash')
    await world.web.say(session, 'Keep amounts in cents.')
    replies.push(...times(14, file => request => (packetOf(request) ? kill() : read(file))))
    await world.web.send(session, 'Read them.')
    await world.web.run.done
    assert.equal(world.web.run.child.signalCode, 'SIGKILL')

    provider.digester = fillerDigester
    cli.configure('web', { qualityWindowTokens: 40_000 })
    const web = (world.web = await Web.start(cli))
    const { stats: before } = await web.stats(session)
    replies.splice(
      0,
      Infinity,
      ...times(10, file => read(15 + file)),
      call('context_steady_search', { query: 'file0mark' }),
    )
    await web.say(session, 'Go on.')
    const { stats, problems } = await web.stats(session)
    assert.deepEqual([stats.folds > before.folds, problems], [true, []])
    assert.match(packetOf(provider.last), /Keep amounts in cents\./)
    assert.match(
      provider.last.messages.at(-1).content,
      /\[ref: dshcs:result:\w+ offset: \d+\].*\n(?:\| .*\n)*\| 1: file0mark/,
    )

    // The gauge counts four characters a token, and a few tokens for each message and block.
    const { projections } = await web.history(session, 1)
    const { messages } = provider.last
    const floor = textOf({ messages: messages.slice(1) }).length / 4
    const { messageTokens } = projections.contextBreakdown
    assert.ok(
      messageTokens >= floor && messageTokens <= floor + 16 * messages.length,
      `${messageTokens} against ${floor}`,
    )
    await web.stop()
    assert.ok(readTranscript(cli.logs[0]).records.some(record => record.text.includes('file0mark')))
  })
}

test('in the real web profile doctor finds all well, names the version, and adds no conversation', async t => {
  const { web } = await start(t)
  const session = await web.create('Doctor')
  await web.say(session, 'Hello.')
  const { text } = await web.command(session, '/context-steady doctor')
  assert.match(text, /^dsh-context-steady [\d.]+; DSH \d\S+, log format \d.*\nWriting: on\n/)
  assert.doesNotMatch(text, /FAILED|Without/)
  assert.doesNotMatch(JSON.stringify(await web.call('session/list', {})), /context-steady-check/)
})
