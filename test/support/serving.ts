import { once } from 'node:events'
import { createServer } from 'node:http'
import { open } from './host.ts'

export const OWNER = { principal: { kind: 'owner' } }
export const ADMITS = { admit: () => ({ peer: OWNER }) }

/** One path on each of our routes. */
export const ROUTES = ['stats', 'totals', 'view/request', 'src/client/main.ts']

/**
 * A host whose web server is a plain one on loopback, and whose `connection` service is as given.
 * With `peer`, the server hands it to the route, as DSH 0.3 does. The server outlasts a restart of the host.
 */
export async function serving(t, { connection = ADMITS, peer, before, ...options } = {}) {
  const handlers = new Map()
  const server = createServer((request, response) => {
    const [path] = /^\/[^/]+\/[^/?]+/.exec(request.url)
    handlers.get(path)(request, response, peer)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.after(() => server.close())
  const provide = host => {
    host.ctx.provide('webServer', { register: route => (handlers.set(route.path, route.handler), () => {}) })
    if (connection) host.ctx.provide('connection', connection)
    return before?.(host)
  }
  const opened = await open(t, { ...options, before: provide })
  const get = (route = 'stats', query) => {
    const search = new URLSearchParams({ session: opened.chat.id, ...query })
    return fetch(`http://127.0.0.1:${server.address().port}/context-diet/${route}?${search}`)
  }
  return { ...opened, get, json: async (route, query) => (await get(route, query)).json() }
}
