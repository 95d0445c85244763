import { readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { z } from 'zod'
import { conversationOfLog, decompress } from './dsh-log.ts'

/** A recent date in seconds would shrink every pause a thousandfold, and no cache would ever expire. */
const looksLikeSeconds = t => t >= 1e9 && t < 1e10
const time = z.number().refine(t => !looksLikeSeconds(t), 'expected epoch milliseconds, and this looks like seconds')
const Record = z.discriminatedUnion('role', [
  z.object({ t: time, role: z.literal('user'), text: z.string().min(1) }),
  z.object({
    t: time,
    role: z.literal('assistant'),
    text: z.string().nullish(),
    reasoning: z.string().nullish(),
    calls: z.array(z.object({ id: z.string().min(1), name: z.string().min(1), arguments: z.string() })).nullish(),
  }),
  z.object({ t: time, role: z.literal('tool'), id: z.string(), text: z.string(), isError: z.boolean().nullish() }),
])

/** A file that is sound, but holds nothing to replay. */
export class EmptyConversation extends Error {}

const isStep = record => record.role === 'assistant'

function whyNotJson(text, error, { first, last }) {
  const looksCutOff = last && text.startsWith('{') && !text.trimEnd().endsWith(',')
  if (looksCutOff) return 'the file is cut off in this line'
  const cause = `expected one JSON record a line, in UTF-8: ${error.message.replace(/\p{Cc}/gu, '?')}`
  return first ? `${cause}. This is not a DSH log or a transcript` : cause
}

/** The JSON value of each line that is not blank, with its line number. */
function rowsOf(bytes, fail) {
  const lines = new TextDecoder().decode(bytes).split(/\r\n?|\n/)
  const rows = []
  for (const [at, text] of lines.entries()) {
    if (text.trim() === '') continue
    try {
      rows.push({ value: JSON.parse(text), line: at + 1 })
    } catch (error) {
      fail(at + 1, whyNotJson(text, error, { first: rows.length === 0, last: at === lines.length - 1 }))
    }
  }
  return rows
}

/** Checks that every call is answered once, straight after it. */
function checkOrder(rows, fail) {
  if (rows[0].record.role !== 'user') fail(rows[0].line, 'a transcript starts with a user record')
  let open = new Map()
  const checkAnswered = (hint = '') => {
    for (const [id, line] of open) fail(line, `the call ${JSON.stringify(id)} has no result${hint}`)
  }
  for (const { record, line } of rows) {
    if (record.role === 'tool') {
      if (!open.delete(record.id)) fail(line, `the result ${JSON.stringify(record.id)} answers no open call`)
      continue
    }
    checkAnswered()
    open = new Map((record.calls ?? []).map(call => [call.id, line]))
    if (open.size < record.calls?.length) fail(line, 'two calls have the same id')
  }
  checkAnswered(': the file is cut off')
}

function recordsOfTranscript(rows, fail) {
  const parsed = rows.map(({ value, line }, at) => {
    const { data, error } = Record.safeParse(value)
    if (data) return { record: data, line }
    const [{ path, message }] = error.issues
    // The first line decides what kind of file this is.
    const verdict = at === 0 ? 'not a DSH log, and not a transcript record' : 'not a transcript record'
    return fail(line, `${verdict}: ${path.join('.') || 'the line'}: ${message}`)
  })
  checkOrder(parsed, fail)
  return parsed.map(row => row.record)
}

/**
 * Reads a transcript, or a DSH session log, plain or zstd.
 * @param bytes - the content, for a file that is inside a zip.
 * @throws with the file's name, the line and the cause; an `EmptyConversation` if it has no step of its own.
 */
export function readTranscript(path, bytes = readFileSync(path)) {
  const fail = (line, cause) => {
    throw new Error(`${path}:${line}: ${cause}`)
  }
  const rows = rowsOf(/\.zstd?$/i.test(path) ? decompress(bytes, fail) : bytes, fail)
  if (rows.length === 0) throw new EmptyConversation(`${path}:1: the file is empty`)

  const transcript =
    rows[0].value?.type === 'session'
      ? conversationOfLog(rows, fail)
      : { name: basename(path).replace(/\.jsonl.*$/i, ''), records: recordsOfTranscript(rows, fail) }
  if (!ownRecords(transcript).some(isStep)) {
    throw new EmptyConversation(`${path}:${rows.at(-1).line}: the conversation has no finished step of its own`)
  }
  return transcript
}

/** The records without those that a fork copied from its parent. */
function ownRecords({ records, inherited = 0 }) {
  return records.slice(inherited)
}

/** The transcripts as one conversation, a minute apart. */
export function chain(transcripts) {
  const records = []
  let end
  for (const transcript of transcripts) {
    const own = ownRecords(transcript)
    const shift = end === undefined ? 0 : end + 60_000 - own[0].t
    for (const record of own) {
      records.push({ ...record, t: record.t + shift })
      end = Math.max(end ?? 0, record.t + shift)
    }
  }
  return { name: 'chain', records }
}
