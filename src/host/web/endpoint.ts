import { quote } from '../../core/text/text.ts'
import type { Conversation } from '../conversation.ts'
import type { Plugin } from '../plugin.ts'
import { installRoute, NotFound } from './routes.ts'
import { activityOf, statsOf } from './stats.ts'

/** The conversation that `session` names, or without it the one that was last active. */
export async function conversationAsked({ conversations }: Plugin, query: URLSearchParams): Promise<Conversation> {
  await conversations.sidecar.ready
  const id = query.get('session')?.trim() || conversations.sidecar.latest
  if (id === undefined) throw new NotFound('no conversation has been active yet')
  const conversation = await (query.has('ui') ? conversations.findToShow(id) : conversations.find(id))
  if (!conversation) throw new NotFound(`there is no conversation with the id ${quote(id, 100)}`)
  return conversation
}

export function installEndpoint(plugin: Plugin): void {
  installRoute(plugin, {
    name: 'stats',
    kind: 'exact',
    async answer({ query, t, closed }) {
      const conversation = await conversationAsked(plugin, query)
      // A side request logs nothing, so no projection tells the browser of it. The footer asks, and is told when it
      // moves.
      if (query.has('settled')) await conversation.digester?.running
      const known = query.get('activity')
      if (known && known === activityOf(conversation)) await Promise.race([conversation.nextChange, closed])
      return statsOf(plugin, conversation, t)
    },
  })
}
