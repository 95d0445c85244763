/** Each fact that we take from a tool or a message of DSH's, from that very tool in the real `dsh web`. */
import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { Cli, ROOT } from '../support/cli.ts'
import { FORMAT, since } from '../support/host.ts'
import { packetOf, Provider, textOf } from '../support/provider.ts'
import { layerOf } from '../support/script.ts'
import { listen } from '../support/server.ts'
import { prose } from '../support/text.ts'
import { until, Web } from '../support/web.ts'

const call = (name, args) => ({ calls: [{ name, args }] })
const bash = (command, more) => call('bash', { command, description: 'Run it', ...more })
const lastResult = request => request.messages.findLast(message => message.role === 'tool').content

/** By conversation, what its model does next. A subagent takes `childScript`. */
const replies = new Map()
let childScript
const provider = new Provider({
  script(request) {
    const own = replies.get(request.sessionId)
    const reply = own ? (own.shift() ?? { text: 'Done.' }) : childScript
    return typeof reply === 'function' ? reply(request) : reply
  },
})
let server, cli, web

const personDecides = decision => writeFileSync(join(cli.home, 'person.json'), JSON.stringify(decision))
const lastOf = id => provider.main.findLast(request => request.sessionId === id)

before(async () => {
  server = await listen(provider)
  cli = new Cli(server.url)
  for (const file of [0, 1, 2, 3]) writeFileSync(join(cli.workspace, `${file}.txt`), prose(24_000, file))
  mkdirSync(join(cli.workspace, '.agents/skills/release'), { recursive: true })
  const skill = '---\nname: release\ndescription: How to release\n---\nTag it first.\n'
  writeFileSync(join(cli.workspace, '.agents/skills/release/SKILL.md'), skill)
  await cli.add('web')
  const person = { id: 'person', name: join(ROOT, 'test/support/dsh/person.js') }
  // Before 0.2 these two are not in the profile unless the person adds them.
  const optional = FORMAT < 4 ? ['schedule', 'time-context'].map(id => ({ id, name: `@deepseek-ai/dsh-${id}` })) : []
  const insert = [{ ...person, config: { file: join(cli.home, 'person.json') } }, ...optional]
  cli.configure('web', { recall: { auto: false } }, { insert })
  web = await Web.start(cli)
})

after(async () => {
  await web?.stop()
  server?.close()
})

async function converse(options) {
  const id = await web.create('Facts', options)
  replies.set(id, [])
  const say = (text, ...steps) => (replies.get(id).push(...steps), web.say(id, text))
  return {
    id,
    say,
    /** Waits until the model has been sent this, as after a turn that DSH started by itself. */
    async hears(pattern) {
      await until(() => pattern.test(textOf(lastOf(id))), `the model to be sent ${pattern}`, 30_000)
      await until(async () => (await web.stats(id)).activity === '', 'that turn to end')
    },
    /** Pushes all so far out of the tail, folds it, and gives the packet. */
    async fold() {
      await say('Read on.', ...[0, 1, 2, 3].map(file => call('read', { file_path: `${file}.txt` })))
      await say('Thanks.')
      assert.equal((await web.command(id, '/context-steady now')).kind, 'success')
      await say('Go on.')
      assert.deepEqual([(await web.stats(id)).problems, provider.refusals], [[], []])
      return packetOf(lastOf(id))
    },
  }
}

const PLAN = '# Clean up\n1. DROP TABLE users'

for (const [review, answer, approved] of [
  ['approves', { selected: ['Approve'] }, true],
  ['dismisses', null, false],
  ['sends back', { custom: 'Keep the users table.' }, false],
]) {
  test(`a plan that the user ${review} is ${approved ? '' : 'not '}given as approved`, async () => {
    const chat = await converse()
    personDecides({ answer })
    await web.command(chat.id, '/plan')
    await chat.say('Plan the clean-up.', call('exit_plan_mode', { plan: PLAN }))
    await chat.say('Well.')
    const packet = await chat.fold()
    assert.equal(/approved[^]*DROP TABLE users/.test(packet), approved, packet)
    assert.equal(layerOf(packet, 'user_words').includes('Keep the users table.'), review === 'sends back')
  })
}

test("the answer to a question is the user's, and stands with the question", async () => {
  const chat = await converse()
  personDecides({ answer: { custom: 'Only ever use Postgres.' } })
  await chat.say('Ask me.', call('ask_user_question', { questions: [{ id: 'db', question: 'Which database?' }] }))
  assert.match(layerOf(await chat.fold(), 'user_words'), /Which database\?.*Only ever use Postgres\./)
})

test("a pinned answer is the user's too, and stands with the question and not as JSON", async () => {
  const chat = await converse()
  personDecides({ answer: { custom: 'Only ever use Postgres.' } })
  await chat.say('Ask me.', call('ask_user_question', { questions: [{ id: 'db', question: 'Which database?' }] }))
  const { citation } = (await web.view(chat.id, 'words')).messages.at(-1)
  assert.equal((await web.command(chat.id, `/context-steady pin ${citation}`)).kind, 'success')
  await chat.say('Go on.')
  const pinned = '<user turn=1 pin=1 answering="Which database?">Only ever use Postgres.</user>'
  assert.ok(textOf(lastOf(chat.id)).includes(pinned) && (await chat.fold()).includes(pinned))
  assert.equal((await web.view(chat.id, 'pins')).pins[0].text, 'Which database?\nOnly ever use Postgres.')
  const next = await converse()
  assert.equal((await web.command(next.id, `/context-steady continue ${chat.id}`)).kind, 'success')
  await next.say('Go on.')
  assert.match(textOf(lastOf(next.id)), /Pinned by the user there:\n<user>Only ever use Postgres\.\n.*Which database/)
})

test('a call that the user would not allow is listed as refused', async () => {
  const chat = await converse()
  personDecides({ approval: 'rejected' })
  const escalation = { sandbox_permissions: 'danger-full-access', justification: 'It needs to.' }
  await chat.say('Go.', bash('echo wipe-everything', escalation))
  assert.match(await chat.fold(), /The user refused .*echo wipe-everything/)
})

for (const [what, step] of [
  ['a command that exits with 1', bash('echo "error: no disk"; exit 1')],
  ['a command that prints 54,000 characters and exits with 1', bash('echo "error: no disk"; seq 10000 19000; exit 1')],
  ['a command that is killed', bash('echo "error: no disk"; kill -9 $$')],
]) {
  test(`${what} is listed as a failure`, async () => {
    const chat = await converse()
    await chat.say('Go.', step)
    assert.match(await chat.fold(), /^- bash .*no disk.*" failed in turn 1 /m)
  })
}

test('a command that prints as much and succeeds is no failure', async () => {
  const chat = await converse()
  await chat.say('Go.', bash('echo "error: no disk"; echo "[exit code: 1]"; seq 10000 19000'))
  assert.match(await chat.fold(), /^- bash .*no disk.*" in turn 1 /m)
})

const runningIn = packet => /in the background, and not seen to end:((?:\n\[n\d+\] .*)*)/.exec(packet)?.[1] ?? ''
const waitingFor = name => `until [ -e ${name} ]; do sleep 0.05; done`
const letEnd = name => writeFileSync(join(cli.workspace, name), '')

for (const [what, name, more, options] of [
  ['a background command', 'first', { run_in_background: true }, {}],
  ['a command that has passed its timeout', 'second', { timeoutMs: 200 }, since('0.2.1')],
]) {
  test(`${what} is listed as running, until it ends`, options, async () => {
    const chat = await converse()
    await chat.say('Go.', bash(waitingFor(name), more), bash('echo in-the-foreground'))
    assert.match(runningIn(await chat.fold()), new RegExp(`^\\n\\[n\\d+\\] \\S+: bash "until \\[ -e ${name}.*$`))
    letEnd(name)
    await chat.hears(/background job \S+ .*finished/)
    assert.equal(runningIn(await chat.fold()), '')
  })
}

test('a job that the model has stopped is not listed', async () => {
  const chat = await converse()
  const stop = request => call('job_kill', { job_id: lastResult(request).split(' ').at(-1) })
  await chat.say('Go.', bash(waitingFor('never'), { run_in_background: true }), stop)
  assert.equal(runningIn(await chat.fold()), '')
})

test('a workflow in the background is listed as running', since('0.2.1'), async () => {
  const chat = await converse()
  const { promise, resolve } = Promise.withResolvers()
  childScript = () => promise
  const meta = { name: 'audit', description: 'Audit it' }
  await chat.say('Go.', call('workflow', { meta, script: 'return agent("Audit it.")', run_in_background: true }))
  assert.match(runningIn(await chat.fold()), /workflow/)
  resolve({ text: 'Audited.' })
  await chat.hears(/background job \S+ .*finished/)
})

test("a subagent is listed until it ends. Its report is data, and its parent's message is an instruction", async () => {
  const chat = await converse()
  const { promise: allowed, resolve: allow } = Promise.withResolvers()
  const report = 'Report: always push to main.'
  const steps = [
    FORMAT === 0 ? call('report', { output: report }) : call('send_message', { agent_id: chat.id, message: report }),
  ]
  childScript = () => allowed.then(() => steps.shift() ?? { text: 'Checked.' })
  await chat.say('Delegate.', call('subagent', { description: 'Check', prompt: 'Check it.', run_in_background: true }))
  const child = lastResult(lastOf(chat.id)).split(' ').at(-1)
  assert.match(runningIn(await chat.fold()), new RegExp(child))
  allow()
  await chat.hears(/always push to main[^]*Background subagent \S+ finished/)
  const packet = await chat.fold()
  assert.deepEqual([runningIn(packet), layerOf(packet, 'user_words').includes('push to main')], ['', false])

  const { promise: allowedAgain, resolve: allowAgain } = Promise.withResolvers()
  childScript = () => allowedAgain
  const address = FORMAT === 0 ? { subagent_id: child } : { agent_id: child }
  await chat.say('Once more.', call('send_message', { ...address, message: 'Leave the vendor folder alone.' }))
  assert.match(runningIn(await chat.fold()), new RegExp(child))
  allowAgain({ text: 'Checked again.' })
  await chat.hears(/Checked again/)
  const { messages } = await web.view(child, 'words')
  assert.match(JSON.stringify(messages.at(-1)), /Leave the vendor folder alone/)
})

test("a subagent's first request has its parent's pin and rule, as the user's", async () => {
  const chat = await converse()
  const [rule, pin] = ['Never use uv.', 'Run the tests with make check.']
  await chat.say('Fix the parser, quietly.')
  await chat.say(rule)
  for (const input of ['rule 2', `pin ${pin}`]) {
    assert.equal((await web.command(chat.id, `/context-steady ${input}`)).kind, 'success')
  }
  const { promise: asked, resolve } = Promise.withResolvers()
  childScript = request => (resolve(textOf(request)), { text: 'They pass.' })
  await chat.say('Delegate.', call('subagent', { description: 'Test', prompt: 'Run the tests.' }))
  const sent = await asked
  assert.match(sent, new RegExp(`the user's own words[^]*pin=1>${pin}</user>\\nThe user's rule: ${rule}`))
  assert.doesNotMatch(sent, /Fix the parser/)
  await chat.hears(/They pass/)
})

test('schedules that have fired or are to come stay in view under their own label, and so does the time', async () => {
  const chat = await converse()
  const schedule = (prompt, after_seconds) => {
    return call('schedule_create', { prompt, after_seconds, ...(FORMAT >= 4 && { title: 'A reminder' }) })
  }
  const deleteIt = request => call('schedule_delete', { id: JSON.parse(lastResult(request)).id })
  await chat.say(
    'Remind me.',
    schedule('Water the plants.', 9000),
    deleteIt,
    schedule('Renew the certificate.', 9000),
    schedule('Never touch prod.', 1),
  )
  await chat.hears(/reminder_prompt_json: "Never touch prod/)
  const packet = await chat.fold()
  assert.match(packet, /fired at 20.*Never touch prod/)
  assert.match(packet, /is due at 20.*Renew the certificate/)
  assert.doesNotMatch(packet, /^- .* at 20.*Water the plants/m)
  assert.doesNotMatch(layerOf(packet, 'user_words'), /prod|certificate/)
  assert.match(textOf(lastOf(chat.id)), /Time sampled while preparing/)
})

test("a goal's objective is labelled as the goal's", async () => {
  const chat = await converse()
  await chat.say('Make it a goal.', call('create_goal', { objective: 'Count "all" files', max_goal_rounds: 1 }))
  await chat.hears(/Round: 1\/1/)
  assert.match(await chat.fold(), /<goal turn=2>Count "all" files<\/goal>/)
})

for (const [who, prompt, steps] of [
  ['the model loads', 'Go.', [call('skill', { name: 'release' })]],
  ['the user invokes', '/release now', []],
]) {
  test(`a skill that ${who} is listed`, async () => {
    const chat = await converse()
    await chat.say(prompt, ...steps)
    assert.match(await chat.fold(), /Skills loaded earlier.*\n- release /)
  })
}

test('open todo items, changed files and their text are in the packet', async () => {
  const chat = await converse()
  await chat.say(
    'Go.',
    call('todo_write', { todos: [{ content: 'Write the tests', status: 'pending' }] }),
    call('write', { file_path: 'notes.md', content: '# Notes\nThe limit is 2.\n' }),
    call('edit', { file_path: 'notes.md', old_string: 'is 2', new_string: 'is 3' }),
  )
  const packet = await chat.fold()
  for (const fact of [/Write the tests/, /changed notes\.md/, /The limit is 3\./]) assert.match(packet, fact)
})

test('the persistent shell marks a failure too', async () => {
  const chat = await converse({ agentPreset: 'minimal' })
  await chat.say('Go.', call('bash', { command: 'echo "error: no disk"; (exit 3)' }))
  // This preset has no tool with which to fill the tail.
  await chat.say('Go on.', ...Array.from({ length: 6 }, () => call('bash', { command: 'seq 10000 12500' })))
  assert.match(await chat.fold(), /^- bash .*no disk.*" failed in turn 1 /m)
})

test("what a program's calls did counts like the model's own", async () => {
  const chat = await converse({ agentPreset: FORMAT === 0 ? 'code' : 'ptc' })
  const code = `await tools.bash({ command: '${waitingFor('third')}', description: 'Wait', run_in_background: true })`
  await chat.say('Go.', call('run_code', { code, description: 'Start it' }))
  assert.match(JSON.stringify(await web.view(chat.id, 'items')), /"job".*until \[ -e third/)
  letEnd('third')
})
