import { zstdDecompressSync } from 'node:zlib'
import { decode } from '../../src/host/log/decode.ts'
import { dialectOf } from '../../src/host/log/dialect.ts'

/** DSH appends one zstd frame for each batch of lines, and Node reads one frame a call. */
export function decompress(bytes, fail) {
  const frames = []
  const line = () => Buffer.concat(frames).toString().split('\n').length
  for (let at = 0; at < bytes.length;) {
    let frame
    try {
      frame = zstdDecompressSync(bytes.subarray(at), { info: true })
    } catch (error) {
      fail(line(), `the zstd data is damaged or cut off: ${error.message}`)
    }
    if (frame.buffer.length === 0) fail(line(), 'the zstd data is cut off')
    frames.push(frame.buffer)
    at += frame.engine.bytesWritten
  }
  return Buffer.concat(frames)
}

/**
 * The conversation in a DSH log as it was first said, whatever rewrote it later. A last step whose
 * calls have no results yet is left out, since the log of a running conversation ends so.
 */
export function recordsOfLog([header, ...rows], fail) {
  if (!dialectOf(header.value.version))
    fail(header.line, `log format ${JSON.stringify(header.value.version)} is unknown to this version`)
  const records = []
  const setup = {}
  let open = new Set()
  let seq = 0
  for (const { value: event, line } of rows) {
    // Format 0 packs runs of stream chunks into one row.
    const packed = event?.seq0 === undefined ? undefined : (event.data?.texts ?? event.data?.args)
    if ((packed ? event.seq0 : event?.seq) !== seq)
      fail(line, `expected event ${seq}: the log has a gap, or this is not an event`)
    seq += packed?.length ?? 1
    let fact
    try {
      fact = decode(event)
    } catch {
      fail(line, `the ${event.type} event is malformed`)
    }
    if (fact?.type === 'window') setup.window = fact.tokens
    if (fact?.type !== 'append' || ['fixed', 'packet', 'marker', 'summary'].includes(fact.message.kind)) continue
    const { kind, text, reasoning, calls, callId, isError } = fact.message
    const t = fact.time
    if (kind === 'result') {
      if (open.delete(callId)) records.push({ t, role: 'tool', id: callId, text, isError })
    } else if (open.size > 0) {
      fail(line, `the call ${JSON.stringify([...open][0])} before this has no result`)
    } else if (kind !== 'assistant') {
      if (text !== '') records.push({ t, role: 'user', text, context: kind === 'context' })
    } else if (records.length > 0 && (text || calls.length > 0)) {
      records.push({
        t,
        role: 'assistant',
        text,
        reasoning,
        calls: calls.map(({ id, tool, arguments: args }) => ({ id, name: tool, arguments: args })),
      })
      open = new Set(calls.map(call => call.id))
    }
  }
  if (open.size > 0) records.length = records.findLastIndex(record => record.role === 'assistant')
  if (!records.some(record => record.role === 'assistant'))
    fail(rows.at(-1)?.line ?? 1, 'the conversation has no finished step')
  return { records, setup }
}
