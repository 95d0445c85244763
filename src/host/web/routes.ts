/** Every route of ours is made here, so each has the same guard, and none takes anything but GET. */
import type { IncomingMessage, ServerResponse } from 'node:http'
import { describeError } from '../../core/text/text.ts'
import { languageOf, PHRASES } from '../../report/phrases/catalog.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import type { Peer } from '../dsh.ts'
import { afterOlderPlugins } from '../older-plugins.ts'
import type { Plugin } from '../plugin.ts'
import { rejectionOf } from './guard.ts'

export interface Asked {
  /** What follows the route's own path. */
  readonly rest: string
  readonly query: URLSearchParams
  /** In the language that was asked for, and otherwise in English. */
  readonly t: Phrases
  /** Settles if the caller goes away. */
  readonly closed: Promise<unknown>
}

/** An object is sent as JSON, and a string as a script. */
type Body = object | string

interface Route {
  /** It is at `/context-diet/<name>`. */
  readonly name: string
  readonly kind: 'exact' | 'prefix'
  answer(asked: Asked): Promise<Body>
}

export class NotFound extends Error {}

function send(response: ServerResponse, status: number, body: Body): void {
  const isScript = typeof body === 'string'
  response.writeHead(status, {
    'content-type': `${isScript ? 'text/javascript' : 'application/json'}; charset=utf-8`,
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
  })
  response.end(isScript ? body : JSON.stringify(body))
}

export function installRoute(plugin: Plugin, { name, kind, answer }: Route): void {
  const path = `/context-diet/${name}`
  const handler = async (request: IncomingMessage, response: ServerResponse, peer?: Peer): Promise<void> => {
    const fail = (status: number, error: string): void => send(response, status, { error: `${name}: ${error}` })
    try {
      const rejection = rejectionOf(plugin.ctx, request, peer)
      if (rejection !== undefined) return fail(rejection, 'this request is not admitted')
      if (request.method !== 'GET') return fail(405, 'only GET is supported')
      const { pathname, searchParams: query } = new URL(request.url ?? path, 'http://localhost')
      // Our own client says `ui`, so a script that asks for a language does not change the person's.
      const language = languageOf(query.get('ui') ?? query.get('lang') ?? '')
      if (query.has('ui')) plugin.language.browserShows(language)
      const closed = new Promise(resolve => response.once('close', resolve))
      const rest = pathname.slice(pathname.indexOf(path) + path.length + 1)
      send(response, 200, await answer({ rest, query, t: PHRASES[language], closed }))
    } catch (error) {
      fail(error instanceof NotFound ? 404 : 500, describeError(error))
    }
  }
  plugin.ctx.inject(['webServer'], scope => {
    const register = (): void => void scope.effect(() => scope.webServer.register({ kind, path, handler }))
    afterOlderPlugins(plugin.ctx, () => plugin.offer(path, register))
  })
}
