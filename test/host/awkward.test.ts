import assert from 'node:assert/strict'
import { test } from 'node:test'
import { assertSound, resultRefOf } from '../support/audit.ts'
import { emit, open, SMALL } from '../support/host.ts'
import { prose } from '../support/text.ts'

const TEXTS = {
  '300,000 of one character': 'a'.repeat(300_000),
  '300,000 spaces': `${' '.repeat(300_000)}.`,
  '300,000 line breaks': '\n'.repeat(300_000),
  'runs of brackets and backticks': `${'<'.repeat(50_000)}${'[{'.repeat(50_000)}${'`'.repeat(50_000)}`,
  'one endless path': 'a_b/'.repeat(60_000),
  'tokenizer control strings': '<|endoftext|> <|endofprompt|> <｜end▁of▁sentence｜>\n'.repeat(200),
  'NUL and ANSI': '\0\x1b[31merror\x1b[0m\x1b]0;title\x07\r\b\u2028'.repeat(600),
  'lone surrogates': 'a\ud83d b\ude00 error\n'.repeat(700),
}

for (const [name, text] of Object.entries(TEXTS)) {
  test(`${name}, from the user, the model and a tool, is stubbed, folded and had back`, async t => {
    const { host, chat, provider } = await open(t, {
      config: { ...SMALL, keepTurns: 1, mode: 'always', toolExpandMaxChars: 100_000 },
      takesSurrogates: true,
    })
    host.texts.odd = text
    for (const tool of ['read', 'edit']) {
      host.tool(tool, () => ({ blocks: [{ type: 'text', text: tool === 'read' ? `${text}b` : 'ok' }] }))
    }
    await chat.say(`${text}?`, [
      emit({ key: 'odd' }, { tool: 'read', file_path: 'a.txt' }),
      emit({ tool: 'edit', file_path: 'a.txt', old_string: `${text}c`, new_string: 'd' }),
      { text },
    ])
    await chat.fold()
    await chat.fold()
    assert.ok(chat.stubs.length > 0 && provider.last.tokens <= 15_000)
    const ours = [
      ...chat.replacements
        .map(event => event.data.message ?? event.data)
        .map(message => JSON.stringify(message.content)),
      ...provider.side.map(request => JSON.stringify(request.messages.at(-1))),
    ]
    assert.ok(ours.every(json => !/\\ud[89a-f]/.test(json)))
    assert.ok((await chat.tool('search', { query: text.trim().slice(0, 40) || '.' })).isWellFormed())
    await assertSound(chat)
  })
}

test('a 10 MB result is stubbed before it is sent to anyone, and its middle can be found and read', async t => {
  const { host, chat, provider } = await open(t)
  const block = prose(100_000)
  host.texts.huge = `${block.repeat(50)} theMiddleNeedle ${block.repeat(50)}`
  await chat.work(8, 30_000)
  await chat.say('Dump it.', [emit({ key: 'huge' })])
  assert.ok(provider.requests.every(request => request.tokens < 180_000) && provider.side.length <= 1)
  assert.match(
    await chat.tool('expand', { ref: /\[ref: .*?\]/.exec(await chat.tool('search', { query: 'theMiddleNeedle' }))[0] }),
    /theMiddleNeedle/,
  )
  assert.deepEqual([chat.failures, provider.refusals], [[], []])
})

test('a paste larger than the window fails its own turn, and the conversation carries on', async t => {
  const { chat, provider } = await open(t, { window: 32_000, native: false })
  await chat.work(1)
  await chat.say(prose(200_000))
  await chat.say('Sorry. Just say hello.')
  assert.deepEqual(
    chat.failures.map(reason => reason.error.code),
    ['CONTEXT_WINDOW_EXCEEDED'],
  )
  assert.equal(provider.last.messages.at(-1).content, 'Sorry. Just say hello.')
  assert.ok((await chat.expandAll('dshcs:digest:2')).includes(prose(200_000)))
})

test('arguments that are deeply nested, or are no object, stop nothing', async t => {
  const { host, chat } = await open(t, { config: SMALL })
  host.tool('edit', () => ({ blocks: [{ type: 'text', text: 'ok' }] }))
  const calls = [
    `{"a":${'['.repeat(6000)}${']'.repeat(6000)}}`,
    'null',
    '[1]',
    '"text"',
    '{"path":7,"edits":[null],"todos":3}',
    '{"path":"a\\u0000b","old_string":"x"}',
  ]
  await chat.say(
    'Go.',
    calls.map(args => ({ calls: [{ name: 'edit', args }] })),
  )
  await chat.fold()
  assert.deepEqual((await chat.status()).problems, [])
})

test('queries with regex signs are plain text, and one past the limit is refused', async t => {
  const { chat } = await open(t)
  await chat.say('Go.', [emit({ text: `${'a'.repeat(5000)} f(a+)+$ [^x] \\d{2} .* (?<n> a|b` })])
  for (const query of ['(a+)+$', '[^x]', '\\d{2}', '.*', '(?<n>', 'a|b', '\\']) {
    assert.ok((await chat.tool('search', { query })).includes(query), query)
  }
  assert.match(await chat.tool('search', { query: '^^^' }), /No match/)
  await assert.rejects(chat.tool('search', { query: 'a '.repeat(300) }), /limit is 500/)
  await assert.rejects(chat.tool('search', {}), /query/)
})

test('refs work as people and models copy them, and a bad offset names the argument', async t => {
  const { chat } = await open(t)
  await chat.say('Go.', [emit({ text: '0123456789' })])
  const ref = resultRefOf(chat.events.find(event => event.type === 'tool/result').data.message)
  for (const copy of [
    ref.toUpperCase(),
    `  ${ref}\n`,
    `[ref: ${ref}]`,
    `[ REF:${ref} ]`,
    `\`${ref}\``,
    `"${ref}".`,
    `ref=${ref}`,
    ref.replaceAll(':', '：'),
    ref.slice(6),
  ]) {
    assert.equal(await chat.tool('expand', { ref: copy }), '0123456789', copy)
  }
  for (const args of [
    { ref: `[ref: ${ref} offset: 4]` },
    { ref, offset: '4' },
    { ref, offset: 4, maxChars: null },
    { ref, offset: 4, maxChars: 1e9 },
  ]) {
    assert.equal(await chat.tool('expand', args), '456789')
  }
  for (const offset of [-1, 1.5, 'abc', 10, 1e15, true]) {
    await assert.rejects(chat.tool('expand', { ref, offset }), /offset/)
  }
  await assert.rejects(chat.tool('expand', { ref, maxChars: 0 }), /maxChars/)
  await assert.rejects(chat.tool('expand', { ref: ref.repeat(1000) }), /unknown ref/)
})
