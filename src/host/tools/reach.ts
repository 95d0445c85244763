import { conversationTag } from '../../core/log/refs.ts'
import { Refusal } from '../../core/log/refusal.ts'
import { readRef } from '../../core/log/typed-ref.ts'
import { withUploads } from '../../core/log/uploads.ts'
import { type Originals, originalsOf } from '../../core/search/expand.ts'
import { type Other, otherOf, withoutKinsHidden } from '../../core/search/other.ts'
import { Reach } from '../../core/search/reach.ts'
import { describeForModel, findHits, type Hits, type SearchRequest } from '../../core/search/search.ts'
import { type OriginalView, originalView } from '../../core/view/original.ts'
import { type Phrases, PHRASES } from '../../report/phrases/catalog.ts'
import { searchView } from '../../report/recall.ts'
import type { SearchView } from '../../report/shapes.ts'
import type { Conversation } from '../conversation.ts'
import { waitFor } from '../loop/deadline.ts'
import { indexInSlices } from '../loop/recall.ts'
import type { Plugin } from '../plugin.ts'
import { MAX_CONVERSATIONS, type Workspace } from '../workspace/workspace.ts'

/**
 * Search and expand reach a conversation, and those that the person has mentioned or continued in it. They reach the
 * rest of its workspace for the person, and for the model where the switch is on. Nothing else.
 */

type Reader = 'person' | 'model'

/** A search waits this long for a workspace that is still being read, and then says how far that has got. */
const WAIT_MS = 10_000

function workspaceFor({ workspaces }: Plugin, from: Conversation, reader: Reader): Workspace | undefined {
  return reader === 'person' || workspaces.isOn(from.header, from.config) ? workspaces.of(from) : undefined
}

function catchUp(workspace: Workspace, from: Conversation): Promise<unknown> {
  return waitFor(workspace.catchUp(from.header.id), WAIT_MS)
}

async function readWhole(plugin: Plugin, id: string): Promise<Other | undefined> {
  const found = await plugin.conversations.find(id)
  return found && otherOf(found, id, 'all')
}

/** A stored log takes a while to read and index, and the model often searches it several times in a turn. */
async function findMentioned(plugin: Plugin, from: Conversation, id: string): Promise<Other | undefined> {
  const stamp = await plugin.conversations.stampOf(id)
  const known = from.borrowed.get(id)
  if (stamp !== undefined && known?.stamp === stamp) return known.other
  const other = await readWhole(plugin, id)
  if (other && from.history.turnOpen) from.borrowed.set(id, { stamp, other })
  return other
}

/** The originals of the conversation that `ref` belongs to. */
export async function originalsFor(
  plugin: Plugin,
  from: Conversation,
  ref: string,
  reader: Reader,
): Promise<Originals> {
  const tag = readRef(ref)?.tag
  if (!tag || tag === conversationTag(from.header.id)) return originalsOf(from)
  const isMeant = (id: string): boolean => conversationTag(id) === tag
  const workspace = workspaceFor(plugin, from, reader)
  if (![...from.history.mentioned].some(isMeant)) await workspace?.list()
  const id = [...from.history.mentioned, ...(workspace?.ids ?? [])].find(isMeant)
  if (id === undefined) throw new Refusal({ kind: 'not-mentioned' })
  const other = await findMentioned(plugin, from, id)
  if (!other) throw new Refusal({ kind: 'mentioned-is-gone' })
  if (workspace) await catchUp(workspace, from)
  const visible = (others: readonly Other[]): Originals => withoutKinsHidden(other, from.history, others)
  return workspace ? workspace.current(from.header.id, visible, () => [other]) : visible([])
}

/** The hits, and remarks on what could not be searched. */
async function hitsFor(
  plugin: Plugin,
  from: Conversation,
  request: SearchRequest,
  reader: Reader,
  t: Phrases,
): Promise<[Hits, string[]]> {
  const { id: ownId } = from.header
  const ids = [...from.history.mentioned].filter(id => id !== ownId)
  const mentioned = (await Promise.all(ids.map(id => findMentioned(plugin, from, id)))).filter(
    each => each !== undefined,
  )
  await indexInSlices(from, () => true, true)
  const remarks = ids.length > mentioned.length ? [t.recall.unread(ids.length - mentioned.length)] : []
  const find = (others: readonly Other[]): Hits => {
    return findHits(new Reach(from, [...mentioned, ...others.filter(other => !ids.includes(other.id))]), request)
  }
  const workspace = workspaceFor(plugin, from, reader)
  if (!workspace) return [find([]), remarks]

  await catchUp(workspace, from)
  const found = await workspace.current(ownId, find, ({ hits }) =>
    hits.flatMap(hit => hit.passage.node.elsewhere ?? []),
  )
  const all = workspace.ids.length
  if (!workspace.isRead) remarks.push(t.recall.stillReading(workspace.others(ownId).length, all))
  else if (all > MAX_CONVERSATIONS) remarks.push(t.recall.onlyNewest(MAX_CONVERSATIONS, all))
  return [found, remarks]
}

/** A search for the model. */
export async function searchFrom(plugin: Plugin, from: Conversation, request: SearchRequest): Promise<string> {
  const [hits, remarks] = await hitsFor(plugin, from, request, 'model', PHRASES.en)
  const nodes = [...from.history.log, ...hits.hits.map(hit => hit.passage.node)]
  return [withUploads(nodes, describeForModel(hits)), ...remarks].join('\n')
}

/** A search for a person. */
export async function searchFor(
  plugin: Plugin,
  from: Conversation,
  request: SearchRequest,
  t: Phrases,
): Promise<SearchView> {
  return searchView(t, from.history, ...(await hitsFor(plugin, from, request, 'person', t)))
}

export async function originalFor(
  plugin: Plugin,
  from: Conversation,
  ref: string,
  around: boolean,
): Promise<OriginalView> {
  return originalView(await originalsFor(plugin, from, ref, 'person'), ref, plugin.config.toolExpandMaxChars, around)
}
