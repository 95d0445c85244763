import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { globSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { BlockAssembler, createUserMessage } from '@deepseek-ai/dsh-llm'
import { Agent } from './agent.ts'
import { upgradeMessage } from './migrate.ts'
import { releaseOf } from './releases.ts'
import { BatchSession, Session } from './session.ts'

const quarter = text => Math.ceil(text.length / 4)

function priceOfBlock(block) {
  if (block.type === 'tool-result') return priceOf(block.content)
  if (block.type === 'tool-call') return quarter(block.name) + quarter(block.arguments)
  return quarter(block.text ?? JSON.stringify(block))
}

function priceOf(blocks) {
  return blocks.reduce((total, block) => total + 4 + priceOfBlock(block), 0)
}

/**
 * `tokens` is priced by route on these hosts, and only `heuristicTokens` matches the gauge. Here they always differ.
 */
function nodeOf(session, seq) {
  const event = session.log[seq]
  const message = event.type === 'system/message' ? null : session.deriveEventMessage(event)
  const heuristicTokens = message ? 4 + priceOf(message.content) : 0
  return { seq, heuristicTokens, tokens: heuristicTokens + 7 }
}

const total = nodes => nodes.reduce((sum, node) => sum + node.heuristicTokens, 0)

function gaugeOf(session) {
  return session.log.reduce((gauge, { seq, surfaceOp: op }) => {
    if (!op || op === 'append') return gauge + (op ? nodeOf(session, seq).heuristicTokens : 0)
    const { shadowedRange: range, shadowedTokenCount } = session.log[seq - 1].data
    if (!range) return gauge
    assert.deepEqual([range.start, range.end], [op.startSeq, op.endSeq], 'the shadow price is for another range')
    return gauge + nodeOf(session, seq).heuristicTokens - shadowedTokenCount
  }, 0)
}

/** Takes only the newer fields of a definition, and answers with a promise as late hosts do. */
function projections() {
  const definitions = new Map()
  return {
    async register({ key, stateVersion, stateSchema, init, apply, wire }) {
      assert.ok(Number.isSafeInteger(stateVersion) && stateVersion >= 0)
      definitions.set(key, session => {
        const state = session.log.reduce((before, event) => apply(before, event), init(session.header, 0))
        assert.deepEqual(
          stateSchema.parse(JSON.parse(JSON.stringify(state))),
          state,
          "a projection's state must survive the cache",
        )
        return wire?.viewSchema.parse(wire.view(state))
      })
    },
    snapshot: session => ({
      values: Object.defineProperties(
        { contextBreakdown: { messageTokens: gaugeOf(session) } },
        Object.fromEntries([...definitions].map(([key, view]) => [key, { get: () => view(session) }])),
      ),
    }),
  }
}

/** `/compact`: a summary in place of all but the system head and the last message. */
async function compact(ctx, { session }) {
  const shadowedSeqs = session.surface.nodes.slice(1, -1)
  while (session.log[session.surface.nodes[shadowedSeqs.length + 1]]?.type === 'tool/result') shadowedSeqs.pop()
  if (shadowedSeqs.length === 0) return { kind: 'success' }
  const bracket = { compactionId: randomUUID(), turn: null }
  session.append('compaction/start', bracket)
  const assembler = new BlockAssembler()
  const ask = createUserMessage({ content: [{ type: 'text', text: 'Summarise.' }], source: { kind: 'user' } })
  for await (const chunk of ctx.llm.stream({
    ...session.requestHeader().config,
    messages: [ask],
    purpose: 'compaction',
  })) {
    assembler.push(chunk)
  }
  const content = assembler.blocks().filter(block => block.type === 'text')
  if (content.length > 0) {
    const [start, end] = [shadowedSeqs[0], shadowedSeqs.at(-1)]
    session.append('compaction/summary', {
      shadowedRange: { start, end },
      shadowedSeqs,
      shadowedTokenCount: total(shadowedSeqs.map(seq => nodeOf(session, seq))),
    })
    // The host frames a summary with a block before it and one after.
    const summary = createUserMessage({
      content: [{ type: 'text', text: '<summary>' }, ...content, { type: 'text', text: '</summary>' }],
      source: { kind: 'plugin', plugin: 'compact', compactionId: bracket.compactionId },
    })
    session.append('user/message', upgradeMessage(summary, session.format), {
      surfaceOp: { op: 'replace', startSeq: start, endSeq: end },
      sourceEventSeqs: shadowedSeqs,
    })
  }
  session.append('compaction/end', bracket)
  return { kind: 'success' }
}

/** Changes what `ctx.on` does with its options, for every listener that is added from now on. */
function changeListenerOptions({ events }, rule) {
  const { on } = Object.getPrototypeOf(events)
  events.on = function (name, listener, options = {}) {
    assert.equal(typeof options, 'object', 'the options of a listener are an object')
    return on.call(this, name, listener, rule === 'ignored' ? {} : options)
  }
}

/**
 * Puts doubles of the session store, loop, meter and projections of log format `version` beside the real LLM, tool and
 * command services. The host's option `release` says which DSH they play: see `releaseOf`.
 */
export function mountDouble({ ctx, root, options: hostOptions }, version) {
  const release = releaseOf(version, hostOptions?.release)
  if (release.listenerOptions !== 'any') changeListenerOptions(ctx, release.listenerOptions)
  const Log = release.batches ? BatchSession : Session
  const live = new Map()
  const path = id => join(root, `${encodeURIComponent(id)}.v${version}.json`)
  const stored = id => JSON.parse(readFileSync(path(id), 'utf8'))
  const flush = async session =>
    writeFileSync(path(session.id), JSON.stringify({ header: session.header, events: session.log }))

  class HostSession extends Log {
    static create(id, seed) {
      return new HostSession({ version, id, createdAt: Date.now() }, seed)
    }
  }

  function start(header, events, { agentOptions, setup }) {
    const session = new HostSession(header, events, (...args) => ctx.emit('session/event', ...args))
    const agent = new Agent(ctx, session, agentOptions, release)
    setup(agent.ctx)
    live.set(session.id, session)
    return {
      agent,
      async dispose() {
        await flush(session)
        live.delete(session.id)
        ctx.emit('session/disposed', session)
      },
    }
  }

  ctx.provide('sessions', { get: id => live.get(id), flush })
  ctx.provide('sessionProjections', projections())
  ctx.provide('agents', {
    create: async options => start({ version, id: options.sessionId, createdAt: Date.now() }, options.seed, options),
    resume: async options =>
      start(stored(options.resumeSessionId).header, stored(options.resumeSessionId).events, options),
  })
  ctx.provide('sessionPersistence', {
    async list() {
      const logs = globSync(join(root, `*.v${version}.json`)).map(file => JSON.parse(readFileSync(file, 'utf8')))
      return logs.map(({ header, events }) => ({ header, revision: String(events.length) }))
    },
    async open(id, access) {
      assert.equal(access, 'read')
      const { header, events } = stored(id)
      return { header, read: async () => ({ events }), close: async () => {} }
    },
  })
  ctx.provide('tokenMeter', {
    measure(session) {
      const nodes = session.surface.nodes.map(seq => nodeOf(session, seq))
      return { nodes, surfaceTokens: total(nodes) }
    },
  })
  ctx.commands.register({ name: 'compact', description: 'Compact', handler: ({ agent }) => compact(ctx, agent) })
  ctx.on('llm/stream', (options, next) => {
    const whole = options.messages[0].role === 'system'
    assert.ok(!whole || options.system === undefined, 'the system prompt would go twice')
    assert.ok(
      version < 4 ||
        ((!whole || options.toolHistory) && options.messages.every(message => message.source.kind !== 'plugin')),
      'not a format-4 request',
    )
    return next()
  })
}
