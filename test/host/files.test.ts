import assert from 'node:assert/strict'
import { renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import type { TestContext } from 'node:test'
import type { Context, FileService, Session } from '../../src/host/dsh.ts'
import { fileServiceOf, readDisk } from '../../src/host/loop/files.ts'
import { open, SMALL } from '../support/host.ts'
import type { Host } from '../support/host.ts'

const TEXT = '# Notes\nThe limit is 3.'

/** A conversation that has written and edited `notes.md` with DSH's own tools. */
async function withNotes(t: TestContext) {
  const before = async (host: Host): Promise<void> => {
    await host.mountFiles('/')
    host.tool('bash', () => ({ blocks: [{ type: 'text', text: 'ok' }] }))
  }
  const { host, chat } = await open(t, { config: SMALL, before })
  await chat.say('Take notes.', [
    { calls: [{ name: 'write', args: { file_path: 'notes.md', content: `${TEXT.replace('3', '2')}\n` } }] },
    { calls: [{ name: 'edit', args: { file_path: 'notes.md', old_string: 'is 2', new_string: 'is 3' } }] },
  ])
  const packetAfterFold = async (): Promise<string> => {
    await chat.fold()
    return chat.packets.at(-1).data.content[0].text
  }
  return { host, chat, path: join(host.root, 'notes.md'), packetAfterFold }
}

test('text that the file still holds is current, whatever ran since, and the check is no read', async t => {
  const { host, chat, path, packetAfterFold } = await withNotes(t)
  await chat.say('Run it.', [{ calls: [{ name: 'bash', args: { command: './unknown-script' } }] }])
  writeFileSync(path, `${TEXT}\nNever seen.\n`)
  const observed = t.mock.fn()
  host.ctx.on('fs/observed', observed)
  const packet = await packetAfterFold()
  assert.ok(packet.includes(`current when this packet was made\n\`\`\`\n${TEXT}`), packet)
  assert.doesNotMatch(packet, /Never seen/)
  assert.equal(observed.mock.callCount(), 0)
})

for (const [what, change, isListed] of [
  ['rewritten', (path: string) => writeFileSync(path, '# Notes\nThe limit is 2.\n'), true],
  ['moved', (path: string) => renameSync(path, `${path}.old`), false],
  ['removed', (path: string) => rmSync(path), false],
] as const) {
  test(`a file that was ${what} with no trace in the log has no excerpt`, async t => {
    const { path, packetAfterFold } = await withNotes(t)
    change(path)
    const packet = await packetAfterFold()
    assert.doesNotMatch(packet, /The limit is/)
    assert.equal(/^- changed notes\.md/m.test(packet), isListed)
  })
}

test('a file that hangs, fails or is too large gets no answer, and holds up no other', async () => {
  const fs: FileService = {
    resolve: async path => ({ targetKey: path, displayPath: path }),
    stat: async ({ targetKey }) => ({ type: 'file', size: targetKey === 'large' ? 1e9 : 1 }),
    async readText({ targetKey }) {
      if (targetKey === 'fails') throw new Error('denied')
      return targetKey === 'hangs' ? new Promise<string>(() => {}) : 'text'
    },
  }
  const disk = await readDisk(fs, ['hangs', 'fails', 'large', 'fine'], new AbortController().signal)
  assert.deepEqual([...disk], [['fine', 'text']])
  assert.equal((await readDisk(fs, ['fine', 'hangs'], AbortSignal.abort())).has('hangs'), false)
})

test("a preset's own file service comes before the host's", () => {
  const serviceWith = (own: string | undefined) => {
    const services = { fs: 'host', agents: { get: () => ({}) }, agentPresets: { serviceFor: () => own } }
    const ctx = { get: (name: keyof typeof services) => services[name] }
    return fileServiceOf(ctx as unknown as Context, { id: 'a' } as Session)
  }
  assert.deepEqual([serviceWith('preset'), serviceWith(undefined)], ['preset', 'host'])
})
