import assert from 'node:assert/strict'
import { test } from 'node:test'
import { ScriptedAdapter } from '../support/adapter.ts'
import { assertSound } from '../support/audit.ts'
import { emit, FORMAT, open, reopen, SMALL } from '../support/host.ts'
import { packetOf } from '../support/provider.ts'

const image = name => ({
  type: 'image',
  attachment: { attachmentId: `sha256:${name}`, mediaType: 'image/png', bytes: 9, width: 1, height: 1, name },
})
const text = words => ({ type: 'text', text: words })
const expand = (ref, maxChars) => emit({ tool: 'context_steady_expand', ref, maxChars })

const listOf = request => packetOf(request).match(/^- .* from .*, turn \d+ \[ref: .*\]$/gm)
const refIn = line => /\[ref: .*\]/.exec(line)[0]
/** The images that the provider was sent, as the scripted adapter writes them. */
const imagesIn = messages => JSON.stringify(messages).match(/(?<=<image sha256:)[^>]+/g) ?? []

/** A conversation whose first turn had an image from the user and one from a tool, and has been folded. */
async function folded(t, options) {
  const opened = await open(t, { config: SMALL, ...options })
  await opened.chat.say([text('Match this mockup.'), image('mock.png')], [emit({ chars: 9000, image: true })])
  await opened.chat.fold()
  return opened
}

test('the packet lists the images that went, and expand shows each again, also after a restart', async t => {
  const { chat: first, provider } = await folded(t)
  const list = listOf(provider.last)
  assert.deepEqual(imagesIn(provider.last.messages), [])
  assert.deepEqual(
    list.map(line => line.replace(/ \[ref.*/, '')),
    ['- mock.png from the user, turn 1', '- chart.png from emit, turn 1'],
  )

  const chat = await reopen(t, first)
  await chat.say('What colour was the button?', [expand(refIn(list[0]), 200)])
  assert.match(provider.last.messages.at(-1).content, /^\[image mock\.png /)
  assert.deepEqual(imagesIn(provider.last.messages.at(-1)), ['mock.png'])
  await chat.say('And the chart?', [expand(refIn(list[1]))])
  assert.deepEqual(imagesIn(provider.last.messages.at(-1)), ['0a1b'])

  await chat.fold()
  await chat.fold()
  assert.deepEqual(listOf(provider.last), list)
  await assertSound(chat)
})

const NO_IMAGES = {
  'takes text only': info => ({ ...info, inputModalities: ['text'] }),
  'does not say what it takes': ({ inputModalities: _unsaid, ...info }) => info,
}

for (const [name, change] of Object.entries(NO_IMAGES)) {
  test(`after a switch to a model that ${name}, expand says so and sends no image`, async t => {
    const { resolveModel } = ScriptedAdapter.prototype
    t.mock.method(ScriptedAdapter.prototype, 'resolveModel', async function (provider, id) {
      const info = await resolveModel.call(this, provider, id)
      return id.includes('pro') ? change(info) : info
    })
    const { chat, provider } = await folded(t)
    chat.selection.current = { provider: 'deepseek-official', model: 'deepseek-v4-pro' }
    await chat.say('Look again.', [expand(refIn(listOf(provider.last)[0]))])
    assert.match(provider.last.messages.at(-1).content, /^\[context-steady: .* cannot be shown to it\]\n\[image mock/)
    assert.deepEqual(imagesIn(provider.last.messages), [])
  })
}

test("of many images the list keeps the user's and the newest, and pages bring each once, four at a time", async t => {
  const { host, chat, provider } = await open(t, { config: { qualityWindowTokens: 60_000 } })
  const shots = Array.from({ length: 20 }, (_, at) => `shot${at}.png`)
  host.tool('browse', () => ({ blocks: shots.map(image) }))
  await chat.say([image('mock.png')], [emit({ tool: 'browse' })])
  await chat.fold(30_000)
  const list = listOf(provider.last)
  assert.match(list[0], /^- mock\.png from the user/)
  assert.match(list[1], /^- shot19\.png from browse/)
  assert.ok(packetOf(provider.last).includes(`(${21 - list.length} more images did not fit [ref: dshcs:digest:1])`))
  assert.match(await chat.tool('search', { query: '[image' }), /shot0\.png/)

  const pages = []
  for (let offset = '0'; offset !== undefined;) {
    await chat.say('Next.', [expand(`dshcs:digest:1 offset ${offset}`)])
    const page = provider.last.messages.at(-1)
    pages.push(imagesIn(page))
    offset = /\[more: offset (\d+)\]/.exec(page.content)?.[1]
  }
  assert.deepEqual(pages.flat(), ['mock.png', ...shots])
  assert.deepEqual(
    pages.map(page => page.length),
    [4, 4, 4, 4, 4, 1],
  )
  const shown = await chat.command('/context-steady expand dshcs:digest:1')
  assert.equal(shown.text.match(/\[image /g).length, 21)
})

test('a program gets a string from expand, and the model gets the image after it', async t => {
  const { chat, provider } = await folded(t, { before: host => host.mountPrograms() })
  const ref = refIn(listOf(provider.last)[0])
  chat.agent.ctx.tools.presentAs(FORMAT === 0 ? 'code' : 'ptc')
  const code = `return typeof (await tools.context_steady_expand({ ref: '${ref}', maxChars: 40 }))`
  await chat.say('Look again.', [emit({ tool: 'run_code', code, description: 'Look' })])
  assert.equal(provider.last.messages.findLast(message => message.role === 'tool').content, 'string')
  assert.deepEqual(imagesIn(provider.last.messages), ['mock.png'])
})
