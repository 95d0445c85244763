import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'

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

/** The real `dsh web` on loopback, driven through its own API. */
export class Web {
  static async start(cli, ...flags) {
    const run = cli.spawn('web', '--no-open', ...(flags.includes('--port') ? flags : ['--port', '0', ...flags]))
    const [url] = await until(
      () => {
        if (run.child.exitCode !== null) throw new Error(`dsh web stopped:\n${run.output}`)
        return /http:\/\/127\.0\.0\.1:\d+/.exec(run.output)
      },
      () => `dsh web to start:\n${run.output}`,
    )
    const web = Object.assign(new Web(), { cli, run, url })
    web.workspace = (
      await until(() => web.call('workspace.create', { path: cli.workspace }).catch(() => undefined), 'the API')
    ).workspace
    await until(
      async () => (await fetch(`${url}/context-diet/stats`)).headers.get('content-type')?.includes('json'),
      "the plugin's route",
    )
    return web
  }

  async call(method, payload) {
    const response = await fetch(`${this.url}/api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    })
    const { result } = await response.json()
    if (!result.ok) throw new Error(`${method}: ${JSON.stringify(result.error)}`)
    return result.value
  }

  async create(title, options) {
    const { sessionId } = await this.call('session.create', { workspaceId: this.workspace.workspaceId, ...options })
    await this.call('session.rename', { sessionId, title })
    return sessionId
  }

  async events(sessionId, maxMessages = 100_000) {
    return (await this.call('session.history', { sessionId, maxMessages })).events.map(entry => entry.event)
  }

  async #lastEnd(sessionId) {
    return (await this.events(sessionId, 2)).findLast(event => event.type === 'turn/end')
  }

  send(sessionId, text) {
    return this.call('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] })
  }

  /** Runs one turn, and throws unless it completes. */
  async say(sessionId, text, ms) {
    const before = (await this.#lastEnd(sessionId))?.seq ?? -1
    await this.send(sessionId, text)
    const { reason } = await until(
      async () => {
        const end = await this.#lastEnd(sessionId)
        return end?.seq > before && end.data
      },
      'the turn to end',
      ms,
    )
    if (reason.kind !== 'completed') {
      throw new Error(`the turn did not complete: ${reason.error?.message ?? reason.kind}`)
    }
  }

  async command(sessionId, line) {
    return (await this.call('commands/execute', { args: { agentId: sessionId, line, images: [] } })).result
  }

  async stats(sessionId) {
    return (await fetch(`${this.url}/context-diet/stats${sessionId ? `?session=${sessionId}` : ''}`)).json()
  }

  async view(sessionId, name, query) {
    const search = new URLSearchParams({ session: sessionId, ...query })
    return (await fetch(`${this.url}/context-diet/view/${name}?${search}`)).json()
  }

  async stop(signal = 'SIGTERM') {
    this.run.child.kill(signal)
    await this.run.done
  }
}
