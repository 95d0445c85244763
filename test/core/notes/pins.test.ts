import assert from 'node:assert/strict'
import { test } from 'node:test'
import { resultRef } from '../../../src/core/log/refs.ts'
import { readRef } from '../../../src/core/log/typed-ref.ts'
import { pinnedBy } from '../../../src/core/notes/pins/passages.ts'
import { Script } from '../../support/script.ts'

// Stored logs hold only the command, so a change to these numbers changes the text of pins that people have made.
test('a pin by an offset alone always stands for the same stretch', () => {
  const stretchOf = text => {
    const { history } = new Script().turn('Go.').call('bash', {}, text)
    const [{ from, to }] = pinnedBy(history, readRef(`${resultRef(history.log[2].id)} offset 100`))
    return [from, to]
  }
  assert.deepEqual(stretchOf('x'.repeat(2100)), [100, 2100])
  assert.deepEqual(stretchOf('x'.repeat(2101)), [100, 800])
  assert.deepEqual(stretchOf(`${'x'.repeat(500)}\n\n${'word. '.repeat(900)}`), [100, 502])
})
