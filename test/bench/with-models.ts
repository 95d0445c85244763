/** An evaluation in which real models take part by reading and writing files. */
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { clock } from '../support/clock.ts'
import { Host } from '../support/host.ts'
import {
  isNote,
  o200k,
  packetOf,
  THINKING_TOKENS,
  timedDigester,
  TOKENS_PER_SECOND,
  wantedRefs,
} from '../support/provider.ts'
import { replay } from '../support/replay.ts'
import { SYSTEM_TOKENS, textOfMessages, textOfRecords, writeParts } from './as-files.ts'
import { ARMS, DEEPSEEK_MAX_TOKENS, foldsIn } from './measure.ts'
import { importPlugin } from './options.ts'
import { readTranscript } from './transcript.ts'

const USAGE = `Usage: node --import ./test/support/dsh/current.js test/bench/with-models.ts COMMAND FOLDER/ARM [options]
FOLDER holds transcript.jsonl. The arms native and native-100k are DSH alone, and any other name is the plugin.
  replay        writes FOLDER/full/, and stops at side request N if ARM/reply-N.txt is missing, with the request in
                ARM/request-N/. With every reply there, it writes ARM/final/, ARM/packet.txt and ARM/log.json
  notes         asks each of FOLDER/questions.json, [{ question }], alone after the log. It writes ARM/notes/, and
                the questions without their answers to FOLDER/questions.txt
  tools         prints the definitions of search and expand
  search JSON   calls that tool on the log, with these arguments
  expand JSON
Options:
  --plugin PATH   a plugin's package folder or entry file (default: this checkout)
  --filler        answer side requests with filler, to see how often a transcript folds`

const PAUSE_MS = 30_000

const readJson = path => JSON.parse(readFileSync(path, 'utf8'))

/** Ends the process, since the loop would take an error for the provider's and carry on. */
function stop(message, code) {
  console.log(message)
  process.exit(code)
}

function digesterOf(arm) {
  let number = 0
  return request => {
    const folder = join(arm, `request-${++number}`)
    const [replyPath, refsPath] = [join(arm, `reply-${number}.txt`), join(arm, `refs-${number}.txt`)]
    const refs = wantedRefs(request).join(' ')
    if (!existsSync(replyPath)) {
      const parts = writeParts(folder, textOfMessages(request.messages))
      writeFileSync(refsPath, refs)
      stop(`WAITING for ${replyPath}, the reply to ${folder}/{1..${parts.length}}.txt`, 0)
    }
    if (readFileSync(refsPath, 'utf8') !== refs) stop(`${replyPath} is about other spans than ${refs}. Remove it.`, 1)

    const text = readFileSync(replyPath, 'utf8').trim()
    const written = o200k(text)
    const output = Math.min(THINKING_TOKENS + written, request.maxTokens ?? Infinity)
    const share = (output - THINKING_TOKENS) / written
    if (share < 1) console.log(`${replyPath} is cut off at the request's ${request.maxTokens} tokens.`)
    return {
      text: text.slice(0, Math.round(share * text.length)),
      finish: share < 1 ? 'max-tokens' : 'stop',
      output,
      seconds: output / TOKENS_PER_SECOND,
    }
  }
}

async function replayArm(arm, setup, { filler }) {
  const { records } = readTranscript(join(dirname(arm), 'transcript.jsonl'))
  const full = join(dirname(arm), 'full')
  if (!existsSync(full)) writeParts(full, textOfRecords(records))
  mkdirSync(arm, { recursive: true })

  // One more turn, so that the final request holds the last answer and whatever a new prompt sets off.
  const t = records.at(-1).t + PAUSE_MS
  const closing = [
    { t, role: 'user', text: '…' },
    { t, role: 'assistant', text: 'Yes?' },
  ]
  const digester = filler ? timedDigester() : digesterOf(arm)
  const options = { ...setup, digester, files: true, maxTokens: DEEPSEEK_MAX_TOKENS }
  const { host, chat, provider } = await replay([...records, ...closing], options)
  const { last, side } = provider
  const parts = writeParts(join(arm, 'final'), textOfMessages(last.messages.slice(0, -1)))
  const packet = packetOf(last)
  if (packet) writeFileSync(join(arm, 'packet.txt'), packet)
  writeFileSync(join(arm, 'log.json'), JSON.stringify({ id: chat.id, time: last.time, packet, events: chat.events }))
  const counts = `${side.length} side requests, ${foldsIn(chat)} folds, ${last.tokens - SYSTEM_TOKENS} tokens in view`
  console.log(`DONE ${arm}/final/{1..${parts.length}}.txt: ${counts}, $${provider.bill().toFixed(4)} as replayed`)
  await host.stop()
}

/** Gives `use` a host, on which forks of the saved log carry on just after its end. */
async function afterLog(arm, setup, use) {
  const log = readJson(join(arm, 'log.json'))
  clock.fix(log.time + PAUSE_MS)
  const host = await Host.start(setup)
  try {
    await use(host, log)
  } finally {
    await host.stop()
  }
}

const writeNotes = (arm, setup) =>
  afterLog(arm, setup, async (host, log) => {
    const questions = readJson(join(dirname(arm), 'questions.json')).map(({ question }) => question)
    writeFileSync(join(dirname(arm), 'questions.txt'), questions.map((text, at) => `${at + 1}. ${text}\n`).join(''))
    const entries = []
    let notes = 0
    for (const [at, question] of questions.entries()) {
      const fork = await host.fork(log)
      await fork.say(question)
      await fork.close()
      const { last } = host.provider
      if (host.provider.main.length !== at + 1 || packetOf(last) !== log.packet) {
        throw new Error(`Question ${at + 1} was not asked on the final state.`)
      }
      const asked = last.messages.slice(last.messages.findLastIndex(({ role }) => role === 'assistant'))
      const note = asked.find(({ content }) => isNote(content))?.content
      if (note) notes++
      entries.push(`=== question ${at + 1} ===\n${question}\n\n${note ?? '(no note)'}`)
    }
    const parts = writeParts(join(arm, 'notes'), entries.join('\n\n'))
    console.log(`${arm}/notes/{1..${parts.length}}.txt: ${notes} notes for ${entries.length} questions`)
  })

const printTools = (arm, setup) =>
  afterLog(arm, setup, async (host, log) => {
    await (await host.fork(log)).say('…')
    const tools = host.provider.last.tools.filter(({ name }) => /_(?:search|expand)$/.test(name))
    console.log(JSON.stringify(tools, undefined, 1))
  })

const toolCalled = name => (arm, setup, _values, json) =>
  afterLog(arm, setup, async (host, log) => {
    appendFileSync(join(arm, 'calls.txt'), `${name} ${json}\n`)
    console.log(await (await host.fork(log)).tool(name, JSON.parse(json)))
  })

const COMMANDS = {
  replay: replayArm,
  notes: writeNotes,
  tools: printTools,
  search: toolCalled('search'),
  expand: toolCalled('expand'),
}

try {
  const options = { plugin: { type: 'string' }, filler: { type: 'boolean' } }
  const { values, positionals } = parseArgs({ options, allowPositionals: true })
  const [command, arm, json] = positionals
  if (!arm || !Object.hasOwn(COMMANDS, command)) throw new Error(USAGE)
  const setup = {
    systemTokens: SYSTEM_TOKENS,
    tools: false,
    invariants: false,
    persistence: false,
    ...(values.plugin && { plugin: await importPlugin(resolve(values.plugin)) }),
    ...ARMS[basename(arm)],
  }
  await COMMANDS[command](resolve(arm), setup, values, json)
} catch (error) {
  console.error(error.message)
  process.exitCode = 1
}
