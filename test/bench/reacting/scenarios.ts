import { timedDigester } from '../../support/provider.ts'
import { allFilesAtOnce, coding, sameDocuments, screenshots, shortTurns, tenForks } from './models.ts'

const MOST_READS = 2
const MOST_COST = 1.2

const good = timedDigester()
const READ = { name: 'read', id: 'stray', args: { file_path: 'src/part-1.md' } }

/** A digester that gives `bad(request)` whenever it is offered tools, and otherwise answers well. */
const withTools = bad => request => (request.tools?.length > 0 ? bad(request) : good(request))

const callsATool = withTools(() => ({
  reasoning: 'The task is not done yet.',
  calls: [READ],
  output: 1000,
  seconds: 17,
}))

const addsAStrayCall = withTools(request => ({ ...good(request), calls: [READ], finish: 'tool-calls' }))

function onlyThinks(request) {
  const reply = good(request)
  return { ...reply, reasoning: `${reply.reasoning}\n${reply.text}`, text: '' }
}

const loops = withTools(({ maxTokens: output = 32_000 }) => {
  const reasoning = 'Let me check that again. '.repeat(output / 6)
  return { reasoning, finish: 'max-tokens', output, seconds: output / 60 }
})

const ordinary = coding()

/**
 * Each has what the user and the model do, `act`, and what `Host.start` takes, `setup`. Where DSH alone cannot
 * finish, `baseline` is the setup in which it can, and on which its reads and bill are taken.
 */
export const SCENARIOS = [
  { name: '24 files in view at once', act: allFilesAtOnce },
  { name: 'The same documents, 60 turns', act: sameDocuments },
  { name: 'Ten forks of a parent at 84k', act: tenForks },
  { name: '300 short turns, 64k window', act: shortTurns, setup: { window: 64_000 }, baseline: {}, mostCost: 1.1 },
  {
    name: 'One slot, refusing',
    act: ordinary,
    setup: { oneSlot: 'refusing', digester: timedDigester({ seconds: 25 }) },
  },
  {
    name: 'One slot, local, queueing',
    act: coding({ pauseSeconds: 300 }),
    setup: { oneSlot: 'queueing', scripted: ['ollama'], route: { provider: 'ollama', model: 'deepseek-r1:32b' } },
  },
  { name: 'Screenshots, 10 MB limit', act: screenshots, setup: { maxBytes: 10_000_000 }, baseline: {} },
  { name: 'Digester calls a tool', act: ordinary, setup: { digester: callsATool } },
  { name: 'Digester adds a stray call', act: ordinary, setup: { digester: addsAStrayCall } },
  { name: 'Digester answers in its thinking', act: ordinary, setup: { digester: onlyThinks } },
  { name: 'Digester loops', act: ordinary, setup: { digester: loops } },
  {
    name: 'Digester never answers, 128k window',
    act: ordinary,
    setup: { window: 128_000, digester: timedDigester({ fails: true }) },
    mostCost: Infinity,
  },
]

/** The targets that a row of `compare` misses, in words. */
export function missedTargets({ mostCost = MOST_COST }, row) {
  return [
    !row.finished && 'it did not finish',
    row.reads > MOST_READS * row.nativeReads && `${row.reads} reads, against ${row.nativeReads}`,
    row.cost > mostCost && `it cost ${row.cost.toFixed(3)}, which is over ${mostCost}`,
    row.overflows > 0 && `${row.overflows} requests passed the window`,
  ].filter(Boolean)
}
