/** Search and expand reach a conversation, and those that the person has mentioned in it. Nothing else. */
import { conversationTag, parseRef } from '../../core/conversation/refs.ts'
import { search } from '../../core/recall/search/search.ts'
import type { SearchRequest } from '../../core/recall/search/search.ts'
import { count } from '../../core/text/text.ts'
import type { Conversation } from '../conversation.ts'
import { indexInSlices } from '../loop/recall.ts'
import type { Plugin } from '../plugin.ts'

/** A stored log takes a while to read and index, and the model often searches it several times in a turn. */
async function findMentioned(plugin: Plugin, from: Conversation, id: string): Promise<Conversation | undefined> {
  const found = from.borrowed.get(id) ?? (await plugin.conversations.find(id))
  if (found && from.history.turnOpen) from.borrowed.set(id, found)
  return found
}

/** The conversation that `ref` belongs to. */
export async function ownerOf(plugin: Plugin, from: Conversation, ref: string): Promise<Conversation> {
  const tag = parseRef(ref)?.tag
  if (!tag || tag === conversationTag(from.header.id)) return from
  const id = [...from.history.mentioned].find(each => conversationTag(each) === tag)
  if (id === undefined) throw new Error('expand: that ref belongs to a conversation that was not mentioned here.')
  const owner = await findMentioned(plugin, from, id)
  if (!owner) throw new Error('expand: the conversation that this ref belongs to can no longer be read.')
  return owner
}

export async function searchFrom(plugin: Plugin, from: Conversation, request: SearchRequest): Promise<string> {
  const ids = [...from.history.mentioned].filter(id => id !== from.header.id)
  const found = await Promise.all(ids.map(id => findMentioned(plugin, from, id)))
  const others = found.filter(each => each !== undefined)
  for (const each of [from, ...others]) await indexInSlices(each, () => true, true)
  const tagged = others.map(({ history, index, header }) => ({ history, index, tag: conversationTag(header.id) }))
  const hits = search([from, ...tagged], request)
  const unread = ids.length - others.length
  return unread === 0 ? hits : `${hits}\n${count(unread, 'mentioned conversation')} could not be read.`
}
