/** The data of the Context tab, a section at a time. */
import { RECALL_SOURCE } from '../../core/log/message.ts'
import { Refusal } from '../../core/log/refusal.ts'
import { itemsView } from '../../core/view/items.ts'
import { openingsIn } from '../../core/view/opening.ts'
import { pinsView } from '../../core/view/pins.ts'
import { requestView } from '../../core/view/request.ts'
import { messagesView } from '../../core/view/words.ts'
import { describeNext } from '../../report/next.ts'
import { describeRefusal } from '../../report/problems.ts'
import type { Views } from '../../report/shapes.ts'
import type { Conversation } from '../conversation.ts'
import { haltOf } from '../health.ts'
import type { Plugin } from '../plugin.ts'
import { originalFor, searchFor } from '../tools/reach.ts'
import { memoryView } from '../workspace/memory.ts'
import { conversationAsked } from './endpoint.ts'
import { type Asked, installRoute, NotFound } from './routes.ts'

type View<Data> = (conversation: Conversation, asked: Asked, plugin: Plugin) => Data | Promise<Data>

const VIEWS: { readonly [Name in keyof Views]: View<Views[Name]> } = {
  request(conversation, { t }, plugin) {
    const situation = conversation.situation()
    const next = describeNext(t, situation, haltOf(plugin, conversation), conversation.lifetimeMs)
    return { ...requestView(situation), ceiling: situation.limits.ceiling, next }
  },
  words: conversation => ({ messages: messagesView(conversation) }),
  items: conversation => ({ items: itemsView(conversation) }),
  recalled({ history: { log } }) {
    const sourceOf = openingsIn(log)
    const notes = log.filter(node => node.source === RECALL_SOURCE && !node.original).reverse()
    return { notes: notes.map(({ turn, text }) => ({ source: sourceOf(turn), text })) }
  },
  pins: conversation => pinsView(conversation.situation()),
  memory: (conversation, { t }, plugin) => memoryView(plugin, t, conversation),
  search: (conversation, { query, t }, plugin) =>
    searchFor(plugin, conversation, { query: query.get('query') ?? '', limit: Infinity }, t),
  original: (conversation, { query }, plugin) =>
    originalFor(plugin, conversation, query.get('ref') ?? '', query.has('around')),
}

export function installViews(plugin: Plugin): void {
  installRoute(plugin, {
    name: 'view',
    kind: 'prefix',
    async answer(asked) {
      if (!Object.hasOwn(VIEWS, asked.rest)) throw new NotFound('there is no such view')
      const conversation = await conversationAsked(plugin, asked.query)
      try {
        return await VIEWS[asked.rest as keyof Views](conversation, asked, plugin)
      } catch (error) {
        if (error instanceof Refusal) return { refused: describeRefusal(asked.t, error.reason) }
        throw error
      }
    },
  })
}
