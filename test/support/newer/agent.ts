import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { BlockAssembler, createToolResultMessage, createUserMessage } from '@deepseek-ai/dsh-llm'
import { joinContextSections, renderContextSections } from '@deepseek-ai/dsh-system-prompt'
import { upgradeMessage } from './migrate.ts'
import { writeCollapsed, writeDeltas } from './system.ts'

/** The agent loop of the newer hosts, with their order of events and hooks. */
export class Agent {
  #steering = []
  #idle = Promise.resolve()
  #controller = new AbortController()
  #generation = 0
  /** The route that the agent's own listener chose for this step. */
  #selected = {}
  /** Listeners of this agent alone, which run inside those of the root. */
  #own = {}
  ctx = {
    on: (name, listener) => {
      this.#own[name] = listener
    },
  }

  constructor(root, session, options, release) {
    Object.assign(this, { root, session, options, release, id: session.id })
  }

  followup(message) {
    this.#idle = this.#idle.then(() => this.#turn(message))
  }

  steer(message) {
    this.#steering.push(message)
  }

  inject(message) {
    this.steer(message)
  }

  get inbox() {
    return { nextStep: this.#steering }
  }

  cancel(reason, { keepInbox } = {}) {
    if (!keepInbox) this.#steering = []
    this.#controller.abort(reason)
  }

  whenIdle() {
    return this.#idle
  }

  #waterfall(name, payload, last) {
    const given = { ...payload, agent: this, signal: this.#controller.signal }
    return this.root.waterfall(name, given, async () =>
      this.#own[name] ? this.#own[name](given, async () => last) : last,
    )
  }

  #spell(message) {
    return upgradeMessage(message, this.session.format)
  }

  #nodes(type) {
    return this.session.surface.nodes.map(seq => this.session.log[seq]).filter(event => event.type === type)
  }

  async #turn(opening) {
    const { session } = this
    const { signal } = (this.#controller = new AbortController())
    const turn = (session.log.findLast(event => event.type === 'turn/start')?.data.turn ?? 0) + 1
    let reason = { kind: 'completed' }
    session.append('turn/start', { turn })
    try {
      for (let step = 1, more = true; more; step++) {
        more = await this.#step({ turn, step }, [...this.#steering.splice(0), ...(step === 1 ? [opening] : [])])
        signal.throwIfAborted()
        if (!more && this.#steering.length === 0) {
          await this.root.serial('agent/turn-stopping', { agent: this, turn, signal })
        }
        more ||= this.#steering.length > 0
      }
    } catch (error) {
      reason = signal.aborted
        ? { kind: 'aborted', reason: signal.reason }
        : { kind: 'error', error: error.failure ?? { code: 'UNKNOWN', message: error.stack } }
    }
    session.append('turn/end', { turn, reason })
  }

  async #assemble() {
    const context = { agent: this, scope: this }
    const base = await this.root.systemPrompt.assemble({})
    return this.root.waterfall('system-prompt/assemble', base, context, async () => {
      const assembly = await this.#own['system-prompt/assemble'](base, context, async () => base)
      this.#selected = assembly.variables
      return assembly
    })
  }

  async #step(position, claimed) {
    const { session } = this
    const assembly = await this.#assemble()
    const sections = renderContextSections(assembly)
    const context = this.#spell(
      createUserMessage({
        content: [{ type: 'text', text: joinContextSections(sections) }],
        source: { kind: 'plugin', plugin: '@deepseek-ai/dsh-system-prompt', form: 'snapshot', sections },
      }),
    )
    const current = this.#nodes('user/message').findLast(
      ({ data }) => data.source.kind === context.source.kind && data.source.plugin === context.source.plugin,
    )
    const fresh = sections.length > 0 && !isDeepStrictEqual(current?.data.content, context.content)
    const { provider = this.options.provider, model = this.options.model } = this.#selected
    const { messages } = await this.#waterfall(
      'agent/pre-step',
      { ...position, messages: claimed, ...(this.release.namesRoute && { modelSelection: { provider, model } }) },
      { kind: 'enter', messages: fresh ? [...claimed, context] : claimed },
    )
    this.#controller.signal.throwIfAborted()
    session.append('step/start', position)
    try {
      this.#system(position, assembly)
      for (const message of messages) session.append('user/message', this.#spell(message), { surfaceOp: 'append' })
      const calls = await this.#request(position, assembly.tools)
      for (const { id: callId, name, arguments: args } of calls) {
        const call = session.append('tool/call', { ...position, callId, name, arguments: args })
        const { content, isError } = await this.root.tools.execute({
          callId,
          name,
          arguments: JSON.parse(args),
          agent: this,
          signal: this.#controller.signal,
        })
        session.append(
          'tool/result',
          { ...position, message: this.#spell(createToolResultMessage({ callId, content, isError })) },
          { surfaceOp: 'append', sourceEventSeqs: [call.seq] },
        )
      }
      return calls.length > 0
    } finally {
      session.append('step/end', position)
    }
  }

  #system(position, assembly) {
    const { session } = this
    if (this.release.system === 'deltas') writeDeltas(session, position, assembly)
    else writeCollapsed(session, position, assembly, session.surface.replaceGeneration !== this.#generation)
  }

  /** Tells the listeners how a request ended. @returns whether they want it made again. */
  async #report(position, finish) {
    const { failure } = finish
    let action
    for (const name of this.release.retryEvents) {
      if (name === 'agent/request-finish') action = await this.#waterfall(name, { ...position, finish })
      else if (failure) action = await this.#waterfall(name, { ...position, failure })
    }
    return action?.kind === 'retry'
  }

  async #request(position, tools) {
    const { session, root } = this
    const { signal } = this.#controller
    for (;;) {
      const config = await this.#waterfall('agent/request', position, this.options)
      const [before, header] = [session.requestHeader(), { config, ...(tools.length > 0 && { tools }) }]
      if (session.surface.replaceGeneration !== this.#generation || !isDeepStrictEqual(before, header)) {
        const { seq } = session.append('request/header', { header, reason: before ? 'series' : 'initial' })
        const added =
          session.format === 4 && before
            ? tools.filter(tool => !before.tools?.some(({ name }) => name === tool.name))
            : []
        const content = added.map(tool => ({ type: 'tool-addition', toolName: tool.name }))
        if (added.length > 0) {
          session.append(
            'developer/message',
            {
              ...position,
              headerSeq: seq,
              message: { id: randomUUID(), role: 'developer', content, source: { kind: 'tool-registry' } },
            },
            { surfaceOp: 'append' },
          )
        }
        const { provider, model } = config
        session.append('request/context', {
          provider,
          model,
          ...(await root.llm.resolveModelInfo(provider, model)).context,
        })
        this.#generation = session.surface.replaceGeneration
      }
      const assembler = new BlockAssembler()
      for await (const chunk of root.llm.stream({
        ...config,
        tools,
        messages: session.deriveMessages(),
        toolHistory: session.toolHistory?.(),
        sessionId: session.id,
        signal,
      })) {
        assembler.push(chunk)
      }
      if (signal.aborted) await this.#report(position, { kind: 'aborted' })
      signal.throwIfAborted()
      const { failure } = assembler.finish
      if (await this.#report(position, assembler.finish)) continue
      if (!failure) {
        const message = {
          id: randomUUID(),
          role: 'assistant',
          content: assembler.blocks(),
          source: {
            kind: 'model',
            provider: config.provider,
            model: config.model,
            ...(assembler.replayState && { replayState: assembler.replayState }),
          },
        }
        session.append(
          'assistant/message',
          { ...position, message, stream: [], ...(assembler.usage && { usage: assembler.usage }) },
          { surfaceOp: 'append' },
        )
        return message.content.filter(block => block.type === 'tool-call')
      }
      throw Object.assign(new Error(failure.message), { failure })
    }
  }
}
