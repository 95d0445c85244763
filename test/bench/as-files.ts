/** Requests and transcripts as text files that an agent can view whole. */
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { filler } from '../support/text.ts'

const PART_CHARS = 89_000
/** What a viewer adds to each line for its number. */
const MARGIN_CHARS = 8
/** Up to 1,400 characters, ending after a space where a longer line has one. */
const LINE = /.{0,1400}$|.{700,1399} |.{1400}/gsu

export const SYSTEM_TOKENS = 8000

const section = (title, text) => (text ? [`=== ${title} ===\n${text}`] : [])

function sectionsOf({ role, text, reasoning, calls, id }) {
  return [
    ...section('assistant, thinking', reasoning),
    ...section(role === 'tool' ? `result of ${id}` : role, text),
    ...(calls ?? []).flatMap(call => section(`assistant calls ${call.name}, id ${call.id}`, call.arguments)),
  ]
}

export const textOfRecords = records => records.flatMap(sectionsOf).join('\n\n')

/** Without the filler that stands for DSH's system prompt, and without the tools, which are only names in a replay. */
export function textOfMessages(messages) {
  const records = messages.map(({ role, content, reasoning_content, tool_calls, tool_call_id }) => ({
    role,
    text: role === 'system' ? content.replace(filler(SYSTEM_TOKENS).trim(), '').trim() : content,
    reasoning: reasoning_content,
    calls: tool_calls?.map(call => ({ id: call.id, ...call.function })),
    id: tool_call_id,
  }))
  return textOfRecords(records)
}

const wrapped = line => (line === '' ? [line] : line.match(LINE).filter(Boolean))

/** Replaces `folder` by one that holds `1.txt`, `2.txt` and so on, and gives their paths. */
export function writeParts(folder, text) {
  const parts = [[]]
  let chars = 0
  for (const line of text.replaceAll('\0', '').split('\n').flatMap(wrapped)) {
    chars += line.length + MARGIN_CHARS
    if (chars > PART_CHARS) {
      parts.push([])
      chars = line.length + MARGIN_CHARS
    }
    parts.at(-1).push(line)
  }
  rmSync(folder, { recursive: true, force: true })
  mkdirSync(folder, { recursive: true })
  return parts.map((lines, at) => {
    const path = join(folder, `${at + 1}.txt`)
    writeFileSync(path, `${lines.join('\n')}\n`)
    return path
  })
}
