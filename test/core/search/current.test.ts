import assert from 'node:assert/strict'
import { test } from 'node:test'
import { readOutput, Script } from '../../support/script.ts'
import { prose } from '../../support/text.ts'

/** `script` and other work, behind a packet that has `budget`. */
function folded(script, budget = 24_000) {
  for (let turn = 0; turn < 30; turn++) {
    script.turn(`Go on with part ${turn}.`).call('bash', {}, prose(900, turn)).answer(prose(200, turn))
    script.noted({ decisions: [prose(100, turn)] })
  }
  return script.folded(budget)
}

/** What the model is told about `question`, unasked and when it searches. */
const answers = (script, question) => [script.note(question), script.search(question)]

test('a diagnosis that was disproved comes back only with what disproved it', () => {
  const script = new Script().turn('Look into it.').answer('The checkout timeout comes from a full disk on db-7.')
  script.noted({ toolEvidence: ['A full disk causes the checkout timeout'] })
  script.closing('A full disk', { outcome: 'disproved: it was lock contention' })
  for (const text of answers(folded(script, 600), 'What caused the checkout timeout?')) {
    assert.match(text, /full disk[^]*disproved: it was lock contention/)
  }
})

test('a value that has changed comes back with the new one', () => {
  const script = new Script().turn('Look.').call('bash', { command: 'cat db.yml' }, 'pool:\n  timeout: 4711').answer()
  script.noted({ toolEvidence: ['The pool timeout is 4711'] }).closing('The pool', { outcome: 'raised to 9000' })
  for (const text of answers(folded(script, 600), 'What was the pool timeout?')) assert.match(text, /4711[^]*9000/)
})

test('a hit does not bring the outcome of every task that is worded alike', () => {
  const modules = ['invoices', 'payouts', 'royalties', 'refunds', 'tariffs', 'fees']
  const script = new Script().turn('Look.').answer('Next I fix the rounding of invoices.')
  script.noted({ nextSteps: modules.map(name => `Fix the rounding of ${name}`) })
  for (const name of modules) script.closing(`Fix the rounding of ${name}`, { outcome: `done in ${name}.mjs` })
  const [, hit] = /Next I fix.*((?:\nLater.*)*)/.exec(folded(script).search('next invoices'))
  assert.deepEqual(hit.match(/\w+\.mjs/g), ['invoices.mjs'])
})

test('a line of the packet that lacks the number asked about does not keep its passage back', () => {
  const rows = Array.from({ length: 40 }, (_, at) => `Booth ${at + 1} paid ${70_000 + at}`)
  const script = new Script()
    .turn('Has every booth paid?')
    .call('bash', {}, rows.join('\n'))
    .answer('Every booth has paid.')
  script.noted({ toolEvidence: ['Every booth has paid.'] })
  assert.match(folded(script).note('How much did booth 23 pay?'), /Booth 23 paid 70022/)
})

test('a value from a file that was changed later says so', () => {
  const script = new Script()
    .turn('Look.')
    .call('read', { file_path: 'db.yml' }, readOutput(['pool timeout: 4711']))
    .answer()
  script.noted().turn('Raise it.').call('edit', { file_path: 'db.yml', old_string: '4711', new_string: '9000' }, 'ok')
  for (const text of answers(folded(script.answer().noted()), 'What was the pool timeout?')) {
    assert.match(text, /4711[^]*(?:9000|changed, last in turn 2)/)
  }
})

test('a note holds no remark that only announces a call, and nothing that the packet says', () => {
  const script = new Script().turn('Go.')
  const call = { type: 'tool-call', id: 'k', name: 'bash', arguments: '{}' }
  script.add('assistant/message', [{ type: 'text', text: 'Now let me look at the zebra quota.' }, call], {
    kind: 'model',
  })
  script
    .add('tool/result', [{ type: 'text', text: 'zebra quota: 4711' }], { kind: 'tool', callId: 'k' })
    .answer()
    .noted()
  script
    .turn('Go.')
    .answer('The ferry leaves from Oban.')
    .noted({ toolEvidence: ['The ferry leaves from Oban'] })
  const note = folded(script).note('What was the zebra quota?')
  assert.deepEqual(note.match(/^\| .*/gm), ['| zebra quota: 4711'])
  assert.equal(script.note('Where did the ferry leave from?'), undefined)
})

test('a Chinese question reaches English output through the digest that names its subject', () => {
  const script = new Script()
    .turn('看一下。')
    .call('bash', { command: 'cat db.yml' }, 'pool:\n  timeout: 4711')
    .answer('好了。')
  folded(script.noted({ toolEvidence: ['查看了连接池的超时配置'] }))
  for (const text of answers(script, '之前连接池的超时是多少？')) assert.match(text, /timeout: 4711/)
})
