import assert from 'node:assert/strict'
import { test } from 'node:test'
import { continuityOf, parseOptions } from '../options.ts'
import { recordsOf } from './records.ts'
import { scenarios } from './scenarios.ts'
import { isRightAnswer, scoreRequest } from './score.ts'
import { runOne } from './scripted.ts'
import { SUMMARISERS } from './summariser.ts'

const SET = scenarios()
const named = name => SET.find(scenario => scenario.name === name)
const requestOf = (...texts) => ({ messages: texts.map(content => ({ role: 'user', content })) })
const storyOf = scenario => scenario.turns.filter(turn => turn.digest)

test('the set has thirty or more seeded scenarios, half in Chinese and some not about code', () => {
  assert.ok(SET.length >= 30)
  assert.equal(SET.filter(({ question }) => /\p{Script=Han}/u.test(question)).length, SET.length / 2)
  assert.deepEqual(new Set(SET.map(({ topic }) => topic)), new Set(['code', 'research', 'writing', 'planning']))
  assert.deepEqual(scenarios(), SET)
  assert.notDeepEqual(scenarios(2)[0].evidence, SET[0].evidence)
})

test('all evidence is in the first half of its conversation, and is never repeated', () => {
  for (const scenario of SET) {
    const records = recordsOf(scenario)
    const half = Math.floor(records.length / 2)
    const [early, late] = [JSON.stringify(records.slice(0, half)), JSON.stringify(records.slice(half))]
    const outdated = scenario.outdated.flatMap(({ text, correction }) => [text, correction])
    for (const text of [...scenario.evidence, ...scenario.expected, ...scenario.forbidden, ...outdated]) {
      assert.ok(early.includes(text), `${scenario.name} lacks ${text}`)
      assert.ok(!late.includes(text), `${scenario.name} repeats ${text}`)
    }
  }
})

test('the ideal digests quote exactly', () => {
  for (const scenario of SET) {
    const story = storyOf(scenario)
    for (const [at, { user, answer, digest }] of story.entries()) {
      const earlier = story.slice(0, at).flatMap(turn => Object.values(turn.digest).flat())
      for (const rule of digest.rules ?? []) assert.ok(user.includes(rule), rule)
      for (const opening of digest.keep ?? []) assert.ok(answer.startsWith(opening), opening)
      for (const { text, quote = '' } of digest.closes ?? []) {
        assert.ok([...earlier, 'Plan, approved', 'Todo list'].includes(text) && user.includes(quote), text)
      }
    }
  }
})

test('outdated evidence fails a request only without its correction, and always fails an answer', () => {
  const scenario = named('changed rule (en)')
  const [{ text, correction }] = scenario.outdated
  assert.deepEqual(scoreRequest(scenario, requestOf(text)), { right: false, clean: false, passed: false, missing: 1 })
  assert.ok(scoreRequest(scenario, requestOf(text, correction)).passed)
  assert.ok(isRightAnswer(scenario, `${Number(correction).toLocaleString('en-US')} ms`))
  assert.ok(!isRightAnswer(scenario, `${text} or ${correction}`))
  assert.ok(!isRightAnswer(scenario, 'I do not know.'))
})

test('the ideal summariser tells both arms a fact only if their request shows it', () => {
  const scenario = named('finding (en)')
  const [{ user, answer }] = storyOf(scenario)
  const tells = (setting, ...texts) =>
    SUMMARISERS[setting](scenario)(requestOf(...texts)).text.includes(scenario.evidence[0])
  for (const closing of ['Summarise.', 'Digest dshcs:digest:2']) {
    assert.ok(tells('ideal', user, answer, closing))
    assert.ok(!tells('ideal', user, closing))
    assert.ok(!tells('filler', user, answer, closing))
  }
})

test('the ideal summariser closes by the id that its request shows, and withdraws a rule of the same batch', () => {
  const scenario = named('changed rule (en)')
  const [first, second] = storyOf(scenario)
  const [early, late] = [first, second].map(turn => `dshcs:digest:${scenario.turns.indexOf(turn) + 1}`)
  const entries = (...texts) => JSON.parse(SUMMARISERS.ideal(scenario)(requestOf(...texts)).text)
  const [{ text, quote }] = second.digest.closes
  assert.deepEqual(entries(second.user, `[n7] ${text}\n- ${late}`)[0].closes, [{ id: 'n7', quote }])
  assert.deepEqual(entries(first.user, second.user, `- ${early}\n- ${late}`)[0].rules, [
    { quote: text, withdrawnBy: quote },
  ])
})

test('over several folds native compaction keeps a fact only through its summaries', async () => {
  const scenario = named('reversed decision (zh)')
  const ideal = await runOne(scenario, 'native-100k', 'ideal')
  assert.ok(ideal.folds >= 3, `${ideal.folds} folds`)
  assert.ok(ideal.passed)
  assert.ok(!(await runOne(scenario, 'native-100k', 'filler')).right)
})

test('a standing rule is in view after several of our folds', async () => {
  const { folds, passed } = await runOne(named('standing rule (en)'), 'ours', 'ideal')
  assert.ok(folds >= 2, `${folds} folds`)
  assert.ok(passed)
})

test('options that would be ignored are refused', () => {
  const parse = line => continuityOf(parseOptions(line.split(' ')))
  assert.equal(parse('--continuity --limit 3').limit, 3)
  assert.throws(() => parse('--live'), /--live goes only with --continuity/)
  assert.throws(() => parse('--continuity --limit 0'), /--limit takes/)
  assert.throws(() => parse('--continuity --chain'), /does not take --chain/)
})
