import { randomUUID } from 'node:crypto'
import { globSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { Context } from '@deepseek-ai/cordis'
import { installModelSelection } from '@deepseek-ai/dsh-agent'
import { createUserMessage } from '@deepseek-ai/dsh-llm'
import * as steady from '../../index.ts'
import { ScriptedAdapter } from './adapter.ts'
import { DSH } from './dsh/current.js'
import { releaseOf } from './dsh/releases.js'
import { MODELS, Provider } from './provider.ts'
import { scratch } from './scratch.ts'
import { filler, prose } from './text.ts'

export const userMessage = (text, source = { kind: 'user' }) =>
  createUserMessage({ content: typeof text === 'string' ? [{ type: 'text', text }] : text, source })

/** The log format of the DSH under test. */
export const FORMAT = DSH.format

/** The options of a test that needs what DSH has only from this release on. */
export const since = name => ({ skip: FORMAT < releaseOf(name).format && `it needs DSH ${name}` })

/** The source of a message from the plugin called `name`, as the DSH under test spells it. */
export const pluginSource = name => (FORMAT >= 4 ? { kind: `plugin:${name}` } : { kind: 'plugin', plugin: name })

/** A config under which a few turns of `work` reach the ceiling of 15,000 tokens. */
export const SMALL = { qualityWindowTokens: 20_000 }
/** Likewise, with a digest after each turn. */
export const EAGER = { ...SMALL, activationThresholdTokens: 0, digest: { everyTurns: 1 } }

export const run = (chat, input) => chat.command(`/context-steady ${input}`)

/** One conversation on the real loop. */
export class Chat {
  /** What the model does next in this conversation: replies, or functions of the request. After them it says "Done." */
  replies = []
  selection

  get session() {
    return this.agent.session
  }

  get events() {
    return this.session.events ?? this.session.snapshotEvents()
  }

  /** The reasons of the turns that did not complete. */
  get failures() {
    return this.events
      .filter(event => event.type === 'turn/end' && event.data.reason.kind !== 'completed')
      .map(event => event.data.reason)
  }

  get replacements() {
    return this.events.filter(event => event.surfaceOp?.op === 'replace')
  }

  get packets() {
    return this.replacements.filter(event => event.data.source?.sections?.[0]?.name === 'dshcs:record')
  }

  get stubs() {
    return this.replacements.filter(
      event =>
        event.type === 'tool/result' && JSON.stringify(event.data.message.content).includes('[context-steady stub'),
    )
  }

  /** Runs one turn. */
  async say(text, replies = [], source) {
    this.replies = [...replies]
    this.agent.followup(userMessage(text, source))
    await this.agent.whenIdle()
  }

  /** Runs `turns` turns, in each of which a tool prints `chars` characters. */
  async work(turns, chars = 8000) {
    for (let done = 0; done < turns; done++) {
      const seed = ++this.host.seed
      await this.say(`Go on with part ${seed}.`, [emit({ chars, seed }), { text: `Part ${seed} is done.` }])
    }
  }

  /** Works until there is one more packet. */
  async fold(chars) {
    const before = this.packets.length
    for (let turns = 0; this.packets.length === before; turns++) {
      if (turns > 150) throw new Error(`no fold in 150 turns: ${JSON.stringify(await this.status())}`)
      await this.work(1, chars)
    }
  }

  /** Calls one of our tools as the model would, through the host's tool runtime. */
  async tool(name, args = {}) {
    const result = await this.host.ctx.tools.execute({
      callId: randomUUID(),
      name: `context_steady_${name}`,
      arguments: args,
      agent: this.agent,
      signal: new AbortController().signal,
    })
    const text = result.content.map(block => block.text).join('')
    if (result.isError) throw new Error(text)
    return text
  }

  async status() {
    return JSON.parse(await this.tool('status'))
  }

  /** Every page behind a ref, joined. */
  async expandAll(ref, maxChars) {
    let text = ''
    for (let offset = 0; ;) {
      const page = await this.tool('expand', { ref, offset, ...(maxChars && { maxChars }) })
      const more = /\n\[more: offset (\d+)\]$/.exec(page)
      text += more ? page.slice(0, more.index) : page
      if (!more) return text
      offset = Number(more[1])
    }
  }

  async command(line) {
    return (await this.host.ctx.commands.execute(this.agent, line, [], new AbortController().signal)).result
  }

  /** The host's context gauge, and its meter. */
  get gauge() {
    const { sessionProjections, tokenMeter } = this.host.ctx
    const { messageTokens, systemTokens } = sessionProjections.snapshot(this.session).values.contextBreakdown
    // From format 3 on the system prompt is on the surface, and the gauge counts it apart.
    return [messageTokens + (FORMAT > 0 ? systemTokens : 0), tokenMeter.measure(this.session).surfaceTokens]
  }

  async close() {
    this.host.chats.delete(this.id)
    await this.handle.dispose()
  }
}

/**
 * A reply that calls the test tool once for each of `outputs`: `{ chars, seed }`, `{ text }` or `{ key }`, with `fail`
 * or `image`.
 */
export const emit = (...outputs) => ({ calls: outputs.map(({ tool = 'emit', ...args }) => ({ name: tool, args })) })

/** The real DSH loop in this process, with only the model scripted. */
export class Host {
  chats = new Map()
  /** Texts that the test tool prints by `key`, so that they are not in the call. */
  texts = {}
  seed = 0

  /**
   * @param options - `config` for the plugin, or `plugin: false`; `native` compaction's config, or false; `storage`;
   *   `root` to share with an earlier host; `windows` by model; the `scripted` providers' ids;
   *   and what `Provider` takes, or a `provider`.
   */
  static async start(options = {}) {
    const host = new Host()
    const { config = {}, plugin = steady, root = scratch(), storage = false, systemTokens = 200 } = options
    const ctx = new Context()
    const provider = options.provider ?? new Provider(options)
    provider.script =
      options.script ??
      (request => {
        const reply = host.chats.get(request.sessionId)?.replies.shift() ?? { text: 'Done.' }
        return typeof reply === 'function' ? reply(request) : reply
      })
    Object.assign(host, { ctx, provider, root, options })

    await host.mount('llm')
    await host.mount('system-prompt', { [FORMAT === 0 ? 'persona' : 'personaPrefix']: filler(systemTokens) })
    for (const name of ['tools', 'commands']) await host.mount(name)
    await host.#mountLoop(options)
    if (storage) {
      await host.mount('storage')
      await host.mount('storage-json', { root: join(root, 'storages') })
      await host.mount('storage-domain', { backend: 'json' })
    }
    ctx.llm.registerAdapter(
      options.scripted ?? ['deepseek-official', 'anthropic'],
      new ScriptedAdapter(provider, options.windows),
    )
    if (options.tools !== false) {
      for (const name of ['emit', 'other', 'skill']) host.tool(name, args => host.#print(args))
    }
    await options.before?.(host)
    if (plugin) await host.load(config, plugin)
    return host
  }

  async #mountLoop({ native = {}, invariants = true, persistence = true, compression = 'none' }) {
    for (const name of ['session', 'session-projection', 'agent']) await this.mount(name)
    if (persistence) {
      await this.mount('session-persistence-jsonl', { root: join(this.root, 'sessions'), compression })
    }
    await this.mount('agent-loop', { agents: [] })
    await this.mount('token-meter')
    if (native) {
      await this.mount('compaction-tool-result-pruner')
      await this.mount('compaction-basic', native)
      await this.mount('command-compact')
    }
    // Format 4 has no such plugins.
    if (!invariants || FORMAT >= 4) return
    await this.mount('invariants')
    const checked = ['llm', 'session', 'agent', 'agent-loop', 'tools', 'commands', 'compaction']
    for (const name of FORMAT === 0 ? [...checked, 'token-meter'] : checked) await this.mount(`${name}/invariant`)
  }

  /** Mounts DSH's own file service and file tools. */
  async mountFiles(cwd = this.root) {
    await this.mount('fs-local', { cwd })
    if (FORMAT >= 4) await this.mount('working-directory', {})
    await this.mount('tool-fs', {})
  }

  /** Mounts what DSH's `run_code` needs. From 0.2 on a program runs in a sandboxed process. */
  async mountPrograms() {
    if (FORMAT < 4) return this.mount('code-runtime-worker-thread')
    await this.mountFiles()
    for (const name of ['subprocess-local', 'sandbox-local']) await this.mount(name)
    await this.mount('sandbox-policy', { mode: 'workspace-write', workspaceRoot: this.root })
    await this.mount('ptc-runtime-node')
  }

  async mount(name, config) {
    const module = await import(`@deepseek-ai/dsh-${name}`)
    await this.ctx.plugin(module.default ?? module, config)
  }

  async load(config = this.options.config ?? {}, plugin = steady) {
    this.fiber = this.ctx.plugin(plugin, config)
    await this.fiber
  }

  #print({ key, text = this.texts[key], chars, seed, fail, image }) {
    const attachment = {
      attachmentId: 'sha256:0a1b',
      mediaType: 'image/png',
      bytes: 90,
      width: 4,
      height: 4,
      name: 'chart.png',
    }
    return {
      blocks: [{ type: 'text', text: text ?? prose(chars, seed) }, ...(image ? [{ type: 'image', attachment }] : [])],
      isError: fail,
    }
  }

  /** Registers a tool whose `run` returns `{ blocks, isError }`, which reach the log unchanged. */
  tool(name, run) {
    const failures = new Map()
    this.ctx.tools.register({
      name,
      description: name,
      parameters: { type: 'object', properties: {} },
      output: { schema: {}, render: (_args, blocks) => blocks },
      isConcurrencySafe: () => true,
      finalizeContent: exec => failures.get(exec.callId),
      async execute(args, exec) {
        const { blocks, isError } = await run(args, exec)
        if (!isError) return blocks
        failures.set(exec.callId, blocks)
        throw new Error('failed')
      },
    })
  }

  async #open(id, route, open) {
    const { provider, model } = MODELS[route] ?? route
    const chat = Object.assign(new Chat(), { id, host: this, selection: { current: { provider, model } } })
    this.chats.set(id, chat)
    chat.handle = await open({
      agentOptions: { provider, model },
      setup: ctx => void installModelSelection(ctx, chat.selection),
    })
    chat.agent = chat.handle.agent
    return chat
  }

  chat({ route = 'flash', id = `session-${randomUUID()}`, inherited, meta } = {}) {
    return this.#open(id, route, options =>
      this.ctx.agents.create({ ...options, ...inherited, sessionId: id, meta: { cwd: this.root, ...meta } }),
    )
  }

  resume(id, route = 'flash') {
    return this.#open(id, route, options => this.ctx.agents.resume({ ...options, resumeSessionId: id }))
  }

  fork(chat, meta) {
    const seed = [...chat.events]
    const parentSession = chat.id
    if (FORMAT === 0) {
      return this.chat({ inherited: { seed }, meta: { ...meta, parentSession, seedLength: seed.length } })
    }
    return this.chat({
      inherited: { seed, inheritedEventCount: seed.length },
      meta: { ...meta, parentSession, isSeeded: true },
    })
  }

  async stop() {
    if (this.stopped) return
    this.stopped = true
    for (const chat of this.chats.values()) {
      if (this.options.persistence !== false) await this.ctx.sessions.flush(chat.session)
      await chat.close()
    }
    await this.fiber?.dispose()
    await this.ctx.fiber.dispose()
  }

  /** Stops, and starts a new host on the same files and the same provider. */
  async restart(changes = {}) {
    await this.stop()
    return Object.assign(await Host.start({ ...this.options, root: this.root, provider: this.provider, ...changes }), {
      seed: this.seed,
      texts: this.texts,
    })
  }
}

/** A host and one conversation on it, stopped when the test ends. */
export async function open(t, options = {}) {
  const host = await Host.start(options)
  t.after(() => host.stop())
  return { host, provider: host.provider, chat: await host.chat(options) }
}

/** The same conversation after a restart. */
export async function reopen(t, chat, changes) {
  const host = await chat.host.restart(changes)
  t.after(() => host.stop())
  return host.resume(chat.id, host.options.route)
}

/** Lets background work that needs no timer finish. */
export const settle = () => new Promise(resolve => setTimeout(resolve, 5))

/** Ends a conversation, and leaves its log in the store. */
export async function store(chat) {
  await chat.host.ctx.sessions.flush(chat.session)
  await chat.close()
}

/** Deletes a conversation as a plugin for that does, since DSH itself has no call for it. */
export async function erase(chat) {
  if (chat.host.chats.has(chat.id)) await store(chat)
  for (const folder of globSync(`sessions/*/*${chat.id}*`, { cwd: chat.host.root })) {
    rmSync(join(chat.host.root, folder), { recursive: true })
  }
}
