/** The data of the Context tab, a section at a time. */
import { Refusal } from '../../core/log/refusal.ts'
import { itemsView } from '../../core/view/items.ts'
import { pinsView } from '../../core/view/pins.ts'
import { recalledView } from '../../core/view/recalled.ts'
import { requestView } from '../../core/view/request.ts'
import { messagesView } from '../../core/view/words.ts'
import { describeNext } from '../../report/next.ts'
import { describeRefusal } from '../../report/problems.ts'
import type { ModelChoice, Views } from '../../report/shapes.ts'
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
  recalled: ({ history }) => ({ passages: recalledView(history.log) }),
  pins: conversation => pinsView(conversation.situation()),
  memory: (conversation, { t }, plugin) => memoryView(plugin, t, conversation),
  search: (conversation, { query, t }, plugin) =>
    searchFor(plugin, conversation, { query: query.get('query') ?? '', limit: Infinity }, t),
  original: (conversation, { query }, plugin) =>
    originalFor(plugin, conversation, query.get('ref') ?? '', query.has('around')),
}

async function modelsOf({ ctx: { llm } }: Plugin): Promise<ModelChoice[]> {
  const lists = llm.listProviders().map(async ({ id: provider, name: seller }) => {
    // One provider that cannot list its models must not hide the others'.
    const models = await llm.listModels(provider).catch(() => [])
    return models.map(({ id, name }) => ({ provider, model: id, name: `${name} (${seller})` }))
  })
  return (await Promise.all(lists)).flat()
}

export function installViews(plugin: Plugin): void {
  installRoute(plugin, { name: 'models', kind: 'exact', answer: () => modelsOf(plugin) })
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
