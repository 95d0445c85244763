import assert from 'node:assert/strict'
import { test } from 'node:test'
import { itemsView } from '../../../src/core/view/items.ts'
import { requestView } from '../../../src/core/view/request.ts'
import { messagesView } from '../../../src/core/view/words.ts'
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
  const { layers } = requestView(script.folded(6000))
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
  script.folded(2500).turn('Still in place.')

  const listed = messagesView(script)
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

test('a rule is in force until the user withdraws it, a digest alone cannot, and none is guessed', () => {
  const [tabs, lint] = ['Always indent with tabs.', 'Never skip the linter.']
  const spaces = 'Actually, indent with spaces instead of tabs.'
  const script = new Script()
    .turn(`${tabs} ${lint}`)
    .answer()
    .noted({ rules: [tabs, lint] })
  script.closing(lint, { outcome: 'lifted' }).closing(tabs, { quote: spaces }, spaces)
  script.turn('You must not touch the lockfile.')
  assert.deepEqual(
    itemsView(script)
      .filter(item => item.kind === 'rule')
      .map(({ text, ended, mayRestore }) => [text, ended, mayRestore]),
    [
      [lint, null, false],
      [tabs, spaces, true],
    ],
  )
})

test('open work is the plan, the todo list, jobs and next steps, and what has ended is shown with its outcome', () => {
  const script = new Script()
  const todos = [
    { content: 'Write the parser', status: 'completed' },
    { content: 'Write the tests', status: 'pending' },
  ]
  script.turn('Plan it.').call('exit_plan_mode', { plan: '# Importer\n1. Parse\n2. Test' }, 'Plan approved')
  script.call('todo_write', { todos }, 'ok').call('bash', { command: 'npm run dev' }, 'started background job j1')
  script.answer().noted({ nextSteps: ['Ask about the date format', 'Remove the debug flag'] })
  script.closing('Remove the debug flag', { outcome: 'removed' })
  assert.deepEqual(
    itemsView(script).map(({ kind, text, ended }) => `${kind}: ${text}${ended === null ? '' : ` (${ended})`}`),
    [
      'job: j1: bash "npm run dev"',
      'todo: - (completed) Write the parser\n- (pending) Write the tests',
      'plan: # Importer\n1. Parse\n2. Test',
      'next: Remove the debug flag (removed)',
      'next: Ask about the date format',
    ],
  )
})
