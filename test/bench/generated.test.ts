import assert from 'node:assert/strict'
import { test } from 'node:test'
import { o200k } from '../support/provider.ts'
import { generatedSet } from './generated.ts'
import { ARMS, measure } from './measure.ts'
import { sum } from './sum.ts'

const conversations = generatedSet().filter(({ name }) => name !== 'eight-turns-forced')
const stepsOf = ({ records }) => records.filter(record => record.role === 'assistant')

function assertBetween(value, least, most, what) {
  assert.ok(value >= least && value <= most, `${what} is ${value}, and should be from ${least} to ${most}`)
}

/** Each call with its step's number, its parsed arguments and its result. */
function usesOf(conversation) {
  const results = new Map(conversation.records.map(record => [record.id, record.text]))
  return stepsOf(conversation).flatMap(({ calls }, step) =>
    calls.map(call => ({ step, name: call.name, args: JSON.parse(call.arguments), result: results.get(call.id) })),
  )
}

test('the set is seven conversations and the forced case, the same on every run', () => {
  assert.deepEqual(generatedSet().slice(0, -1), conversations)
  assert.equal(conversations.length, 7)
})

test('by characters it is about 42% reasoning, 45% results and 9% arguments', () => {
  const records = conversations.flatMap(conversation => conversation.records)
  const steps = conversations.flatMap(stepsOf)
  const reasoning = sum(steps, step => step.reasoning.length)
  const args = sum(steps, step => sum(step.calls, call => call.arguments.length))
  const results = sum(records, record => (record.role === 'tool' ? record.text.length : 0))
  const all = reasoning + args + sum(records, record => record.text.length)
  assertBetween(reasoning / all, 0.39, 0.45, 'reasoning')
  assertBetween(results / all, 0.42, 0.48, 'results')
  assertBetween(args / all, 0.07, 0.11, 'arguments')
  assertBetween(reasoning / steps.length, 2100, 2500, 'reasoning a step')
})

test('on native DSH it has 50 to 120 steps, peaks from about 85k to 260k, and output is half of the bill', async () => {
  const runs = []
  for (const conversation of conversations) runs.push(await measure(conversation, ARMS.native, 'flash'))
  for (const run of runs) assertBetween(run.sizes.length, 50, 120, 'steps')
  const peaks = runs.map(run => run.peak)
  assertBetween(Math.min(...peaks), 75_000, 95_000, 'the lowest peak')
  assertBetween(Math.max(...peaks), 240_000, 275_000, 'the highest peak')
  assertBetween(sum(runs, run => run.parts.output) / sum(runs, run => run.cost), 0.45, 0.55, 'output')
})

test('the user speaks Chinese, and the tools are those of DSH on Windows', () => {
  for (const conversation of conversations) {
    for (const { role, text } of conversation.records) if (role === 'user') assert.match(text, /\p{Script=Han}/u)
    const uses = usesOf(conversation)
    assert.deepEqual(new Set(uses.map(use => use.name)), new Set(['glob', 'grep', 'read', 'write', 'edit', 'pwsh']))
    for (const { args } of uses) if (args.file_path) assert.match(args.file_path, /^D:\\[^/]+$/)
  }
})

test('no step is faster than its output at 60 tokens a second', () => {
  for (const { records } of conversations) {
    for (const [at, { role, t, text, reasoning, calls }] of records.entries()) {
      if (role !== 'assistant') continue
      const output = o200k(text + reasoning + calls.map(call => call.arguments).join(''))
      assert.ok(t - records[at - 1].t >= (1000 * output) / 60)
    }
  }
})

test('every edit is of text that was seen once, and later reads agree with the edits', () => {
  let rereads = 0
  for (const conversation of conversations) {
    const files = new Map()
    for (const { name, args, result } of usesOf(conversation)) {
      const known = files.get(args.file_path)
      if (name === 'write') files.set(args.file_path, args.content.trimEnd())
      if (name === 'edit') {
        const around = known.split(args.old_string)
        assert.equal(around.length, 2)
        files.set(args.file_path, around.join(args.new_string))
      }
      if (name !== 'read') continue
      const shown = [...result.matchAll(/^\d+: (.*)$/gm)].map(([, line]) => line)
      if (known === undefined) {
        files.set(args.file_path, shown.join('\n'))
        continue
      }
      const { offset = 1, limit = Infinity } = args
      assert.deepEqual(shown, known.split('\n').slice(offset - 1, offset - 1 + limit))
      rereads++
    }
  }
  assert.ok(rereads > 20)
})

test('each conversation edits code, and Markdown that it last read or wrote over 30 steps before', () => {
  for (const conversation of conversations) {
    const lastSeen = new Map()
    const edits = []
    for (const { step, name, args } of usesOf(conversation)) {
      if (name === 'edit') edits.push({ path: args.file_path, age: step - lastSeen.get(args.file_path) })
      else lastSeen.set(args.file_path, step)
    }
    assert.ok(edits.some(({ path }) => path.endsWith('.ts')))
    assert.ok(edits.some(({ path, age }) => path.endsWith('.md') && age > 30))
  }
})
