import type { IncomingMessage, ServerResponse } from 'node:http'
import { describeError, quote } from '../../core/text/text.ts'
import type { Peer } from '../dsh.ts'
import { afterOlderPlugins } from '../older-plugins.ts'
import type { Plugin } from '../plugin.ts'
import { rejectionOf } from './guard.ts'
import { activityOf, statsOf } from './stats.ts'

const PATH = '/context-diet/stats'

async function answer(
  plugin: Plugin,
  request: IncomingMessage,
  peer: Peer | undefined,
  closed: Promise<unknown>,
): Promise<[status: number, body: object]> {
  const rejection = rejectionOf(plugin.ctx, request, peer)
  if (rejection !== undefined) return [rejection, { error: 'stats: this request is not admitted' }]
  if (request.method !== 'GET') return [405, { error: 'stats: only GET is supported' }]
  const query = new URL(request.url ?? PATH, 'http://localhost').searchParams
  const { conversations } = plugin
  await conversations.sidecar.ready
  const id = query.get('session')?.trim() || conversations.sidecar.latest
  if (id === undefined) return [404, { error: 'stats: no conversation has been active yet' }]
  const conversation = await conversations.find(id)
  if (!conversation) return [404, { error: `stats: there is no conversation with the id ${quote(id, 100)}` }]
  // A side request logs nothing, so no projection tells the browser of it. The footer asks, and is told when it moves.
  if (query.has('settled')) await conversation.digester?.running
  const known = query.get('activity')
  if (known && known === activityOf(conversation)) await Promise.race([conversation.nextChange, closed])
  return [200, statsOf(plugin, conversation)]
}

const HEADERS = {
  'content-type': 'application/json; charset=utf-8',
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
}

export function installEndpoint(plugin: Plugin): void {
  const handler = async (request: IncomingMessage, response: ServerResponse, peer?: Peer): Promise<void> => {
    const failed = (error: unknown): [number, object] => [500, { error: `stats: ${describeError(error)}` }]
    const closed = new Promise(resolve => response.once('close', resolve))
    const [status, body] = await answer(plugin, request, peer, closed).catch(failed)
    response.writeHead(status, HEADERS).end(JSON.stringify(body))
  }
  plugin.ctx.inject(['webServer'], scope => {
    const register = (): void =>
      void scope.effect(() => scope.webServer.register({ kind: 'exact', path: PATH, handler }))
    afterOlderPlugins(plugin.ctx, () => plugin.offer(PATH, register))
  })
}
