import { readdirSync, readFileSync, statSync } from 'node:fs'
import { basename, join } from 'node:path'
import { z } from 'zod'
import { decompress, recordsOfLog } from './dsh-log.ts'

const time = z.number()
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

/** Checks that every call is answered once, straight after it. */
function checkOrder(rows, fail) {
  if (rows[0]?.record.role !== 'user') fail(rows[0]?.line ?? 1, 'a transcript starts with a user record')
  let open = new Map()
  const closed = ending => {
    for (const [id, line] of open)
      fail(line, `the call ${JSON.stringify(id)} has no result${ending ? ': the file is cut off' : ''}`)
  }
  for (const { record, line } of rows) {
    if (record.role === 'tool') {
      if (!open.delete(record.id)) fail(line, `the result ${JSON.stringify(record.id)} answers no open call`)
      continue
    }
    closed(false)
    open = new Map((record.calls ?? []).map(call => [call.id, line]))
    if (open.size < record.calls?.length) fail(line, 'two calls have the same id')
  }
  closed(true)
  if (!rows.some(row => row.record.role === 'assistant')) fail(rows.at(-1).line, 'there is no assistant record')
}

/**
 * Reads a transcript, or a DSH session log, plain or zstd.
 * @throws with the file's name, the line and the cause.
 */
export function readTranscript(path) {
  const fail = (line, cause) => {
    throw new Error(`${path}:${line}: ${cause}`)
  }
  const bytes = readFileSync(path)
  const lines = new TextDecoder().decode(/\.zstd?$/i.test(path) ? decompress(bytes, fail) : bytes).split(/\r\n?|\n/)
  if (lines.every(text => text.trim() === '')) fail(1, 'the file is empty')
  const rows = lines.flatMap((text, at) => {
    if (text.trim() === '') return []
    try {
      return [{ value: JSON.parse(text), line: at + 1 }]
    } catch (error) {
      return fail(
        at + 1,
        at === lines.length - 1 && text.startsWith('{') && !text.trimEnd().endsWith(',')
          ? 'the file is cut off in this line'
          : `expected one JSON record a line, in UTF-8: ${error.message.replace(/\p{Cc}/gu, '?')}`,
      )
    }
  })

  if (rows[0].value?.type === 'session') {
    const { records, setup } = recordsOfLog(rows, fail)
    return { name: String(rows[0].value.id).slice(0, 24), records, setup }
  }
  const parsed = rows.map(({ value, line }) => {
    const { data, error } = Record.safeParse(value)
    return data
      ? { record: data, line }
      : fail(
          line,
          `not a transcript record: ${error.issues[0].path.join('.') || 'the line'}: ${error.issues[0].message}`,
        )
  })
  checkOrder(parsed, fail)
  return { name: basename(path).replace(/\.jsonl.*$/i, ''), records: parsed.map(row => row.record) }
}

/** The transcripts at `path`: the file itself, or those in the folder, in name order. */
export function readTranscripts(path) {
  const stats = statSync(path, { throwIfNoEntry: false })
  if (!stats) throw new Error(`${path}: there is no such file or folder`)
  if (!stats.isDirectory()) return [readTranscript(path)]
  const names = readdirSync(path)
    .filter(name => /\.jsonl(?:\.zstd?)?$/i.test(name))
    .sort()
  if (names.length === 0) throw new Error(`${path}: the folder holds no .jsonl or .jsonl.zstd file`)
  return names.map(name => readTranscript(join(path, name)))
}

/** The transcripts as one conversation, a minute apart. */
export function chain(transcripts) {
  const records = []
  let end
  for (const transcript of transcripts) {
    const shift = end === undefined ? 0 : end + 60_000 - transcript.records[0].t
    for (const record of transcript.records) {
      records.push({ ...record, t: record.t + shift })
      end = Math.max(end ?? 0, record.t + shift)
    }
  }
  return { name: 'chain', records }
}
