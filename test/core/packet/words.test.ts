import assert from 'node:assert/strict'
import { test } from 'node:test'
import { expand, layerOf, Script } from '../../support/script.ts'
import { prose } from '../../support/text.ts'

test('steering, answers, plan feedback, a goal and a coordinator are verbatim and labelled', () => {
  const round = n => `<goal_round>\nObjective: ${JSON.stringify('Ship "v2"')}\nRound: ${n}/9\n</goal_round>`
  const script = new Script()
    .turn('Start  here.')
    .call(
      'ask_user_question',
      { questions: [{ id: 'q', question: 'Which store?' }] },
      JSON.stringify({ answers: [{ id: 'q', selected: ['SQLite'], custom: 'in WAL mode' }] }),
    )
    .call(
      'exit_plan_mode',
      { plan: '# Plan' },
      'Error: The user chose to keep planning; their feedback: smaller steps',
      true,
    )
    .user('Not that file.')
    .answer()
    .turn(round(1), { kind: 'goal' })
    .answer()
    .turn(round(2), { kind: 'goal' })
    .answer()
    .turn('Report by noon.', { kind: 'coordinator' })
    .user('I am done.', { kind: 'subagent-report' })
    .answer()
  assert.equal(
    layerOf(script.packet(), 'user_words'),
    [
      '<user turn=1>Start  here.</user>',
      '<user turn=1 answering="Which store?">SQLite\nin WAL mode</user>',
      '<user turn=1 answering="Approve the plan?">smaller steps</user>',
      '<user turn=1>Not that file.</user>',
      '<goal turn=2>Ship "v2"</goal>',
      '<coordinator turn=4>Report by noon.</coordinator>',
    ].join('\n'),
  )
})

test('a paste that does not fit is clipped with a ref to the rest, and a rule inside it stays', () => {
  const paste = `${prose(20_000, 1)}\nNever touch the billing tables.\n${prose(20_000, 2)}`
  const script = new Script().turn('Look.').call('bash', {}, 'ok').user(paste).answer()
  assert.ok(script.packet().includes(paste))
  const words = layerOf(script.packet(3000), 'user_words')
  assert.ok(words.length < 3000 && words.includes('Never touch the billing tables.'))
  const [, start, ref] = /<user turn=1>(?!Look)([^]*?)\n\[… .*? (\[ref: .*?\])/.exec(words)
  const rest = expand(script.history, script.ledger, { ref }, 8000)
  assert.ok(paste.startsWith(start + rest.slice(0, 4000)))
})

test('under pressure the first request and standing instructions outlast chatter', () => {
  const script = new Script().turn(`Build the importer. ${prose(300)}`).answer()
  const rules = {
    40: 'From now on, run the linter before each commit.',
    90: '以后所有注释都写中文。',
    120: 'Do not add dependencies.',
  }
  for (let turn = 0; turn < 200; turn++) script.turn(rules[turn] ?? prose(40, turn)).answer()
  const words = layerOf(script.packet(1200), 'user_words')
  for (const text of ['Build the importer.', ...Object.values(rules), prose(40, 199), 'did not fit']) {
    assert.ok(words.includes(text), text)
  }
})

test('a long request stays whole while there is room', () => {
  const list = Array.from({ length: 40 }, (_, at) => `${at + 1}. ${prose(70, at)}`).join('\n')
  const script = new Script().turn('Start.').answer().turn(list).answer()
  for (let turn = 0; turn < 20; turn++) script.turn(`Next ${turn}.`).answer()
  assert.ok(script.packet().includes(list))
})

test('pasted logs that sound like rules push out neither a real rule nor the current task', () => {
  const script = new Script().turn('Start.').answer()
  for (let turn = 0; turn < 220; turn++) {
    script
      .turn(
        turn === 30
          ? `${prose(350, 1)}. From now on, write amounts in cents. ${prose(350, 2)}`
          : `Lint: this is never reached, at line ${turn}.\n${prose(450, turn)}`,
      )
      .answer()
  }
  const task = `Now port the exporter. ${prose(900)}`
  const words = layerOf(script.turn(task).answer('Shall I go on?').turn('yes').answer().packet(), 'user_words')
  assert.ok(
    words.includes('From now on, write amounts in cents.') && words.includes(task) && words.includes('did not fit'),
  )
})

test('a first request of 130 requirements stays whole, also when later messages do not all fit', () => {
  const list = Array.from({ length: 130 }, (_, at) => `${at + 1}. ${prose(96, at).replaceAll('\n', ' ')}`).join('\n')
  const script = new Script().turn(list).answer()
  assert.ok(script.packet().includes(list))
  for (let turn = 0; turn < 300; turn++) script.turn(prose(400, turn)).answer()
  assert.match(script.packet(6000), /did not fit/)
  assert.ok(script.packet(6000).includes(list))
})

test('a short answer comes with what it answers', () => {
  const options = 'Two ways:\nA. Keep one table\nB. Split by year\n\nWhich do you want?'
  const cases = [
    [options, 'B', 'B. Split by year Which do you want?'],
    [options, 'the second', 'A. Keep one table B. Split by year Which do you want?'],
    ['有两个方案：\n1、合并\n2、拆分\n选哪个？', '１', '1、合并 选哪个？'],
    ['I looked. This deletes the old rows. Shall I go ahead?', 'yes', 'This deletes the old rows. Shall I go ahead?'],
  ]
  for (const [answer, reply, asked] of cases) {
    const words = layerOf(new Script().turn('Start.').answer(answer).turn(reply).answer().packet(), 'user_words')
    assert.equal(words.split('\n')[1], `<user turn=2 answering="${asked}">${reply}</user>`)
  }
})

test('a request that follows a greeting is the first request, and takes what room there is', () => {
  const list = Array.from({ length: 130 }, (_, at) => `${at + 1}. ${prose(170, at).replaceAll('\n', ' ')}`).join('\n')
  const script = new Script().turn('Hi').answer().turn(list).answer()
  for (let turn = 0; turn < 100; turn++) script.turn(prose(300, turn)).answer()
  assert.ok(script.packet(8000).includes(list))
  assert.ok(script.packet(4000).match(/^\d+\. /gm).length > 50)
})

test('a number in a short message is not taken for the choice of an item', () => {
  const script = new Script().turn('Why?').answer('1. Slow disk\n2. Lock contention').turn('wait 2 minutes').answer()
  assert.match(script.packet(), /<user turn=2>wait 2 minutes/)
})

test('short messages all stay, though notes of every kind would fill the packet', () => {
  const script = new Script()
  for (let turn = 0; turn < 90; turn++) {
    const lines = seed => [prose(300, 1000 * seed + turn)]
    script.turn(`Wish ${turn}: ${prose(100, turn)}`).call('edit', { file_path: `src/${prose(80, turn)}.ts` }, 'ok')
    script.answer().noted({ rules: [], decisions: lines(1), nextSteps: lines(2), risks: lines(3) })
  }
  const packet = script.packet(6000)
  assert.match(packet, /did not fit/)
  assert.doesNotMatch(layerOf(packet, 'user_words'), /did not fit|clipped/)
})
