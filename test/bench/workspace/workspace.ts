/** Transcripts as the stored conversations of one workspace, and what a new conversation there gets of them. */
import { FROM_ELSEWHERE } from '../../../src/core/search/hits.ts'
import { erase, Host } from '../../support/host.ts'
import { isNote, MODELS, textOf } from '../../support/provider.ts'
import { replay } from '../../support/replay.ts'
import { scratch } from '../../support/scratch.ts'
import { holds } from '../recall/recall.ts'
import { table } from '../report.ts'
import { sum } from '../sum.ts'

export const ON = { recall: { workspace: true } }
export const seriesOf = number => `${number.toString(16).padStart(7, '0')}f`

/** The person's search waits for the workspace to be read, though each time only for so long. */
export async function readWorkspace(chat) {
  let text
  do text = (await chat.command('/context-diet search anything')).text
  while (text.includes('conversations have been read'))
}

/**
 * Replays `transcripts` in the order in which they began, and returns the folder that holds their logs.
 * @param each - gets what each replay returns.
 */
export async function storeAll(transcripts, progress, { root = scratch(), each, ...options } = {}) {
  const inOrder = transcripts.toSorted((a, b) => a.records[0].t - b.records[0].t)
  for (const [at, { name, records }] of inOrder.entries()) {
    progress(name)
    const stored = { root, persistence: true, storage: true, invariants: false, series: seriesOf(at) }
    const run = await replay(records, { ...stored, ...options })
    each?.(run)
    await run.host.stop()
  }
  return root
}

const isFromOthers = ({ content }) => isNote(content) && content.includes(FROM_ELSEWHERE)

/** What the notes in `request` add to its price. */
function costOfNotes(provider, { messages, hit }) {
  const { price } = MODELS.flash
  return sum([...messages.entries()], ([at, message]) => {
    if (!isFromOthers(message)) return 0
    const isCached = provider.tokensOf(messages.slice(0, at + 1)) <= hit
    return (provider.tokensOf([message]) * (isCached ? price.hit : price.miss)) / 1e6
  })
}

/** The notes that the recorded prompts get from the conversations that began before theirs. */
export async function measureNotes(transcripts, progress) {
  const figures = { prompts: 0, bill: 0, added: 0, notes: [] }
  const each = ({ provider, chat }) => {
    figures.bill += provider.bill()
    figures.added += sum(provider.main, request => costOfNotes(provider, request))
    let prompt
    for (const { type, data, surfaceOp } of chat.events) {
      if (type !== 'user/message' || surfaceOp?.op === 'replace') continue
      const content = data.content[0].text
      if (isFromOthers({ content })) figures.notes.push({ prompt, note: content })
      if (data.source.kind !== 'user') continue
      prompt = content
      figures.prompts++
    }
  }
  await storeAll(transcripts, progress, { config: ON, opened: readWorkspace, each })
  return figures
}

export function formatNotes({ prompts, bill, added, notes }) {
  return [
    `A note from other conversations came with ${notes.length} of ${prompts} prompts. --json prints them.`,
    `They add ${(added / (bill - added)).toFixed(4)} to the cost, on flash.`,
  ].join('\n')
}

async function ask(chat, { question, evidence }) {
  const search = holds(await chat.tool('search', { query: question }), evidence)
  await chat.say(question)
  return { search, prompted: holds(textOf(chat.host.provider.last), evidence) }
}

/** Asks each question in a new conversation, which is then deleted, and then all of them in one. */
export async function measureAnswers(root, questions) {
  const host = await Host.start({ root, config: ON, storage: true, invariants: false })
  const answers = { apart: [], together: [] }
  const one = await host.chat()
  await readWorkspace(one)
  for (const question of questions) {
    const chat = await host.chat()
    answers.apart.push(await ask(chat, question))
    await erase(chat)
  }
  for (const question of questions) answers.together.push(await ask(one, question))
  await erase(one)
  await host.stop()
  return answers
}

export function formatAnswers({ apart, together }) {
  const rows = Object.entries({ 'Each in a new conversation': apart, 'All in one': together }).map(([way, own]) => {
    const counts = ['search', 'prompted'].map(key => own.filter(answer => answer[key]).length)
    return [way, own.length, ...counts.map(hits => `${hits} (${Math.round((100 * hits) / own.length)}%)`)]
  })
  return table(['Asked', 'Questions', 'In the top eight', 'In view with no call'], rows)
}
