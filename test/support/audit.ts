import assert from 'node:assert/strict'
import { hash } from 'node:crypto'
import * as sessions from '@deepseek-ai/dsh-session'
import { Config } from '../../src/core/config/config.ts'
import { Conversation } from '../../src/host/conversation.ts'
import { packetOf } from './provider.ts'

/** Checks of a conversation that go by its raw events, and not by the plugin's own picture of them. */

export const messageOf = ({ type, data }) => (type === 'user/message' ? data : data.message)

export const blocksOf = message =>
  message.content.flatMap(block => (block.type === 'tool-result' ? block.content : [block]))

export const resultRefOf = message => `dshcs:result:${hash('sha256', message.id).slice(0, 12)}`

/** The original messages of a conversation, each with its turn, and whether the model still sees it as it was. */
export function originalsOf(chat) {
  const surface = new Set(chat.session.surface.nodes)
  let turn = 0
  return chat.events.flatMap(event => {
    if (event.type === 'turn/start') turn = event.data.turn
    return event.surfaceOp === 'append' && !/^system|^developer/.test(event.type)
      ? [{ event, turn, message: messageOf(event), removed: !surface.has(event.seq) }]
      : []
  })
}

/** Every removed text among `originals` expands exactly, and so does every ref that the model can see. */
export async function assertNothingLost(chat, originals = originalsOf(chat)) {
  const turns = new Map()
  for (const { event, turn, message } of originals.filter(original => original.removed)) {
    if (!turns.has(turn)) turns.set(turn, await chat.expandAll(`dshcs:digest:${turn}`))
    const texts = blocksOf(message)
      .flatMap(block => block.text ?? block.arguments ?? [])
      .map(text => text.toWellFormed())
    for (const text of texts) assert.ok(turns.get(turn).includes(text), `turn ${turn} lost text of event ${event.seq}`)
    if (event.type === 'tool/result' && blocksOf(message).length === 1) {
      assert.equal(await chat.expandAll(resultRefOf(message)), texts[0])
    }
  }
  const { events } = chat
  const written = chat.session.surface.nodes.map(seq => events[seq]).filter(event => event.surfaceOp !== 'append')
  for (const ref of new Set(
    JSON.stringify(written.map(event => messageOf(event).content)).match(/\[ref: dshcs:[^\]]+\]/g),
  )) {
    await chat.tool('expand', { ref, maxChars: 10 })
  }
}

export function assertTrueGauge(chat) {
  const [gauge, meter] = chat.gauge
  assert.equal(gauge, meter, 'the gauge differs from the meter')
}

/** The events of a conversation as the host reads them from its file. */
async function storedEvents({ sessionPersistence }, id) {
  if (sessionPersistence.open) {
    const handle = await sessionPersistence.open(id, 'read')
    const { events } = await handle.read()
    await handle.close()
    return events
  }
  const [, ...lines] = (await sessionPersistence.readRaw(id)).content.trim().split('\n')
  return lines.flatMap(line => sessions.decodeStorageRecord(JSON.parse(line)))
}

/** The stored log opens without the plugin and with it, and gives the same messages each time. */
export async function assertReopens(chat) {
  const { ctx } = chat.host
  const { header, surface } = chat.session
  await ctx.sessions.flush(chat.session)
  const events = await storedEvents(ctx, chat.id)
  assert.deepEqual(sessions.Session.create(chat.id, events).deriveMessages(), chat.session.deriveMessages())

  const conversation = new Conversation(header, Config.parse({}), {})
  for (const event of events) conversation.read(event)
  assert.deepEqual([conversation.error, conversation.unreadableRecords], [undefined, 0])
  assert.deepEqual(
    conversation.history.surface.map(node => node.handle),
    [...surface.nodes],
  )
}

/**
 * All of the above, with no failed turn, no refusal by the provider, and no problem in status but the `expected` one.
 */
export async function assertSound(chat, expected = /^$/) {
  assertTrueGauge(chat)
  await assertNothingLost(chat)
  await assertReopens(chat)
  assert.deepEqual([chat.failures.filter(reason => reason.kind === 'error'), chat.host.provider.refusals], [[], []])
  assert.match((await chat.status()).problems.join(), expected)
}

/** The Context tab's `view` lists the messages of `request`, which has added only `prompt`, and gives its size. */
export function assertAccounts(view, request, prompt) {
  assert.equal(request.messages.at(-1).content, prompt)
  assert.equal(view.layers.map(layer => layer.text).join(''), packetOf(request) ?? '')
  const inParts = view.parts.reduce((total, part) => total + part.tokens, 0)
  assert.ok(Math.abs(inParts - view.tokens) <= view.parts.length)
  assert.ok(Math.abs(view.tokens / request.tokens - 1) < 0.01, `${view.tokens} shown, and ${request.tokens} sent`)
}

/** The net saving that status gives, in dollars. A loss is negative. */
export async function shownSaving(chat) {
  const { text } = await chat.command('/context-steady')
  const [, saved, lost] = /Saved so far: \$(\d+\.\d+)|has cost \$(\d+\.\d+) more/.exec(text) ?? assert.fail(text)
  return saved ? Number(saved) : -Number(lost)
}
