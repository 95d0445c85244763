/** Search and expand reach a conversation, and those that the person has mentioned in it. Nothing else. */
import { conversationTag } from '../../core/log/refs.ts'
import { Refusal } from '../../core/log/refusal.ts'
import { readRef } from '../../core/log/typed-ref.ts'
import { withUploads } from '../../core/log/uploads.ts'
import { findHits, search } from '../../core/search/search.ts'
import type { Searched, SearchRequest } from '../../core/search/search.ts'
import { originalView } from '../../core/view/original.ts'
import type { OriginalView } from '../../core/view/original.ts'
import { PHRASES } from '../../report/phrases/catalog.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import { searchView } from '../../report/recall.ts'
import type { SearchView } from '../../report/shapes.ts'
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
  const tag = readRef(ref)?.tag
  if (!tag || tag === conversationTag(from.header.id)) return from
  const id = [...from.history.mentioned].find(each => conversationTag(each) === tag)
  if (id === undefined) throw new Refusal({ kind: 'not-mentioned' })
  const owner = await findMentioned(plugin, from, id)
  if (!owner) throw new Refusal({ kind: 'mentioned-is-gone' })
  return owner
}

/** The conversations to search, indexed, and how many of the mentioned ones could not be read. */
async function reachOf(plugin: Plugin, from: Conversation): Promise<{ searched: Searched[]; unread: number }> {
  const ids = [...from.history.mentioned].filter(id => id !== from.header.id)
  const found = await Promise.all(ids.map(id => findMentioned(plugin, from, id)))
  const others = found.filter(each => each !== undefined)
  for (const each of [from, ...others]) await indexInSlices(each, () => true, true)
  const tagged = others.map(({ history, ledger, pins, index, header }) => ({
    history,
    ledger,
    pins,
    index,
    tag: conversationTag(header.id),
  }))
  return { searched: [from, ...tagged], unread: ids.length - others.length }
}

/** A search for the model. */
export async function searchFrom(plugin: Plugin, from: Conversation, request: SearchRequest): Promise<string> {
  const { searched, unread } = await reachOf(plugin, from)
  const hits = searched.reduce((text, { history }) => withUploads(history.log, text), search(searched, request))
  return unread === 0 ? hits : `${hits}\n${PHRASES.en.recall.unread(unread)}`
}

/** A search for a person. */
export async function searchFor(
  plugin: Plugin,
  from: Conversation,
  request: SearchRequest,
  t: Phrases,
): Promise<SearchView> {
  const { searched, unread } = await reachOf(plugin, from)
  return searchView(t, from.history, findHits(searched, request), unread)
}

export async function originalFor(
  plugin: Plugin,
  from: Conversation,
  ref: string,
  around: boolean,
): Promise<OriginalView> {
  const { history, ledger } = await ownerOf(plugin, from, ref)
  return originalView(history, ledger, ref, plugin.config.toolExpandMaxChars, around)
}
