import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { DSH } from './dsh/current.js'

/** Polls until `probe` gives something truthy. */
export async function until(probe, what, ms = 60_000) {
  for (const deadline = performance.now() + ms; ;) {
    const value = await probe()
    if (value) return value
    if (performance.now() > deadline) {
      throw new Error(`gave up waiting for ${typeof what === 'function' ? what() : what}`)
    }
    await sleep(25)
  }
}

/** How DSH 0.1.0 spells the calls of its web API. Each gives a method and its payload. */
const FIRST_API = {
  request: (method, request) => [method.replace('/', '.'), request],
  command: (agentId, line) => ['commands/execute', { args: { agentId, line, images: [] } }],
  async history(web, sessionId, maxMessages) {
    const { events, projections } = await web.call('session/history', { sessionId, maxMessages })
    return { events: events.map(entry => entry.event), projections: projections.values }
  },
}

/** The same from 0.1.5 on. */
const LATER_API = {
  request(method, request) {
    if (method === 'session/list') return [method, { args: { _request: request } }]
    return [
      method,
      { args: { request: method === 'session/prompt' ? { ...request, requestId: randomUUID() } : request } },
    ]
  },
  command: (agentId, line) => ['commands/execute', { args: { agentId, line, submittedAttachments: [] } }],
  async history(web, sessionId, maxMessages) {
    const { items } = await web.call('session/list', {})
    const { asOfSeq: throughSeq, values } = items.find(item => item.sessionId === sessionId).projections
    const address = { kind: 'session', sessionId }
    const { records } = await web.call('session/page', { address, throughSeq, maxMessages })
    return { events: records.map(record => record.event), projections: values }
  },
}

const API = DSH.format === 0 ? FIRST_API : LATER_API

/** The real `dsh web` on loopback, driven through its own API. */
export class Web {
  /** From 0.1.5 on, every request needs the cookie that `loginUrl` answers with. */
  headers = {}

  /** Connects to a `dsh web` that is running, by the URL that it has printed. */
  static async logIn(loginUrl) {
    const web = Object.assign(new Web(), { loginUrl, url: new URL(loginUrl).origin })
    const [cookie] = (await fetch(loginUrl, { redirect: 'manual' })).headers.getSetCookie()
    if (cookie) web.headers = { cookie: cookie.split(';')[0] }
    return web
  }

  static async start(cli, ...flags) {
    const run = cli.spawn('web', '--no-open', ...(flags.includes('--port') ? flags : ['--port', '0', ...flags]))
    const [loginUrl] = await until(
      () => {
        if (run.child.exitCode !== null) throw new Error(`dsh web stopped:\n${run.output}`)
        return /http:\/\/127\.0\.0\.1:\d+\S*(?=\s)/.exec(run.output)
      },
      () => `dsh web to start:\n${run.output}`,
    )
    const web = Object.assign(await Web.logIn(loginUrl), { cli, run })
    web.workspace = (
      await until(() => web.call('workspace/create', { path: cli.workspace }).catch(() => undefined), 'the API')
    ).workspace
    await until(
      async () => (await web.fetch('/context-diet/stats')).headers.get('content-type')?.includes('json'),
      "the plugin's route",
    )
    return web
  }

  fetch(path, options = {}) {
    return fetch(this.url + path, { ...options, headers: { ...this.headers, ...options.headers } })
  }

  /** Calls a method of the API, with its payload exactly as given. */
  async post(method, payload) {
    const response = await this.fetch(`/api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    })
    const { result } = await response.json()
    if (!result.ok) throw new Error(`${method}: ${JSON.stringify(result.error)}`)
    return result.value
  }

  /** Calls a method such as `session/fork`, in the way that this DSH spells it. */
  call(method, request) {
    return this.post(...API.request(method, request))
  }

  async create(title, options) {
    const { sessionId } = await this.call('session/create', { workspaceId: this.workspace.workspaceId, ...options })
    await this.call('session/rename', { sessionId, title })
    return sessionId
  }

  /** The `events` of the latest messages, and the values of the `projections`. */
  history(sessionId, maxMessages = 100_000) {
    return API.history(this, sessionId, maxMessages)
  }

  async events(sessionId, maxMessages) {
    return (await this.history(sessionId, maxMessages)).events
  }

  async #lastEnd(sessionId) {
    return (await this.events(sessionId, 2)).findLast(event => event.type === 'turn/end')
  }

  send(sessionId, text) {
    return this.call('session/prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] })
  }

  /** Runs one turn, and throws unless it completes. */
  async say(sessionId, text, ms) {
    const before = (await this.#lastEnd(sessionId))?.seq ?? -1
    await this.send(sessionId, text)
    const { reason } = await until(
      async () => {
        const end = await this.#lastEnd(sessionId)
        // A turn that a crash left open is closed as interrupted, and later hosts do that only on this prompt.
        return end?.seq > before && end.data.reason.kind !== 'interrupted' && end.data
      },
      'the turn to end',
      ms,
    )
    if (reason.kind !== 'completed') {
      throw new Error(`the turn did not complete: ${reason.error?.message ?? reason.kind}`)
    }
  }

  /** Leaves time for a digest, as a person does. On loopback the next prompt would end it. */
  pause(sessionId) {
    return until(async () => !(await this.stats(sessionId)).digesting, 'the digest to end')
  }

  async command(sessionId, line) {
    return (await this.post(...API.command(sessionId, line))).result
  }

  async stats(sessionId) {
    return (await this.fetch(`/context-diet/stats${sessionId ? `?session=${sessionId}` : ''}`)).json()
  }

  async view(sessionId, name, query) {
    const search = new URLSearchParams({ session: sessionId, ...query })
    return (await this.fetch(`/context-diet/view/${name}?${search}`)).json()
  }

  async stop(signal = 'SIGTERM') {
    this.run.child.kill(signal)
    await this.run.done
  }
}
