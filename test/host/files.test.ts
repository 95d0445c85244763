import assert from 'node:assert/strict'
import { renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import type { TestContext } from 'node:test'
import type { Context, FileService, Session } from '../../src/host/dsh.ts'
import { fileServiceOf, readDisk } from '../../src/host/loop/files.ts'
import { fakePassword } from '../support/fake-keys.ts'
import { emit, open, reopen, SMALL } from '../support/host.ts'
import type { Host } from '../support/host.ts'
import { fillerDigester, packetOf } from '../support/provider.ts'
import { excerptsOf } from '../support/script.ts'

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
  assert.deepEqual(excerptsOf(packet), ['1: # Notes\n2: The limit is 3.'])
  assert.equal(observed.mock.callCount(), 0)
})

for (const [what, change] of [
  ['rewritten', (path: string) => writeFileSync(path, '# Notes\nThe limit is 7.\n')],
  ['moved', (path: string) => renameSync(path, `${path}.old`)],
  ['removed', (path: string) => rmSync(path)],
] as const) {
  test(`a file that was ${what} with no trace in the log is listed without that text`, async t => {
    const { path, packetAfterFold } = await withNotes(t)
    change(path)
    const packet = await packetAfterFold()
    assert.doesNotMatch(packet, /The limit is/)
    assert.match(packet, /^- changed notes\.md/m)
  })
}

const SOURCE = Array.from({ length: 400 }, (_, at) => `value_${at + 1} = ${at + 1}`)
SOURCE.splice(199, 2, 'def filter_by_date(rows):', '    return rows')

/** A conversation in a folder with `report.py`, whose digests all say that the next steps have these `needs`. */
async function needing(t: TestContext, needs: string[], before = (host: Host) => host.mountFiles()) {
  const digester = request => fillerDigester(request, ref => ({ ref, intent: 'Work', needs }))
  const opened = await open(t, { config: SMALL, digester, before })
  writeFileSync(join(opened.host.root, 'report.py'), SOURCE.join('\n'))
  return opened
}

test('the lines that a digest needs come from the file, in order and numbered, as far as they were seen', async t => {
  const { host, chat, provider } = await needing(t, ['report.py:200-203', 'report.py:300-310', 'report.py:1-2'])
  await chat.say('Look.', [emit({ tool: 'read', file_path: 'report.py', limit: 202 })])
  writeFileSync(join(host.root, 'report.py'), ['# Added unseen', ...SOURCE].join('\n'))
  await (await reopen(t, chat)).fold()
  assert.deepEqual(excerptsOf(packetOf(provider.last)), [
    '2: value_1 = 1\n⋮\n' +
      '200: value_199 = 199\n201: def filter_by_date(rows):\n202:     return rows\n203: value_202 = 202',
  ])
  assert.match(packetOf(provider.last), /^- read report\.py, lines 1-202 \[ref: /m)
})

test('an output that a digest needs by its call id is there, but no file’s text without a file service', async t => {
  const before = async (host: Host) => host.tool('write', () => ({ blocks: [{ type: 'text', text: 'ok' }] }))
  const { host, chat, provider } = await needing(t, ['call_diff', 'report.py:1-3'], before)
  host.texts.diff = '-old line\n+new line'
  await chat.say('Review it.', [
    emit({ tool: 'write', file_path: 'report.py', content: SOURCE.join('\n') }),
    { calls: [{ name: 'emit', id: 'call_diff', args: { command: 'git diff', key: 'diff' } }] },
  ])
  await chat.fold()
  assert.deepEqual(excerptsOf(packetOf(provider.last)), [host.texts.diff])
  assert.match(packetOf(provider.last), /^The output of emit "git diff" in turn 1 \[ref: /m)
})

for (const [when, needs] of Object.entries({ 'was just changed': [], 'a digest needs': ['.env:1-2', 'notes.md'] })) {
  test(`a fold reads no file of credentials, even one that ${when}`, async t => {
    const { host, chat, provider } = await needing(t, needs)
    await chat.say('Set it up.', [
      emit({ tool: 'write', file_path: 'notes.md', content: 'Notes' }),
      emit({ tool: 'write', file_path: '.env', content: `PORT=1\nACME=${fakePassword()}` }),
    ])
    const readText = t.mock.method(Object.getPrototypeOf(host.ctx.get('fs')), 'readText')
    await chat.fold()
    const paths = readText.mock.calls.map(call => call.arguments[0].displayPath)
    assert.deepEqual(new Set(paths), new Set([join(host.root, 'notes.md')]))
    assert.deepEqual(excerptsOf(packetOf(provider.last)), ['1: Notes'])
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
