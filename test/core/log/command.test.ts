import assert from 'node:assert/strict'
import { test } from 'node:test'
import * as fc from 'fast-check'
import { parseCommand } from '../../../src/core/log/command.ts'
import { readRef, refOf } from '../../../src/core/log/typed-ref.ts'
import { PHRASES } from '../../../src/report/phrases/catalog.ts'

test('units, letter case and character width do not matter in a setting', () => {
  for (const [inputs, settings] of [
    [['ttl 10m', 'TTL 10 Minutes', 'ttl 600s', 'ttl 10分钟', 'ｔｔｌ　１０'], { cacheTtlMinutes: 10 }],
    [['ttl 1h', 'ttl 1 hour', 'ttl 1小时'], { cacheTtlMinutes: 60 }],
    [['ttl 1.5h', 'ttl 1h30m', 'ttl 1 hr 30 min'], { cacheTtlMinutes: 90 }],
    [['ttl 4.1h'], { cacheTtlMinutes: 246 }],
    [['ttl 1d', 'ttl 24h'], { cacheTtlMinutes: 1440 }],
    [['ttl Auto'], { cacheTtlMinutes: 'auto' }],
    [['keep 5 turns', 'keep 5条', 'keep 005'], { keepTurns: 5 }],
    [['mode OFF'], { mode: 'off' }],
  ]) {
    for (const input of inputs) assert.deepEqual(parseCommand(input), { verb: 'set', settings }, input)
  }
})

test('a value that could mean two things, or is out of range, is a mistake', () => {
  for (const input of ['ttl 5 6', 'ttl 25h', 'ttl 30s', 'ttl 10 parsecs', 'ttl -5', 'ttl m', 'keep 5k', 'unpin 1 2']) {
    assert.equal(parseCommand(input).verb, 'bad-value', input)
  }
})

test('a ref is read with whatever stood beside it on the screen', () => {
  for (const [input, ref, offset] of [
    ['2', 'dshcs:digest:2'],
    ['2-4', 'dshcs:digest:2-4'],
    ['2.1', 'dshcs:digest:2.1'],
    ['2 offset 50', 'dshcs:digest:2', 50],
    ['turn:2', 'dshcs:digest:2'],
    ['Turn 2', 'dshcs:digest:2'],
    ['turns 2 – 4', 'dshcs:digest:2-4'],
    ['第２轮', 'dshcs:digest:2'],
    ['第 2 至 4 轮', 'dshcs:digest:2-4'],
    ['[ref: dshcs:digest:3 offset: 12] turn 3, a tool result (bash)', 'dshcs:digest:3', 12],
    ['[ref: dshcs:digest:3@0a1b offset: 12] 第 3 轮，你\n| 端口是 8443', 'dshcs:digest:3@0a1b', 12],
    ['dshcs:result:0a1b [more: offset 7970]', 'dshcs:result:0a1b', 7970],
    ['[ref: dshcs:digest:3 offset: 12]\n[more: offset 7982]', 'dshcs:digest:3', 7982],
  ]) {
    const citation = readRef(input)
    assert.deepEqual([refOf(citation), citation.offset], [ref, offset], input)
  }
})

test('a pin is a note unless all of it is a ref', () => {
  const isPassage = text => parseCommand(`pin ${text}`).citation !== undefined
  const refs = [
    '2',
    '#2',
    'turn:2',
    '"turn 2"',
    'turn 2 to 4.',
    'dshcs:digest:2 offset 7,970',
    'dshcs:digest:2 offset 5 length 9',
  ]
  const notes = [
    'port 8080',
    '2 spaces',
    'result: 42',
    'turn 2 was wrong',
    'dshcs:digest:3 is wrong',
    '第2轮的方案不要了',
    '[ref: dshcs:digest:2] turn 2, the port was wrong',
    '2026-12-31',
  ]
  assert.deepEqual([...refs, ...notes].filter(isPassage), refs)
  assert.deepEqual(parseCommand('note 2'), { verb: 'pin', text: '2', citation: undefined })
  assert.deepEqual(
    notes.filter(note => parseCommand(`pin ${note}`).verb !== 'pin'),
    [],
  )
  for (const mistyped of ['dshcs:result:9zz', 'dshcs:digest:1 length 500 offset 0', 'dshcs:digest:2 dshcs:digest:3']) {
    assert.equal(parseCommand(`pin ${mistyped}`).verb, 'bad-value', mistyped)
  }
})

test('no input makes the parser throw', async () => {
  const word = fc.constantFrom('pin', 'unpin', 'ttl', 'keep', 'correct', '=>', 'turn', '2', '1h', 'dshcs:digest:', ']')
  const input = fc.array(fc.oneof(word, fc.string({ unit: 'binary', maxLength: 6 })), { maxLength: 6 })
  const parses = words => typeof parseCommand(words.join(' ')).verb === 'string'
  await fc.assert(fc.property(input, parses), { seed: 13, numRuns: 2000 })
})

test("a hit's first line is read as its ref, with every speaker and in both languages", () => {
  for (const { recall } of Object.values(PHRASES)) {
    for (const speaker of Object.values(recall.speakers)) {
      const line = `[ref: dshcs:digest:3 offset: 12] ${recall.origin(3, `${speaker} (bash)`, true)} length 5`
      assert.deepEqual([readRef(line)?.offset, readRef(line)?.length], [12, 5], line)
    }
  }
  assert.equal(readRef('[ref: dshcs:result:0a1b offset: 7] turn 3, result of bash').offset, 7)
  assert.equal(readRef('[ref: dshcs:result:0a1b] turn 3, result of bash | an array of length 12').length, undefined)
})

test('a correction whose words hold an arrow needs a longer one', () => {
  assert.equal(parseCommand('correct row => row.id => It is row.name').verb, 'bad-value')
  const { wrong, text, turn } = parseCommand('correct Turn 3: row => row.id ==> row => row.name')
  assert.deepEqual([turn, wrong, text], [3, 'row => row.id', 'row => row.name'])
  assert.equal(parseCommand('correct A ==> B ＝＝＝＞ A <==> B').text, 'A <==> B')
})
