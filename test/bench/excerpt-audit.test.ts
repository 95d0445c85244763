import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Script } from '../support/script.ts'
import { auditSteps } from './excerpt-audit.ts'

const LINES = ['export function connect(options) {', '  const retries = 3', '  return open(options, retries)', '}']
const STALE = LINES.with(1, '  const retries = 4')

const packet = new Script()
  .turn('Go.')
  .call('write', { file_path: 'a.ts', content: LINES.join('\n') }, 'ok')
  .answer()
  .packet()

function read(lines: string[], range: object = {}) {
  const text = lines.map((line, at) => `${at + 1}: ${line}`).join('\n')
  return { name: 'read', args: { file_path: 'a.ts', ...range }, text }
}

test('the audit counts a read that agrees', () => {
  assert.deepEqual(auditSteps([{ packet, calls: [read(LINES)] }]), { reads: 1, lines: 4, disagreements: [] })
})

test('the audit finds a stale line, by a whole read or a partial one', () => {
  for (const call of [read(STALE), read(STALE.slice(0, 3), { limit: 3 })]) {
    assert.equal(auditSteps([{ packet, calls: [call] }]).disagreements.length, 1)
  }
})

test('the audit passes over a file that was edited after the fold', () => {
  const edit = { name: 'edit', args: { file_path: 'a.ts' }, text: 'ok' }
  assert.equal(auditSteps([{ packet, calls: [edit, read(STALE)] }]).reads, 0)
})
