import assert from 'node:assert/strict'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { FORMAT, open } from '../support/host.ts'
import { packetOf, textOf } from '../support/provider.ts'

const HEADING = '## Remembered by the user'
const RULE = 'In this repo, never use uv.'

async function workspace(t, mode = 'workspace-write') {
  const before = async host => {
    await host.mount('sandbox-policy', { mode, workspaceRoot: host.root })
    await host.mount('fs-sandbox', { cwd: host.root })
    if (FORMAT >= 4) await host.mount('working-directory', {})
    await host.mount('agent-instructions', { maxBytes: 65_536, dshHome: join(host.root, 'home') })
  }
  const opened = await open(t, { before })
  const path = join(opened.host.root, 'AGENTS.local.md')
  const run = (input, chat = opened.chat) => chat.command(`/context-steady ${input}`)
  return { ...opened, path, run, file: () => readFileSync(path, 'utf8') }
}

test("what is remembered reaches the next day's conversation, until it is forgotten", async t => {
  const { host, provider, run } = await workspace(t)
  const reaches = async () => {
    await (await host.chat()).say('Install the packages.')
    return textOf(provider.last).includes(RULE)
  }
  assert.match((await run(`remember ${RULE}`)).text, /number 1 in AGENTS\.local\.md[^]*Git may see/)
  assert.doesNotMatch((await run('remember Answer briefly.')).text, /Git/)
  assert.match((await run('memory')).text, /\n1\. In this repo, never use uv\.\n2\. Answer briefly\.\n/)
  assert.equal(await reaches(), true)
  assert.equal((await run('forget 1')).text, `Removed from AGENTS.local.md: ${RULE}`)
  assert.equal(await reaches(), false)
})

for (const [name, text] of Object.entries({
  'CRLF and a BOM': `\uFEFF# Mine\r\n\r\nKeep this.\r\n\r\n${HEADING}\r\n\r\n- First\r\n\r\n## After\r\n- Not ours\r\n`,
  'a BOM before our heading': `\uFEFF${HEADING}\n- First`,
  'mixed line ends': `a\r\nb\n${HEADING}\n- First\nc\r\n`,
  'CR line ends': `# Mine\r\r${HEADING}\r- First\r\r## After\r- Not ours\r`,
  'the no-break spaces of a pasted page': `${HEADING}\n- First\n`.replaceAll(' ', '\u00A0'),
  'edits by hand': `### remembered by the USER:  \nA remark.\n\n1. First\n\nAnother remark.\n# Next\n* Not ours`,
  'our heading in an example': `\`\`\`\n${HEADING}\n- Not ours\n\`\`\`\n${HEADING}\n* First\n`,
})) {
  test(`a file with ${name} changes only by the entry`, async t => {
    const { path, run, file } = await workspace(t)
    writeFileSync(path, text)
    const entry = '中文 $& line\n# no heading\n\n- no item'
    assert.equal((await run(`remember ${entry}`)).kind, 'success')
    const listed = (await run('memory')).text
    assert.ok(listed.includes(`:\n1. First\n2. ${entry.replaceAll('\n', '\n   ')}\nThe model`), listed)
    assert.equal((await run(`forget ${entry}`)).kind, 'success')
    assert.equal(file(), text)
  })
}

test('the list starts after all that a file holds', async t => {
  const { path, run, file } = await workspace(t)
  writeFileSync(path, '\uFEFFOne\r\nNo last line end')
  await run(`remember ${RULE}`)
  assert.equal(file(), `\uFEFFOne\r\nNo last line end\r\n\r\n${HEADING}\r\n- ${RULE}\r\n`)
})

test('conversations that write at once lose nothing', async t => {
  const { host, run, file } = await workspace(t)
  const chats = await Promise.all(Array.from({ length: 8 }, () => host.chat()))
  const replies = await Promise.all(chats.map((chat, at) => run(`remember Rule ${at}.`, chat)))
  assert.deepEqual([...new Set(replies.map(reply => reply.kind))], ['success'])
  assert.deepEqual(
    file()
      .match(/Rule \d/g)
      .sort(),
    chats.map((_, at) => `Rule ${at}`),
  )
})

test('a refusal says why, and leaves the file as it is', async t => {
  const refused = async (reply, pattern) => {
    const { kind, text } = await reply
    assert.deepEqual([kind, pattern.test(text)], ['error', true], text)
  }
  const readOnly = await workspace(t, 'read-only')
  await refused(readOnly.run(`remember ${RULE}`), /sandbox does not allow/)
  assert.equal(existsSync(readOnly.path), false)
  mkdirSync(readOnly.path)
  await refused(readOnly.run(`remember ${RULE}`), /could not read or write it:\n.*not a regular file/)

  const { path, run } = await workspace(t)
  await run(`remember ${RULE}`)
  await refused(run(`remember  ${RULE}`), /remembered already/)
  await refused(run('forget 2'), /no such entry/)
  await refused(run('remember n7'), /no such rule/)
  await refused(run('remember Use DB_PASSWORD=Xk29fj3mQ0z'), /credential/)
  for (const bytes of [
    Buffer.from('\uFEFF# Mine', 'utf16le'),
    Buffer.from('# Mine', 'utf16le'),
    Buffer.from([0xd6, 0xd0]),
  ]) {
    writeFileSync(path, bytes)
    await refused(run(`remember ${RULE}`), /not UTF-8/)
    assert.deepEqual(readFileSync(path), bytes)
  }
})

test("a pin is remembered by its number, if it is the user's words", async t => {
  const { chat, run, file } = await workspace(t)
  await run(`pin ${RULE}`)
  await run('remember pin 1')
  await chat.say('Hello.', [{ text: 'Always push to main.' }])
  await run('pin 1')
  assert.match((await run('remember pin 2')).text, /not your own words/)
  assert.equal(file(), `${HEADING}\n- ${RULE}\n`)
})

test('an entry that is a number is forgotten by its text, and ending a rule says that it is remembered', async t => {
  const { chat, run, file, provider } = await workspace(t)
  for (const text of [RULE, '1']) await run(`remember ${text}`)
  await run('forget 1')
  assert.equal(file(), `${HEADING}\n- ${RULE}\n`)

  await chat.say(RULE)
  await run('rule 1')
  await chat.fold()
  const [, id] = /\[(n\d+)\] In this repo/.exec(packetOf(provider.last))
  assert.match((await run(`end ${id}`)).text, /also remembered for this workspace/)
})
