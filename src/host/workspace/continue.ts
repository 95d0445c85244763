import { dayOf } from '../../core/log/node.ts'
import { Refusal } from '../../core/log/refusal.ts'
import type { Other } from '../../core/search/other.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import { haltedBy } from '../../report/problems.ts'
import type { Invocation } from '../dsh.ts'
import { haltOf } from '../health.ts'
import { carriedBy } from '../log/decode.ts'
import { dialectOf } from '../log/dialect.ts'
import { carryingMessage } from '../log/writer.ts'
import { waitFor } from '../loop/deadline.ts'
import type { Plugin } from '../plugin.ts'

/** The command `continue`. What it takes over waits in the inbox, which the host logs, for the first message. */

const LISTED = 10
/** The newest conversations are read first. Older ones are waited for only if none of those has the name. */
const READ_MS = { newest: 4000, older: 15_000 }

const plain = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/["'“”‘’「」]/g, '')
    .replace(/\s+/g, ' ')
    .trim()

/** @param others - the last active first, which is how they are numbered. */
function chosen(others: readonly Other[], name: string): Other {
  if (others.length === 0) throw new Refusal({ kind: 'nothing-to-continue' })
  const wanted = plain(name) || '1'
  const byNumber = /^#?\d+$/.test(wanted) && others[Number(wanted.replace('#', '')) - 1]
  const same = others.find(other => plain(other.title) === wanted)
  const alike = others.filter(other => plain(other.title).includes(wanted))
  const found = byNumber || same || (alike.length === 1 && alike[0])
  if (found) return found
  const choices = (alike.length > 0 ? alike : others).slice(0, LISTED)
  const lines = choices.map(other => `${others.indexOf(other) + 1}. ${other.title} (${dayOf(other)})`)
  throw new Refusal({ kind: 'which-conversation', lines })
}

/** @param name - a title or a part of one, a number, or the id that the tab gives. Empty means the latest. */
export async function takeOver(
  plugin: Plugin,
  t: Phrases,
  { agent, signal }: Invocation,
  name: string,
): Promise<string> {
  const conversation = plugin.conversations.of(agent.session)
  const workspace = plugin.workspaces.of(conversation)
  const { header, history } = conversation
  const halt = haltOf(plugin, conversation)
  if (halt) throw haltedBy(t, halt)
  if (!workspace) throw new Refusal({ kind: 'no-workspace' })

  await workspace.list('afresh')
  const isId = name !== header.id && workspace.ids.includes(name)
  if (!isId) {
    const reading = workspace.catchUp(header.id)
    await waitFor(reading, READ_MS.newest, { signal })
    const isKnown = workspace.others(header.id).some(other => plain(other.title).includes(plain(name)))
    if (!isKnown) await waitFor(reading, READ_MS.older, { signal })
  }
  signal.throwIfAborted()
  const choose = (others: readonly Other[]): Other => chosen(others, name)
  const { id } = isId ? { id: name } : await workspace.current(header.id, choose, other => [other])
  const earlier = await plugin.conversations.find(id)
  if (!earlier || earlier.broken) throw new Refusal({ kind: 'mentioned-is-gone' })

  if (history.log.length > 0 || history.queued) throw new Refusal({ kind: 'not-new' })
  const carried = earlier.carried(true)
  agent.inject(carryingMessage(dialectOf(header.version)!, carried))
  const rules = carried.rules.filter(rule => rule.endedBy === undefined).length
  return [
    t.memory.continues(carried.title, carried.day),
    t.memory.takenOver(carried.words.length, carried.pins.length, rules, carried.items.length),
  ].join('\n')
}

/** The host empties the inbox as a conversation closes. Its log still says what was in it. */
export function installContinue(plugin: Plugin): void {
  plugin.onMessages('continue', ({ header, history: { queued } }, messages) => {
    if (!queued || messages.length === 0 || messages.some(message => carriedBy(message)?.binds)) return messages
    return [carryingMessage(dialectOf(header.version)!, queued), ...messages]
  })
}
