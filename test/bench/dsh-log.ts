import { zstdDecompressSync } from 'node:zlib'
import { decode } from '../../src/host/log/decode.ts'
import { dialectOf } from '../../src/host/log/dialect.ts'

/** The sources that a person speaks as. DSH also gives a subagent its task as `user`. */
const PEOPLE = new Set(['user', 'im', 'user-question-reply'])

/** The system prompt, which the replay supplies, and what compaction wrote. */
const NOT_SAID = new Set(['fixed', 'packet', 'marker', 'summary'])

const TITLE_CHARS = 48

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

/** pi's logs also begin with a `session` row, but date it with `timestamp` and do not number their events. */
function isDshLog(header, firstEvent) {
  if (header.version === undefined || 'timestamp' in header) return false
  return firstEvent === undefined || (firstEvent?.seq ?? firstEvent?.seq0) !== undefined
}

/** The events that are not packed stream chunks, each with its line and what it means. No event may be missing. */
function* eventsOf(rows, fail) {
  let seq = 0
  for (const { value: event, line } of rows) {
    // Format 0 packs runs of stream chunks into one row.
    const packed = event?.seq0 === undefined ? undefined : (event.data?.texts ?? event.data?.args)
    const first = packed ? event.seq0 : event?.seq
    if (first !== seq) fail(line, `expected event ${seq}: the log has a gap, or this is not an event`)
    seq += packed?.length ?? 1

    let fact
    try {
      fact = decode(event)
    } catch {
      fail(line, `the ${event.type} event is malformed`)
    }
    if (!packed) yield { event, fact, line }
  }
}

/** Format 0 gives the length of a fork's seed in the header. Later formats mark its end with an event. */
function endsSeed(event, header) {
  if (event.type === 'session/end-seed' && event.data?.inherited) return true
  return event.seq + 1 === header.seedLength
}

/** The title, on one line that fits a table, or else the start of the id. */
function labelOf(header, title, inherited) {
  const letters = [...title.replace(/[\s\p{Cc}|]+/gu, ' ').trim()]
  const clipped = letters.length > TITLE_CHARS ? [...letters.slice(0, TITLE_CHARS - 1), '…'] : letters
  const name = clipped.join('') || String(header.id).slice(0, 24)
  if (header.origin === 'subagent') return `${name} (subagent)`
  return inherited > 0 ? `${name} (fork)` : name
}

/**
 * The conversation in a DSH log as it was first said, whatever rewrote it later. A last step whose
 * calls have no results yet is left out, since the log of a running conversation ends so.
 * `inherited` is the number of leading records that a fork copied from its parent.
 */
export function conversationOfLog([{ value: header, line: headerLine }, ...rows], fail) {
  if (!isDshLog(header, rows[0]?.value)) fail(headerLine, 'not a DSH log: it may be the log of another agent')
  if (!dialectOf(header.version)) {
    fail(headerLine, `log format ${JSON.stringify(header.version)} is unknown to this version`)
  }

  const records = []
  const setup = {}
  let title = ''
  let inherited = 0
  let open = new Set()
  const add = (message, { event, line }) => {
    const { kind, text, reasoning, callId, isError } = message
    const t = event.time
    if (kind === 'result') {
      if (open.delete(callId)) records.push({ t, role: 'tool', id: callId, text, isError })
      return
    }
    if (open.size > 0) fail(line, `the call ${JSON.stringify([...open][0])} before this has no result`)
    if (kind !== 'assistant') {
      if (text !== '') records.push({ t, role: 'user', text, context: !PEOPLE.has(event.data.source?.kind) })
      return
    }
    const calls = message.calls.map(call => ({ id: call.id, name: call.tool, arguments: call.arguments }))
    const saysSomething = text !== '' || calls.length > 0
    if (records.length === 0 || !saysSomething) return
    records.push({ t, role: 'assistant', text, reasoning, calls })
    open = new Set(calls.map(call => call.id))
  }

  for (const { event, fact, line } of eventsOf(rows, fail)) {
    if (event.type === 'session/title' && typeof event.data?.title === 'string') title = event.data.title
    if (fact?.type === 'window') setup.window = fact.tokens
    if (fact?.type === 'header') setup.maxTokens = fact.replyTokens
    if (fact?.type === 'append' && !NOT_SAID.has(fact.message.kind)) add(fact.message, { event, line })
    if (endsSeed(event, header)) inherited = records.length
  }
  if (open.size > 0) records.length = records.findLastIndex(record => record.role === 'assistant')
  const cwd = typeof header.cwd === 'string' ? header.cwd : undefined
  return { id: header.id, name: labelOf(header, title, inherited), records, inherited, setup, cwd }
}
