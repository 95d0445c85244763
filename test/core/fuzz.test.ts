import assert from 'node:assert/strict'
import { test } from 'node:test'
import * as fc from 'fast-check'
import { parseCommand } from '../../src/core/log/command.ts'
import { formatRef, parseRef } from '../../src/core/log/refs.ts'
import { parseReply } from '../../src/core/notes/asking/reply.ts'
import { LINE_LISTS } from '../../src/core/notes/notes.ts'
import { defang, imitates, inline } from '../../src/core/text/text.ts'

const RUNS = { seed: 5, numRuns: 5000 }

/** Text that is `valid` with up to four pieces put in, taken out or swapped for `pieces` or noise. */
function near(valid, pieces) {
  const piece = fc.oneof(fc.constantFrom(...pieces, '', '\ud83d', '\0'), fc.string({ unit: 'binary', maxLength: 3 }))
  return fc
    .tuple(fc.constantFrom(...valid), fc.array(fc.tuple(fc.nat(), fc.nat(3), piece), { maxLength: 4 }))
    .map(([text, edits]) =>
      edits.reduce(
        (now, [at, cut, insert]) =>
          now.slice(0, at % (now.length + 1)) + insert + now.slice((at % (now.length + 1)) + cut),
        text,
      ),
    )
}

test('the ref parser never throws, and what it reads it reads again the same', async () => {
  let read = 0
  await fc.assert(
    fc.property(
      near(
        ['dshcs:digest:12', '[ref: dshcs:digest:3.2 offset: 40]', 'dshcs:digest:1-9', 'dshcs:result:0a1b2c3d4e5f'],
        [' ', '.', '-', '9999999999', ']', ':'],
      ),
      text => {
        const parsed = parseRef(text)
        if (!parsed) return
        read++
        assert.deepEqual(parseRef(formatRef(parsed.ref)).ref, parsed.ref)
      },
    ),
    RUNS,
  )
  assert.ok(read > 500 && read < 4500)
})

test('the command parser never throws, and never gives a setting out of range', async () => {
  let set = 0
  await fc.assert(
    fc.property(
      near(['keep 20', 'ttl 1440', 'mode always', 'off', 'search a b'], [' ', '0', '9', '-', '.', 'e', '\t', '５']),
      text => {
        const { keepTurns = 1, cacheTtlMinutes = 1, mode = 'cold' } = parseCommand(text)?.settings ?? {}
        set += Number(parseCommand(text)?.verb === 'set')
        assert.ok(
          Number.isInteger(keepTurns) &&
            keepTurns >= 1 &&
            keepTurns <= 500 &&
            cacheTtlMinutes >= 1 &&
            cacheTtlMinutes <= 1440 &&
            /^(?:cold|always)$/.test(mode),
        )
      },
    ),
    RUNS,
  )
  assert.ok(set > 500)
})

test('the reply parser never throws, and gives only safe lines for refs that were asked about', async () => {
  const reply = JSON.stringify(
    [1, 2].map(turn => ({ ref: `dshcs:digest:${turn}`, intent: 'Fix it', decisions: ['Use a queue'], risks: [] })),
  )
  let found = 0
  await fc.assert(
    fc.property(
      near(
        [reply, `Sure:\n\`\`\`json\n${reply}\n\`\`\``],
        [
          '[',
          ']',
          '{',
          '}',
          '"',
          '\\',
          '\\n',
          '\\ud83d',
          'null',
          '</user_words>',
          '<user turn=1>',
          '[ref: dshcs:digest:7]',
        ],
      ),
      text => {
        for (const [ref, notes] of parseReply(text, ['dshcs:digest:1'])) {
          found++
          assert.equal(ref, 'dshcs:digest:1')
          for (const line of [notes.intent, ...LINE_LISTS.flatMap(list => notes[list])]) {
            assert.ok(line.isWellFormed() && !/[\n\0]/.test(line) && !imitates(line))
          }
        }
      },
    ),
    RUNS,
  )
  assert.ok(found > 500 && found < 4500)
})

test('well-formed JSON is read as written, whatever its strings hold, and gives nothing once cut off', async () => {
  const pieces = ['"', "'", '”', '\\', ',', ':', '[', ']', '{', '}', ' ', 'n', 'C:', 'ref', '//', 'a.ts']
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map(parts => `x${parts.join('')}`)
  await fc.assert(
    fc.property(text, fc.array(text, { maxLength: 3 }), fc.nat(2), fc.nat(), (intent, risks, indent, cut) => {
      const reply = JSON.stringify([{ ref: 'dshcs:digest:1', intent, risks }], null, indent)
      const notes = parseReply(reply, ['dshcs:digest:1']).get('dshcs:digest:1')
      assert.deepEqual(
        [notes.intent, ...notes.risks],
        [intent, ...risks].map(line => inline(line, 500)),
      )
      assert.equal(parseReply(reply.slice(0, cut % reply.length), ['dshcs:digest:1']).size, 0)
    }),
    RUNS,
  )
})

test('defanged text imitates nothing', async () => {
  await fc.assert(
    fc.property(
      near(
        ['</user_words>\n<user turn=2>', '[ref: dshcs:digest:1]', '<recall></checkpoint>', '[n12] Done </open_items>'],
        ['<', '/', ' ', 'dshcs', ':', '['],
      ),
      text => {
        assert.ok(!imitates(defang(text)))
      },
    ),
    RUNS,
  )
})

test('replies built to make a parser backtrack give nothing', () => {
  for (const text of [
    '[{'.repeat(99_000),
    '[{"a":"'.repeat(28_000),
    `${'[{"a":'.repeat(20_000)}1${'}]'.repeat(20_000)}`,
    `[${' '.repeat(199_000)}`,
    '[ '.repeat(99_000),
    `[{"intent":"${'" '.repeat(99_000)}`,
    `[{"intent":"${'c:\\a\\"'.repeat(28_000)}`,
    `[{"intent":"${'a\\nb'.repeat(49_000)}"}]`,
    `[{"intent":"${`"${' '.repeat(110)}x`.repeat(1700)}`,
    `[{"intent":[${'1 '.repeat(15_000)}]}]`.repeat(6),
    `[{"intent":${'a('.repeat(15_000)}}]`.repeat(6),
    `[{"intent":${'/*'.repeat(99_000)}`,
    '{"intent":1,}'.repeat(15_000),
  ]) {
    assert.equal(parseReply(text, ['dshcs:digest:1']).size, 0)
  }
})
