import type { IncomingMessage } from 'node:http'
import { describeError, quote } from '../../core/text/text.ts'
import type { Plugin } from '../plugin.ts'
import { rejectionOf } from './guard.ts'
import { statsOf } from './stats.ts'

const PATH = '/context-diet/stats'

async function answer(plugin: Plugin, request: IncomingMessage): Promise<[status: number, body: object]> {
  const rejection = rejectionOf(plugin.ctx, request)
  if (rejection !== undefined) return [rejection, { error: 'stats: this request is not admitted' }]
  if (request.method !== 'GET') return [405, { error: 'stats: only GET is supported' }]
  const query = new URL(request.url ?? PATH, 'http://localhost').searchParams
  const { conversations } = plugin
  await conversations.sidecar.ready
  const id = query.get('session')?.trim() || conversations.sidecar.latest
  if (id === undefined) return [404, { error: 'stats: no conversation has been active yet' }]
  const conversation = await conversations.find(id)
  if (!conversation) return [404, { error: `stats: there is no conversation with the id ${quote(id, 100)}` }]
  // A side request logs nothing, so no projection tells the browser how it ended. The footer asks once, and is answered then.
  if (query.has('settled')) await conversation.digester?.running
  return [200, statsOf(plugin, conversation)]
}

export function installEndpoint(plugin: Plugin): void {
  plugin.ctx.inject(['webServer'], scope => {
    plugin.offerLast(
      PATH,
      () =>
        void scope.effect(() =>
          scope.webServer.register({
            kind: 'exact',
            path: PATH,
            async handler(request, response) {
              const [status, body] = await answer(plugin, request).catch(
                (error: unknown) => [500, { error: `stats: ${describeError(error)}` }] as const,
              )
              response.writeHead(status, {
                'content-type': 'application/json; charset=utf-8',
                'cache-control': 'no-store',
                'x-content-type-options': 'nosniff',
              })
              response.end(JSON.stringify(body))
            },
          }),
        ),
    )
  })
}
