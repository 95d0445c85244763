import assert from 'node:assert/strict'
import { test } from 'node:test'
import { actionsOf } from '../../../src/core/log/actions.ts'
import { namesIn, namesInUse } from '../../../src/core/packet/names.ts'
import { layerOf, Script } from '../../support/script.ts'

const used = (script, name) => script.call('bash', { command: `run ${name}` }, 'ok')
const shown = (script, text) => script.call('bash', { command: 'list' }, text)
const crowd = Array.from({ length: 300 }, (_, at) => `other_name_${at}`).join(' ')

function usesOf({ history: { log, steps } }) {
  return namesInUse({ log, steps, actions: actionsOf(log) })
}

for (const [text, names] of [
  ['call parseConfig( in src/core/main.ts.', ['parseConfig', 'src/core/main.ts']],
  ['MAX_RETRIES and /etc/hosts.allow', ['MAX_RETRIES', '/etc/hosts.allow']],
  ['plain lengthy vocabulary, a_b and 1234.56789', []],
]) {
  test(`the names in "${text}"`, () => assert.deepEqual(namesIn(text), names))
}

for (const [rule, play] of [
  ['one used lately outranks one used long ago', s => used(used(s, 'lower_name').steps(30, 10), 'upper_name')],
  ['one used twice outranks one used once', s => used(used(used(s, 'upper_name'), 'upper_name'), 'lower_name')],
  ['one just shown outranks one just used', s => used(shown(s, 'upper_name'), 'lower_name')],
  ['one used long ago outranks one shown as long ago', s => shown(used(s, 'upper_name'), 'lower_name').steps(60, 10)],
  ['one from a short output outranks one from a long one', s => shown(shown(s, 'upper_name'), `lower_name ${crowd}`)],
  ['one that was talked about outranks one that was not', s => shown(s, 'lower_name upper_name').answer('upper_name')],
]) {
  test(`among names, ${rule}`, () => {
    const uses = usesOf(play(new Script().turn('Go.')))
    assert.ok(uses.get('upper_name').score > uses.get('lower_name').score)
  })
}

test('a name that was only talked about is not in use, and one that was only shown has no heat', () => {
  const uses = usesOf(shown(used(new Script().turn('See talked_about.'), 'used_name'), 'shown_name'))
  assert.deepEqual(
    [...uses].map(([name, { heat }]) => [name, heat > 0]),
    [
      ['shown_name', false],
      ['used_name', true],
    ],
  )
})

test('a packet with little room lists the names that rank first, each beside the file where it was met', () => {
  const script = shown(new Script().turn('Go.'), crowd).steps(20, 10)
  used(script.call('read', { path: 'a.ts' }, 'met_in_file'), 'just_used')
  const set = layerOf(script.answer().digested().packet(1000), 'working_set')
  assert.match(set, /^- in bash calls just_used\b/m)
  assert.match(set, /^- read a\.ts .* met_in_file$/m)
  assert.ok(set.split('other_name_').length < 100)
})
