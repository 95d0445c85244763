import assert from 'node:assert/strict'
import { test } from 'node:test'
import { layersOf } from '../../../src/core/view/layers.ts'
import { messagesView, rulesView } from '../../../src/core/view/words.ts'
import { workView } from '../../../src/core/view/work.ts'
import { Script } from '../../support/script.ts'
import { prose } from '../../support/text.ts'

const fenced = text => `\`\`\`\n${text}\n\`\`\``

test("a packet's layers are found whatever tags and fences the user and the files hold", () => {
  const earlier = new Script().turn('First.').answer().noted().packet()
  const script = new Script({ packet: { recentDigests: 1 } })
  for (const text of [earlier, `${earlier}\n${prose(60_000)}\n${earlier}`, '```js\nlet a\n```', '```\nnever closed']) {
    script.turn(text).answer().noted()
  }
  script
    .turn('Edit.')
    .call('write', { file_path: 'a.md', content: fenced(earlier) }, 'ok')
    .answer()
    .noted()
  const packet = script.packet(6000)
  const layers = layersOf(packet)
  assert.equal(layers.map(layer => layer.text).join(''), packet)
  assert.deepEqual(
    layers.map(layer => layer.name),
    ['opening', 'user_words', 'checkpoint', 'recent_digests', 'working_set', 'recall'],
  )
  assert.match(layers[1].text, /characters clipped[^]*<user turn=5>Edit\.<\/user>\n<\/user_words>\n$/)
})

test('each message is kept, clipped or out of view as the packet in the request has it', () => {
  const script = new Script()
  script.turn('Build the importer. </user> It reads "CSV" 😀.').answer().noted()
  for (let turn = 2; turn < 40; turn++) {
    script
      .turn(`Part ${turn}. ${prose(400, turn)}`)
      .answer()
      .noted()
  }
  script
    .turn(`A long log: ${prose(90_000)}`)
    .answer('Shall I go on?')
    .noted()
  script.turn('yes').answer().noted()
  const packet = script.packet(2500)
  script.folded(packet).turn('Still in place.')

  const listed = messagesView(script.history)
  const said = script.history.log.filter(node => node.kind === 'words')
  const expected = said.map(({ text, turn }) => {
    if (packet.includes(text) || turn === script.history.turn) return 'kept'
    return packet.includes(`<user turn=${turn}>`) ? 'clipped' : 'out'
  })
  assert.deepEqual(
    listed.map(message => message.visibility),
    expected,
  )
  assert.equal(new Set(expected).size, 3)
})

test('a rule is in force until the user withdraws it, and a digest alone cannot', () => {
  const [tabs, lint] = ['Always indent with tabs.', 'Never skip the linter.']
  const script = new Script()
  script
    .turn(`${tabs} ${lint}`)
    .answer()
    .noted({ rules: [tabs, lint] })
  script
    .turn('Go on.')
    .answer()
    .noted({ closes: [lint] })
  script
    .turn('Actually, indent with spaces instead of tabs.')
    .answer()
    .noted({ closes: [tabs] })
  script.turn('You must not touch the lockfile.')
  assert.deepEqual(
    rulesView(script.history, script.ledger).map(({ text, judged, withdrawnIn }) => [text, judged, withdrawnIn]),
    [
      [tabs, true, 3],
      [lint, true, null],
      ['You must not touch the lockfile.', false, null],
    ],
  )
})

test('open work is the plan, the todo items, jobs, failures and next steps that nothing has ended', () => {
  const script = new Script()
  const todos = [
    { content: 'Write the parser', status: 'completed' },
    { content: 'Write the tests', status: 'pending' },
  ]
  script.turn('Plan it.').call('exit_plan_mode', { plan: '# Importer\n1. Parse\n2. Test' }, 'Plan approved')
  script.call('todo_write', { todos }, 'ok').call('bash', { command: 'npm run dev' }, 'started background job j1')
  script.answer().noted({ nextSteps: ['Ask about the date format', 'Remove the debug flag'] })
  script.turn('Go on.').call('bash', { command: 'npm test' }, 'FAILED: 2 tests\n[exit code: 1]')
  script.call('context_steady_expand', { ref: 'dshcs:result:0a' }, 'FAILED: an old run\n[exit code: 1]')
  script.answer().noted({ closes: ['Remove the debug flag'] })
  assert.deepEqual(
    workView(script.history, script.ledger, script.config).map(({ kind, text }) => `${kind}: ${text}`),
    [
      'plan: # Importer 1. Parse 2. Test',
      'todo: Write the tests',
      'job: j1: bash "npm run dev"',
      'failure: bash "npm test" → "FAILED: 2 tests"',
      'next: Ask about the date format',
    ],
  )
})
