import assert from 'node:assert/strict'
import { test } from 'node:test'
import { parseReply } from '../../../src/core/notes/asking/reply.ts'

const [ONE, TWO] = ['dshcs:digest:1', 'dshcs:digest:2.1']
const entry = (ref, intent) =>
  JSON.stringify({
    ref,
    intent,
    actions: ['a ] "b" }'],
    decisions: [],
    files: [],
    toolEvidence: [],
    risks: [],
    nextSteps: [],
  })
const intents = text => [...parseReply(text, [ONE, TWO])].map(([ref, notes]) => `${ref} ${notes.intent}`).sort()

test('entries are found in fences, prose and wrappers, and matched by ref', () => {
  const array = `[${entry(TWO, 'second')},\n${entry(`[ref: ${ONE}]`, 'first')}]`
  for (const text of [
    array,
    `\`\`\`json\n${array}\n\`\`\``,
    `Here [1] you [{go: ${array} Done [ok].`,
    `{"digests": ${array}}`,
  ]) {
    assert.deepEqual(intents(text), [`${ONE} first`, `${TWO} second`])
  }
  assert.deepEqual(intents(entry(ONE, 'alone')), [`${ONE} alone`])
})

test('a broken array, an empty entry and a ref that was not asked for give nothing', () => {
  for (const text of [
    `[${entry(ONE, 'first')}, {"ref": "dshcs`,
    `[{"ref":"${ONE}"}]`,
    `[${entry(ONE, ' ')}]`,
    `[${entry('dshcs:digest:2', 'other')}]`,
    `[${entry('dshcs:digest:1-2', 'range')}]`,
    '',
  ]) {
    assert.deepEqual(intents(text), [])
  }
})

const read = text => parseReply(text, [ONE, TWO])
const [FIRST, SECOND] = [entry(ONE, 'first'), entry(TWO, 'second')]
const BOTH = [`${ONE} first`, `${TWO} second`]

const SHAPES = {
  'trailing commas': `[{"ref":"${ONE}","intent":"first","risks":["a [",],},${SECOND},]`,
  'missing commas': `[{"ref":"${ONE}"\n"intent":"first"\n"risks":["a" "b"]}\n${SECOND}]`,
  'single quotes': `[{'ref':'${ONE}','intent':'first','risks':['it's late', None]},{'ref':'${TWO}','intent':'second'}]`,
  'curly quotes': `[{“ref”：“${ONE}”，“intent”：“first”},{‘ref’:‘${TWO}’,‘intent’:‘second’}]`,
  'bare keys and comments': `[ // it's two\n{ref: "${ONE}", /* } */ intent: "first" // done\n},${SECOND}]`,
  'an object keyed by ref': `{"${ONE}":{"intent":"first"},"${TWO}":[{"intent":"second"}]}`,
  'one object a line': `${FIRST}\n${SECOND}\n`,
  'a fence for each entry': `Turn 1's:\n\`\`\`json\n${FIRST}\n\`\`\`\nAnd {the} "next:\n\`\`\`\n[${SECOND}]\n\`\`\``,
  'keys in capitals': `[{"Ref":"${ONE}","INTENT":"first"},${SECOND}]`,
  'a draft before the answer': `[${entry(ONE, 'draft')}] No, rather: [${FIRST},${SECOND}]`,
  'a draft that was given up': `[{"ref":"${ONE}","intent":"dra\nNo, rather:\n[${FIRST},${SECOND}]`,
}

for (const [shape, text] of Object.entries(SHAPES)) {
  test(`a reply with ${shape} is read whole`, () => assert.deepEqual(intents(text), BOTH))
}

test('text that the model did not escape arrives as it was written', () => {
  for (const written of [
    String.raw`C:\Users\new\test`,
    String.raw`C:\new\test\bin`,
    String.raw`in D:\Program Files\node\run.exe now`,
    String.raw`src\test\new.ts`,
    String.raw`.\tools and src\utils\new`,
    String.raw`\\server\share\temp`,
    'C:\\work\\',
    String.raw`match \d+\.\w* and \bword\b`,
    'said "hello" twice',
    'said "hello", then left',
    'chose "a", "b" and "c"',
    'set {"a": "b", "c": "d"} in env["X"], then ran f("y")',
    'a 5" disk',
    '用户说"不要部署"，然后离开',
  ]) {
    const notes = read(`[{"ref":"${ONE}","intent":"${written}","risks":["${written}","next"]},${SECOND}]`)
    assert.deepEqual([notes.get(ONE)?.intent, notes.get(ONE)?.risks, notes.size], [written, [written, 'next'], 2])
  }
})

test('proper escapes are decoded, and a line break becomes a space whether it is escaped or not', () => {
  for (const [written, meant] of [
    ['one\ntwo', 'one two'],
    [String.raw`one\ntwo\tthree \u4e2d \"q\"`, 'one two three 中 "q"'],
    [String.raw`C:\\Users\\new\nthen \\d+`, String.raw`C:\Users\new then \d+`],
    [String.raw`C:\work\nThen \d+`, String.raw`C:\work Then \d+`],
    [String.raw`Plan A:\nwait`, 'Plan A: wait'],
  ]) {
    assert.equal(read(`[{"ref":"${ONE}","intent":"${written}"}]`).get(ONE).intent, meant)
  }
})

test('lists are read under any spelling and in any shape, and a bad item costs that item alone', () => {
  const reply = {
    ref: ONE,
    intent: 'first',
    Actions: 'ran the tests',
    decisions: [{ decision: 'Use a queue', reason: 'order matters' }],
    tool_evidence: [404, null, {}, '...', { test: 'login', passed: false }, { 'a.ts': 'is empty' }],
    risks: null,
    next_steps: ['ship'],
  }
  assert.deepEqual(read(JSON.stringify([reply])).get(ONE), {
    intent: 'first',
    actions: ['ran the tests'],
    decisions: ['Use a queue — order matters'],
    toolEvidence: ['404', 'login — passed: false', 'a.ts: is empty'],
    risks: [],
    nextSteps: ['ship'],
    rules: undefined,
    closes: [],
    keep: [],
    needs: [],
  })
})

test('a closing is read in the shapes that models give it, and one with no id is dropped', () => {
  const closes = [
    { id: 'n1', outcome: 'a' },
    { id: 2, outcome: 'b' },
    'n3: c',
    '[n4]',
    { n5: 'e' },
    { id: '[n6]', quote: 'f' },
    'The old note',
  ]
  assert.deepEqual(
    read(JSON.stringify([{ ref: ONE, intent: 'first', closes }]))
      .get(ONE)
      .closes.map(Object.values),
    [
      [1, 'a', ''],
      [2, 'b', ''],
      [3, 'c', ''],
      [4, '', ''],
      [5, 'e', ''],
      [6, '', 'f'],
    ],
  )
})

test('a bad entry costs that entry alone, wherever it stands', () => {
  const start = '{"ref":"dshcs:digest:9"'
  for (const bad of [
    'null',
    `${start},"intent":null}`,
    `${start},"intent":"x",: : }`,
    `${start},"intent":"no brace"`,
    `${start},"intent":"x","risks":["no bracket"}`,
    `${start},"intent":"x","risks":["a"]]}`,
    `${start},"intent":"x"}}`,
    `${start},"intent":"one "stray quote"}`,
  ]) {
    for (const list of [
      [bad, FIRST, SECOND],
      [FIRST, bad, SECOND],
      [FIRST, SECOND, bad],
    ]) {
      assert.deepEqual(intents(`[${list.join(',')}]`), BOTH, list.join())
    }
  }
  assert.deepEqual(intents(`[${FIRST},${start},"intent":"no quote},${SECOND}]`), BOTH)
})

test('an entry that another one quotes is not an answer', () => {
  assert.deepEqual(intents(`[{"ref":"${ONE}","intent":"first","toolEvidence":[${SECOND}]}]`), [`${ONE} first`])
})

test('a reply that is cut off anywhere gives nothing', () => {
  const whole = ['trailing commas', 'single quotes', 'curly quotes', 'an object keyed by ref'].map(name => SHAPES[name])
  for (const text of [...whole, `[${FIRST},${SECOND}]`, `{"digests":[${FIRST},${SECOND}]}`]) {
    for (let end = 0; end < text.length; end++) assert.deepEqual(intents(text.slice(0, end)), [], text.slice(0, end))
  }
  for (let end = 1; end < SECOND.length; end++) assert.deepEqual(intents(`${FIRST}\n${SECOND.slice(0, end)}`), [])
})
