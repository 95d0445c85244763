import { createRequire } from 'node:module'
import { setImmediate as tick } from 'node:timers/promises'
import { getHeapStatistics } from 'node:v8'
import * as steady from '../../index.ts'
import { Config } from '../../src/core/config/config.ts'
import { recallNote } from '../../src/core/search/note/note.ts'
import { Reach } from '../../src/core/search/reach.ts'
import { Conversation } from '../../src/host/conversation.ts'
import { emit, FORMAT, Host } from '../support/host.ts'
import { replay } from '../support/replay.ts'
import { longTranscript } from './generated.ts'
import { table } from './report.ts'
import { timeTab } from './tab-speed.ts'

/** A replay puts `performance.now` on its own clock. */
export const realMs = () => Number(process.hrtime.bigint()) / 1e6

/** The generated work repeats itself, so only this line, in its first result, is sure to be out of view. */
const SAID_ONCE = 'warning: the licence server heron is unreachable'
const PROMPTS = [
  'Which licence server was unreachable?',
  'What did mergeOrderCache return earlier?',
  'Why did you change src/ledger/parse-ledger.ts?',
  'Where was the worker queue flushed, and what did the tests say about the stream cursor and the bucket schema?',
  'Now add retries to the batch loader.',
  'continue',
]

export const median = values => values.toSorted((a, b) => a - b)[values.length >> 1]

export async function heap() {
  for (let round = 0; round < 3; round++) {
    await tick()
    globalThis.gc?.()
  }
  // The index lives in typed arrays, which are outside the heap.
  return getHeapStatistics().used_heap_size + process.memoryUsage().arrayBuffers
}

/** The plugin with a stopwatch on its pre-step listeners. It leaves out the host's time and the model's. */
function timed(samples, modelTime) {
  const now = () => realMs() - modelTime()
  let depth = 0
  const watch = listener => async (payload, next) => {
    const { surface } = payload.agent.session
    const generation = surface.replaceGeneration
    if (depth++ === 0) samples.push({ ms: 0, rewrote: false, prompted: payload.messages.length > 0 })
    const sample = samples.at(-1)
    sample.ms -= now()
    const decision = await listener(payload, async () => {
      sample.ms += now()
      const inner = await next()
      sample.ms -= now()
      return inner
    })
    sample.ms += now()
    sample.rewrote ||= surface.replaceGeneration !== generation
    depth--
    return decision
  }
  const apply = (ctx, config) => {
    const on = (name, listener, options) =>
      ctx.on(name, name === 'agent/pre-step' ? watch(listener) : listener, options)
    steady.apply(ctx.extend({ on }), config)
  }
  return { ...steady, name: 'timed', apply }
}

async function elapsed(work) {
  const start = realMs()
  await work()
  return realMs() - start
}

async function onLog(steps, progress) {
  progress(`replaying ${steps} steps`)
  const samples = []
  let model = 0
  const before = host => {
    const serve = host.provider.serve.bind(host.provider)
    host.provider.serve = async request => {
      const start = realMs()
      const served = await serve(request)
      if (request.side) model += realMs() - start
      // Ten thousand kept requests would put the harness's own garbage collection into the timings.
      host.provider.requests.length = 0
      return served
    }
  }
  const records = longTranscript(steps)
  records.find(record => record.role === 'tool').text += `\n${SAID_ONCE}`
  const { host, chat } = await replay(records, { plugin: timed(samples, () => model), invariants: false, before })
  const recent = samples.slice(-800)
  const folds = samples.filter(sample => sample.rewrote).map(sample => sample.ms)

  await host.fiber.dispose()
  await host.load({})
  const resumeMs = await elapsed(() => chat.tool('expand', { ref: 'dshcs:digest:1' }))
  const indexMs = await elapsed(() => chat.tool('search', { query: 'anything' }))
  const searchMs = []
  for (const query of [
    'mergeOrderCache',
    'src/ledger/parse-ledger.ts',
    'the kind of work that is not there',
    '缓存配置已经通过',
  ]) {
    searchMs.push(await elapsed(() => chat.tool('search', { query })))
  }

  const stored = JSON.stringify(chat.events)
  await host.stop()
  const empty = await heap()
  const events = JSON.parse(stored)
  const withLog = await heap()
  const conversation = new Conversation({ version: FORMAT }, Config.parse({}), {})
  for (const event of events) conversation.read(event)
  const reach = () => new Reach(conversation, [])
  // As the plugin does in the background after a resume.
  conversation.history.credentials.readOn(Infinity)
  reach()
  const withState = await heap()
  const notes = []
  for (const prompt of [...PROMPTS, ...PROMPTS, ...PROMPTS]) {
    const start = realMs()
    const note = recallNote(reach(), prompt, 600)
    notes.push({ ms: realMs() - start, spoke: note !== undefined })
  }
  if (!notes.some(note => note.spoke)) throw new Error('automatic recall never spoke, so its time says nothing')
  progress('opening the Context tab')
  return {
    ...(await timeTab(events)),
    steps: conversation.history.steps,
    events: events.length,
    logBytes: withLog - empty,
    stateBytes: withState - withLog,
    storedChars: stored.length,
    idleMs: median(recent.filter(sample => !sample.rewrote && !sample.prompted).map(sample => sample.ms)),
    foldMedianMs: median(folds),
    foldMostMs: Math.max(...folds),
    resumeMs,
    indexMs,
    recallMedianMs: median(notes.map(note => note.ms)),
    recallMostMs: Math.max(...notes.map(note => note.ms)),
    searchMs: Math.max(...searchMs),
  }
}

/**
 * Runs a conversation below activation, and gives a probe of whether the plugin has loaded its tokenizer.
 * The scripted provider imported its own before.
 */
async function watchTokenizer() {
  const tiktoken = createRequire(import.meta.url)('tiktoken')
  const { get_encoding: load } = tiktoken
  let loaded = false
  tiktoken.get_encoding = name => {
    loaded = true
    return load(name)
  }
  const { host, chat } = await replay(longTranscript(40))
  await chat.status()
  await host.stop()
  return () => loaded
}

/** How much the heap grows over 200 conversations that fold and are closed, after 50 to warm up. */
async function churn() {
  const host = await Host.start({ config: { qualityWindowTokens: 20_000 }, invariants: false, persistence: false })
  const heaps = []
  for (let round = 0; round <= 4; round++) {
    for (let opened = 0; opened < 50; opened++) {
      const chat = await host.chat()
      await chat.say(
        'Read these.',
        Array.from({ length: 10 }, (_, seed) => emit({ chars: 8000, seed })),
      )
      await chat.close()
    }
    host.provider.forget()
    heaps.push(await heap())
  }
  await host.stop()
  return heaps.at(-1) - heaps[0]
}

export async function measureSpeed(progress) {
  const isLoaded = await watchTokenizer()
  const tokenizerLoadedEarly = isLoaded()
  progress('opening and closing conversations')
  const heapGrowthBytes = await churn()
  if (!isLoaded()) throw new Error('the probe missed the tokenizer that folds load')
  return { tokenizerLoadedEarly, heapGrowthBytes, logs: [await onLog(1000, progress), await onLog(10_000, progress)] }
}

export function formatSpeed({ logs, tokenizerLoadedEarly, heapGrowthBytes }) {
  const megabytes = bytes => `${(bytes / 2 ** 20).toFixed(1)} MB`
  const row = (title, cell) => [title, ...logs.map(cell)]
  return [
    table(
      ['Log', ...logs.map(log => `${log.steps} steps`)],
      [
        row('Pre-step that rewrites nothing, median', log => `${log.idleMs.toFixed(3)} ms`),
        row('Fold, median', log => `${Math.round(log.foldMedianMs)} ms`),
        row('Fold, slowest', log => `${Math.round(log.foldMostMs)} ms`),
        row('Resume', log => `${Math.round(log.resumeMs)} ms`),
        row('Indexing after a resume, in the background', log => `${Math.round(log.indexMs)} ms`),
        row('Automatic recall, median', log => `${Math.round(log.recallMedianMs)} ms`),
        row('Automatic recall, slowest', log => `${Math.round(log.recallMostMs)} ms`),
        row('Search, slowest of four', log => `${Math.round(log.searchMs)} ms`),
        row('Opening the Context tab', log => `${Math.round(log.tabMs)} ms`),
        row('Opening another of its sections, slowest', log => `${Math.round(log.sectionMs)} ms`),
        row('The log in memory', log => megabytes(log.logBytes)),
        row(
          'Our state, with the index',
          log => `${megabytes(log.stateBytes)} (${Math.round((100 * log.stateBytes) / log.logBytes)}%)`,
        ),
      ],
    ),
    `Tokenizer loaded before activation: ${tokenizerLoadedEarly ? 'yes' : 'no'}`,
    `Heap growth over 200 conversations opened, folded and closed: ${megabytes(heapGrowthBytes)}`,
  ].join('\n\n')
}
