import { readFileSync } from 'node:fs'
import { z } from 'zod'
import { sum } from '../../../src/core/text/lists.ts'
import { parseJson } from '../../../src/core/text/text.ts'
import { Host } from '../../support/host.ts'
import { isNote, textOf } from '../../support/provider.ts'
import { replay } from '../../support/replay.ts'
import { table } from '../report.ts'
import { fts5, messagesOf, passagesOf } from './baseline.ts'

const Question = z.object({ transcript: z.string(), question: z.string().min(1), evidence: z.string().min(1) })

/** The odd lines of a file are for tuning, and the even ones are held out. */
export function readQuestions(path = new URL('questions.jsonl', import.meta.url)) {
  const lines = new TextDecoder().decode(readFileSync(path)).split('\n')
  const given = [...lines.entries()].filter(([, line]) => line.trim() !== '')
  return given.map(([number, line], at) => {
    const question = Question.safeParse(parseJson(line)).data
    if (!question) throw new Error(`${path}: line ${number + 1} is not JSON with transcript, question and evidence.`)
    return { ...question, half: at % 2 === 0 ? 'tuning' : 'held out' }
  })
}

const squeezed = text => text.replace(/\\[nrt]|[\\\s]+/g, '')

/** A quote may straddle two passages, so its first or its last two thirds will do. */
export function holds(text, evidence) {
  const [whole, quote] = [squeezed(text), squeezed(evidence)]
  const chars = Math.ceil((quote.length * 2) / 3)
  return whole.includes(quote.slice(0, chars)) || whole.includes(quote.slice(-chars))
}

/** The request that a fork of `chat` makes for `prompt`, on a `host` that replays nothing. */
async function requestFor(host, chat, prompt) {
  const fork = await host.fork(chat)
  const answered = host.provider.main.length
  await fork.say(prompt)
  await fork.close()
  if (host.provider.main.length !== answered + 1) throw new Error(`"${prompt}" was not answered in one request`)
  return host.provider.last
}

async function ask({ records, config }, questions) {
  const { host, chat, provider } = await replay(records, { config, invariants: false })
  const replayed = provider.main
  const notes = chat.events.filter(event => event.type === 'user/message' && isNote(event.data.content[0].text))
  const firstFold = chat.packets[0]?.seq ?? Infinity
  const prompts = chat.events.filter(event => event.seq > firstFold && event.data.source?.kind === 'user')
  const raw = replayed
    .at(-1)
    .messages.filter(({ content }) => !content.startsWith('<context_packet>') && !isNote(content))
  const messages = messagesOf(records)
  const [byMessage, byPassage] = questions.length > 0 ? [fts5(messages), fts5(messages.flatMap(passagesOf))] : []

  const later = await Host.start({ config, invariants: false, persistence: false })
  const answers = []
  for (const { question, evidence, half } of questions) {
    if (holds(textOf({ messages: raw }), evidence)) continue
    const request = await requestFor(later, chat, question)
    // The note need not come last: a later host tells the model there that the fork has other tools.
    const answered = request.messages.findLastIndex(message => message.role === 'assistant')
    const unasked = request.messages.filter(({ content }, at) => at < answered || !isNote(content))
    const found = {
      search: [await chat.tool('search', { query: question })],
      passages: byPassage(question),
      messages: byMessage(question),
      before: [textOf({ messages: unasked })],
      prompted: [textOf(request)],
    }
    const hits = Object.entries(found).map(([way, texts]) => [way, texts.some(text => holds(text, evidence))])
    answers.push({ half, ...Object.fromEntries(hits) })
  }
  await later.stop()
  await host.stop()
  return { answers, notes: notes.length, prompts: prompts.length }
}

export async function measureRecall(transcripts, questions, progress) {
  const runs = []
  for (const transcript of transcripts) {
    progress(transcript.name)
    const own = questions.filter(question => question.transcript === transcript.name)
    runs.push(await ask(transcript, own))
  }
  return {
    answers: runs.flatMap(run => run.answers),
    notes: sum(runs, run => run.notes),
    prompts: sum(runs, run => run.prompts),
  }
}

const COLUMNS = {
  search: 'Our search',
  passages: 'FTS5, passages',
  messages: 'FTS5, whole messages',
  before: 'In view unasked',
  prompted: 'In view as a prompt',
}

export function formatRecall({ answers, notes, prompts }) {
  const rows = Object.entries(Object.groupBy(answers, answer => answer.half)).map(([half, own]) => {
    const counts = Object.keys(COLUMNS).map(way => own.filter(answer => answer[way]).length)
    return [half, String(own.length), ...counts.map(hits => `${hits} (${Math.round((100 * hits) / own.length)}%)`)]
  })
  const spoke = `Automatic recall spoke on ${notes} of the ${prompts} recorded prompts that came after a fold.`
  if (rows.length === 0) return `No question is about a folded part of these conversations.\n${spoke}`
  return `${table(['Half', 'Questions', ...Object.values(COLUMNS)], rows)}\n\n${spoke}`
}
