import { checkOldSource, messageOf } from './session.ts'

const RENAMED = {
  '@deepseek-ai/dsh-system-prompt': 'runtime-context',
  compact: 'compact-checkpoint',
  schedule: 'schedule',
}

/** A format-0 message as `format` spells it. */
export function upgradeMessage(message, format) {
  if (format === 3) return message
  const { plugin, ...source } = message.source
  if (plugin) source.kind = message.role === 'system' ? 'system-prompt' : (RENAMED[plugin] ?? `plugin:${plugin}`)
  const [block] = message.content
  return block?.type === 'tool-result'
    ? {
        id: message.id,
        role: 'tool',
        source,
        toolCallId: block.toolCallId,
        content: block.content,
        isError: block.isError === true,
      }
    : { ...message, source }
}

export const systemMessage = (id, text) => ({
  id,
  role: 'system',
  content: text ? [{ type: 'text', text }] : [],
  source: { kind: 'plugin', plugin: '@deepseek-ai/dsh-system-prompt' },
})

/**
 * What a host upgrade does to a format-0 log: it drops the stream chunks, adds the system node, and so renumbers
 * every seq. It remaps ops and ranges, and touches no text. It throws where the host's migration would refuse.
 */
export function migrate(events, format) {
  const migrated = []
  const seqs = new Map()
  const moved = seq => {
    if (!seqs.has(seq)) throw new Error(`migration: event ${seq} is cited, and is a stream chunk`)
    return seqs.get(seq)
  }
  let system = events.find(event => event.type === 'request/header')?.data.header.system ?? ''
  for (const { type, seq, time, surfaceOp, sourceEventSeqs, ...event } of events) {
    if (type === 'assistant/chunk') continue
    let { data } = event
    const next = { type, seq: migrated.length, time }
    if (surfaceOp) {
      checkOldSource(messageOf({ type, data }).source)
      const message = upgradeMessage(messageOf({ type, data }), format)
      data =
        type === 'user/message' ? message : { ...data, message, ...(type === 'assistant/message' && { stream: [] }) }
      next.surfaceOp =
        surfaceOp === 'append'
          ? surfaceOp
          : { op: 'replace', startSeq: moved(surfaceOp.start), endSeq: moved(surfaceOp.end) }
      if (sourceEventSeqs && type !== 'assistant/message') next.sourceEventSeqs = sourceEventSeqs.map(moved)
    }
    if (data.shadowedRange) {
      data = {
        ...data,
        shadowedRange: { start: moved(data.shadowedRange.start), end: moved(data.shadowedRange.end) },
        shadowedSeqs: data.shadowedSeqs.map(moved),
      }
    }
    if (type === 'request/header') {
      const { system: _system, ...header } = data.header
      data = { ...data, header }
    }
    seqs.set(seq, next.seq)
    migrated.push({ ...next, data })
    if (type === 'step/start' && system !== undefined) {
      migrated.push({
        type: 'system/message',
        seq: migrated.length,
        time,
        surfaceOp: 'append',
        data: { ...data, message: upgradeMessage(systemMessage('system', system), format) },
      })
      system = undefined
    }
  }
  return migrated
}
