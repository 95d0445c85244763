import assert from 'node:assert/strict'
import { isDeepStrictEqual } from 'node:util'

/**
 * A session of log format 3 or 4, written from the rules in DSH's source. It is stricter than the host in one way:
 * what the host would accept on append and refuse when it stores or next loads the log, this refuses at once.
 */
const ROLES = {
  'user/message': 'user',
  'assistant/message': 'assistant',
  'system/message': 'system',
  'developer/message': 'developer',
}
const LOG_ONLY = [
  'turn/start',
  'turn/end',
  'step/start',
  'step/end',
  'tool/call',
  'tool/ptc-dispatch',
  'request/header',
  'request/context',
  'compaction/start',
  'compaction/summary',
  'compaction/end',
  'compaction/prune',
  'command/run',
  'command/done',
  'session/end-seed',
  'session/title',
  'agent/inbox/spliced',
  'working-directory/change',
]
const KINDS = [
  'user',
  'plugin',
  'model',
  'tool',
  'agent-instructions',
  'session-reference',
  'goal',
  'skill-invocation',
  'skill-catalog',
  'coordinator',
  'subagent-report',
  'subagent-settled',
  'agent-message',
]

const keys = value => Object.keys(value).sort()

export const messageOf = ({ type, data }) => (type === 'user/message' ? data : data.message)

function freeze(value) {
  if (value && typeof value === 'object') Object.values(Object.freeze(value)).forEach(freeze)
  return value
}

/** The rule for sources that a log must meet to be migrated to format 3. */
export function checkOldSource(source) {
  assert.ok(KINDS.includes(source.kind), `source kind ${source.kind} is not known`)
  if (source.kind !== 'plugin') return
  const allowed = [
    'kind',
    'plugin',
    'form',
    ...({ snapshot: ['sections'], notice: ['summary'] }[source.form] ?? []),
    ...(source.plugin === 'compact' ? ['compactionId', 'sourceCommandId'] : []),
  ]
  assert.ok(
    source.plugin && keys(source).every(key => allowed.includes(key)),
    `a plugin source may not hold ${keys(source)}`,
  )
  if (source.form === 'snapshot') {
    assert.ok(
      source.sections.every(section => isDeepStrictEqual(keys(section), ['name', 'text']) && section.name),
      'a section is a name and a text',
    )
  }
}

function checkMessage(format, event) {
  const message = messageOf(event)
  const result = event.type === 'tool/result'
  assert.ok(
    typeof message.id === 'string' && message.id && message.source.kind && Array.isArray(message.content),
    'a message needs an id, a source and content',
  )
  const resultRole = format === 3 ? 'user' : 'tool'
  assert.equal(message.role, result ? resultRole : ROLES[event.type], 'wrong role')
  const wrapped = message.content.some(block => block.type === 'tool-result')
  if (format === 3) {
    checkOldSource(message.source)
    assert.ok(
      event.type !== 'developer/message' && wrapped === result && (!result || message.content.length === 1),
      'a result is one tool-result block',
    )
    assert.deepEqual(keys(message), ['content', 'id', 'role', 'source'])
  } else {
    assert.ok(message.source.kind !== 'plugin', 'format 4 needs a source kind that its producer owns')
    assert.ok(
      !wrapped && (!result || message.toolCallId === message.source.callId),
      'a result is flat, and names its call',
    )
  }
}

export class Session {
  /** For the tests and the doubles. Real sessions of these formats have no `events`. */
  log = []
  surface = { nodes: [], replaceGeneration: 0 }
  #turn = false
  #compacting = false
  #publishing = false
  #latest = {}

  constructor(header, stored, publish = () => {}) {
    Object.assign(this, { header, id: header.id, format: Math.min(header.version, 4), publish })
    if (this.format === 4) this.toolHistory = () => ({ tools: this.requestHeader()?.tools ?? [], updates: [] })
    for (const event of stored ?? []) this.#admit(event)
    if (stored) this.#admit({ type: 'session/end-seed', seq: this.seq, time: Date.now(), data: {} })
  }

  get seq() {
    return this.log.length
  }

  snapshotEvents(from = 0, to = this.seq) {
    return Object.freeze(this.log.slice(from, to))
  }

  requestHeader() {
    return this.#latest['request/header']?.data.header
  }

  deriveEventMessage(event) {
    const message = event.surfaceOp ? messageOf(event) : null
    return message?.content.length === 0 && event.type !== 'user/message' ? null : message
  }

  deriveMessages() {
    return this.surface.nodes.map(seq => this.deriveEventMessage(this.log[seq])).filter(Boolean)
  }

  /** The seq of the latest event of this type, or -1. */
  latestSeq(type) {
    return this.#latest[type]?.seq ?? -1
  }

  append(type, data, intent) {
    return this.appendTogether([[type, data, intent]])[0]
  }

  /** Admits every entry or none. Observers hear of the first when the last is in the log. */
  protected appendTogether(entries) {
    assert.ok(!this.#publishing, 'append cannot re-enter')
    const restore = entries.length > 1 ? this.#checkpoint() : undefined
    const start = this.seq
    try {
      for (const [type, data, intent] of entries) {
        const given = { type, seq: this.seq, time: Date.now(), data, ...intent }
        const event = JSON.parse(JSON.stringify(given))
        assert.ok(isDeepStrictEqual(event, given), `${type} is not lossless JSON`)
        this.#admit(event)
      }
    } catch (error) {
      restore?.()
      throw error
    }
    const events = this.log.slice(start)
    this.#publishing = true
    try {
      for (const event of events) this.publish(this, event)
    } finally {
      this.#publishing = false
    }
    return events
  }

  #checkpoint() {
    const { seq } = this
    const surface = structuredClone(this.surface)
    const flags = [this.#turn, this.#compacting, { ...this.#latest }]
    return () => {
      this.log.length = seq
      Object.assign(this.surface, surface)
      ;[this.#turn, this.#compacting, this.#latest] = flags
    }
  }

  #slice(start, end) {
    const { nodes } = this.surface
    const [from, to] = [nodes.indexOf(start), nodes.indexOf(end)]
    assert.ok(from >= 0 && to >= from, `${start}-${end} is not a range of the surface`)
    return nodes.slice(from, to + 1)
  }

  #admit(event) {
    const { type, data, surfaceOp: op, sourceEventSeqs: cited } = event
    assert.equal(event.seq, this.seq, 'seqs are dense')
    assert.ok(
      keys(event).every(key => /^(?:type|seq|time|data|surfaceOp|sourceEventSeqs)$/.test(key)),
      'unknown envelope key',
    )
    if (type in ROLES || type === 'tool/result') {
      checkMessage(this.format, event)
      assert.ok(
        !cited ||
          (type !== 'assistant/message' &&
            cited.length > 0 &&
            new Set(cited).size === cited.length &&
            cited.every(seq => seq < event.seq)),
        'bad sourceEventSeqs',
      )
      if (op === 'append') this.surface.nodes.push(event.seq)
      else this.#replace(event)
    } else {
      assert.ok(LOG_ONLY.includes(type) && !op && !cited, `${type} is unknown, or cannot touch the surface`)
    }
    if (type === 'compaction/prune' || type === 'compaction/summary') {
      assert.deepEqual(keys(data.shadowedRange), ['end', 'start'])
      assert.deepEqual(
        data.shadowedSeqs,
        this.#slice(data.shadowedRange.start, data.shadowedRange.end),
        'a shadow price names exactly its stretch of the surface',
      )
      assert.ok(
        this.log[data.shadowedSeqs[0]].type !== 'system/message' || data.shadowedSeqs[0] !== this.surface.nodes[0],
        'the system head is protected',
      )
    }
    if (type === 'request/header') assert.ok(!('system' in data.header), 'the header holds no system prompt')
    if (type.startsWith('turn/')) {
      assert.ok(!this.#compacting, 'a turn cannot cross a compaction')
      this.#turn = type === 'turn/start'
    }
    if (/^compaction\/(?:start|end)$|end-seed/.test(type)) this.#compacting = type === 'compaction/start'
    this.#latest[type] = event
    this.log.push(freeze(event))
  }

  #replace({ type, seq, data, surfaceOp: op, sourceEventSeqs: cited = [] }) {
    assert.deepEqual(keys(op ?? {}), ['endSeq', 'op', 'startSeq'], 'a replace has exactly op, startSeq and endSeq')
    const { nodes } = this.surface
    const shadowed = this.#slice(op.startSeq, op.endSeq)
    const first = this.log[shadowed[0]]
    assert.ok(
      shadowed.every(node => cited.includes(node)),
      'a replace cites all that it shadows',
    )
    if (first.type === 'system/message' && first.seq === nodes[0]) {
      assert.ok(type === 'system/message' && shadowed.length === 1, 'the system head is protected')
    }
    if (type === 'tool/result') {
      const hollow = ({ message, ...rest }) => ({
        ...rest,
        message: { ...message, content: this.format === 3 ? { ...message.content[0], content: null } : null },
      })
      assert.ok(
        this.#turn && shadowed.length === 1 && first.type === type,
        'a result replaces one result, inside a turn',
      )
      assert.deepEqual(hollow(data), hollow(first.data), 'a result may change only its content')
    }
    nodes.splice(nodes.indexOf(op.startSeq), shadowed.length, seq)
    this.surface.replaceGeneration++
  }
}

/** A session of later 0.2, whose `append` also takes a list. */
export class BatchSession extends Session {
  /** On the host it names the event that is being published. Only its presence is played. */
  get currentBatchPublication() {
    return undefined
  }

  append(type, data, intent) {
    return Array.isArray(type) ? this.appendTogether(type) : super.append(type, data, intent)
  }
}
