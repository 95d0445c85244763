/** What the user has hidden, worked out from the commands in the raw log, and what must then hold. */
import assert from 'node:assert/strict'
import { blocksOf, originalsOf, resultRefOf } from '../support/audit.ts'
import { isNote } from '../support/provider.ts'

/** A tag is in a prompt, an answer or a call. An output, a rule and a rule's ending have markers of their own. */
export const markersIn = value => [...new Set(JSON.stringify(value).match(/(?:tag|out|rule|end)\d+x/g))]

const markersByMessage = new WeakMap()
const markersOf = message =>
  markersByMessage.get(message) ?? markersByMessage.set(message, markersIn(message.content)).get(message)

export const callIdOf = message => message.toolCallId ?? message.content[0]?.toolCallId

/** The host would only send these again, so they are no part of a turn. */
const isInstruction = ({ source }) =>
  /agent-instructions|system-prompt|runtime-context/.test(source.plugin ?? source.kind)

/** Whether `ref`, as the simulation types it, names `original`. */
function names(ref, { event, turn, message }) {
  if (ref.startsWith('dshcs:result:')) return event.type === 'tool/result' && resultRefOf(message) === ref
  const [first, last = first] = ref.split('-').map(Number)
  return turn >= first && turn <= last && !isInstruction(message)
}

function hideCommands(events) {
  const lines = new Map()
  return events.flatMap(({ type, data, seq }) => {
    if (type === 'command/run') lines.set(data.commandId, data.args ?? '')
    if (type !== 'command/done' || data.kind !== 'success') return []
    const [verb, ref] = lines.get(data.commandId).trim().split(' ')
    return verb === 'hide' || verb === 'unhide' ? [{ verb, ref, seq }] : []
  })
}

/**
 * The originals of `chat` as they stood before the event `before`, each with:
 * - `markers`: those that it was the first to hold
 * - `hiddenAt`: the seq of the command that hid it, if it is hidden
 * - `withheld`: whether it is hidden, or is a note or a recall that came after something hidden and may repeat that
 */
export function withHiding(chat, before = Infinity) {
  const commands = hideCommands(chat.events).filter(({ seq }) => seq < before)
  const known = new Set()
  const recalls = new Set()
  let followsHidden = false
  return originalsOf(chat).map(original => {
    const { event, message } = original
    const markers = markersOf(message).filter(marker => !known.has(marker))
    for (const marker of markers) known.add(marker)
    for (const { type, id, name } of message.content) {
      if (type === 'tool-call' && name.startsWith('context_steady_')) recalls.add(id)
    }
    const text = message.content[0]?.text
    const isCopy = recalls.has(callIdOf(message)) || isNote(text) || text?.startsWith('[context-steady pins:')
    const naming = commands.filter(({ ref, seq }) => seq > event.seq && names(ref, original))
    const hiddenAt = naming[naming.findLastIndex(({ verb }) => verb === 'unhide') + 1]?.seq
    followsHidden ||= hiddenAt !== undefined
    return { ...original, markers, isCopy, hiddenAt, withheld: hiddenAt !== undefined || (isCopy && followsHidden) }
  })
}

/** The turns that have held withheld text at any time, and so may have been digested anew. */
export function turnsEverHidden(chat) {
  const withheld = hideCommands(chat.events).flatMap(({ seq }) =>
    withHiding(chat, seq + 1).filter(each => each.withheld),
  )
  return new Set(withheld.map(({ turn }) => turn))
}

/** `value` holds nothing that is hidden. */
export function assertHoldsNothingHidden(chat, value, what) {
  if (hideCommands(chat.events).length === 0) return
  const originals = withHiding(chat)
  const hidden = new Set(originals.flatMap(({ hiddenAt, markers }) => (hiddenAt === undefined ? [] : markers)))
  // A result shares the tag of its call, and may be unhidden without it.
  for (const { event, message, isCopy, hiddenAt } of originals) {
    if (event.type === 'tool/result' && !isCopy && hiddenAt === undefined) hidden.delete(markersOf(message)[0])
  }
  const leaked = markersIn(value).filter(marker => hidden.has(marker))
  assert.deepEqual(leaked, [], `${what} holds hidden text`)
}

async function expandAsPerson(chat, ref) {
  let text = ''
  for (let offset = 0; offset !== undefined;) {
    const reply = await chat.command(`/context-diet expand ${ref} offset ${offset}`)
    assert.equal(reply.kind, 'success', reply.text)
    const end = reply.text.lastIndexOf('\n\n')
    text += reply.text.slice(0, end)
    offset = /offset (\d+)/.exec(reply.text.slice(end))?.[1]
  }
  return text
}

const refOf = ({ event, turn, message }) =>
  event.type === 'tool/result' ? resultRefOf(message) : `dshcs:digest:${turn}`

function assertHolds(text, { event, message }, what) {
  for (const part of blocksOf(message).flatMap(block => block.text ?? block.arguments ?? [])) {
    assert.ok(text.includes(part.toWellFormed()), `${what} lacks text of event ${event.seq}`)
  }
}

/** The model's expand and search give nothing that is hidden. */
export async function assertOutOfReach(chat) {
  const originals = withHiding(chat)
  const hidden = originals.filter(original => original.hiddenAt !== undefined)
  if (hidden.length === 0) return
  const all = `dshcs:digest:1-${originals.at(-1).turn}`
  for (const ref of new Set([all, ...hidden.map(refOf)])) {
    assertHoldsNothingHidden(chat, await chat.expandAll(ref), `the expansion of ${ref}`)
  }
  assertHoldsNothingHidden(chat, await chat.tool('expand', { ref: all, only: 'talk' }), 'the talk')
  for (const marker of hidden.flatMap(original => original.markers).slice(-3)) {
    const hits = await chat.tool('search', { query: marker.replace(/(\d+)x/, ' $1') })
    assertHoldsNothingHidden(chat, hits, 'a search')
  }
}

/** After `hide` the person can read all that `ref` names, and after `unhide` the model can. */
export async function assertReadable(chat, verb, ref) {
  const named = withHiding(chat).filter(original => names(ref, original))
  const text = await (verb === 'hide' ? expandAsPerson(chat, ref) : chat.expandAll(ref))
  for (const original of named.filter(({ withheld }) => verb === 'hide' || !withheld)) {
    assertHolds(text, original, `after ${verb}, the expansion`)
  }
}
