/** Speed and memory in a workspace of many stored conversations. */
import assert from 'node:assert/strict'
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { constants, zstdCompressSync } from 'node:zlib'
import { erase, Host } from '../../support/host.ts'
import { scratch } from '../../support/scratch.ts'
import { table } from '../report.ts'
import { heap, median, realMs } from '../speed.ts'
import { ON, readWorkspace, seriesOf } from './workspace.ts'

const ORDER = 'Add a test for the session cleanup.'
const QUESTION = 'Why did the test of the session cleanup fail?'
/** DSH compresses the header by itself, and then each batch of events. A step writes about this many. */
const FRAME_LINES = 8

function compressed([header, ...events]) {
  const frames = [[header], ...Map.groupBy(events, (_, at) => Math.floor(at / FRAME_LINES)).values()]
  const params = { [constants.ZSTD_c_checksumFlag]: 1 }
  return Buffer.concat(frames.map(lines => zstdCompressSync(`${lines.join('\n')}\n`, { params })))
}

/** A new store with `copies` conversations: those of `from` in turn, under fresh ids. */
export function repeat(from, copies, root = scratch()) {
  const logs = globSync('sessions/*/*/session*.jsonl', { cwd: from }).sort()
  for (let at = 0; at < copies; at++) {
    const log = logs[at % logs.length]
    const fresh = text => text.replaceAll(`${seriesOf(at % logs.length)}-`, `${seriesOf(at)}-`)
    const path = join(root, `${fresh(log)}.zstd`)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(
      path,
      compressed(
        fresh(readFileSync(join(from, log), 'utf8'))
          .trimEnd()
          .split('\n'),
      ),
    )
  }
  return root
}

async function timed(work) {
  const [start, cpu] = [realMs(), process.cpuUsage()]
  await work()
  const { user, system } = process.cpuUsage(cpu)
  return { wall: realMs() - start, cpu: (user + system) / 1000 }
}

async function medianOf(run) {
  const runs = []
  while (runs.length < 5) runs.push(await run())
  return { wall: median(runs.map(each => each.wall)), cpu: median(runs.map(each => each.cpu)) }
}

export async function measureScale(cwd, copies, root = repeat(cwd, copies)) {
  const start = config => Host.start({ root, config, compression: 'zstd', storage: true, invariants: false })
  let host = await start(ON)
  const inNew = async work => {
    const chat = await host.chat({ meta: { cwd } })
    const time = await timed(() => work(chat))
    await erase(chat)
    return time
  }
  const firstTurn = prompt => inNew(chat => chat.say(prompt))
  const carryOn = () =>
    inNew(async chat => assert.match((await chat.command('/context-diet continue')).text, /continues/))
  const restart = async config => {
    await host.stop()
    host = await start(config)
  }

  // Memory comes first, since a host that has stopped is not freed at once.
  const times = {}
  const before = await heap()
  const delay = monitorEventLoopDelay({ resolution: 1 })
  delay.enable()
  const chat = await host.chat({ meta: { cwd } })
  times['Reading the workspace'] = await timed(() => readWorkspace(chat))
  delay.disable()
  const megabytes = ((await heap()) - before) / 1e6
  times['Search'] = await medianOf(() => timed(() => chat.tool('search', { query: QUESTION })))
  times['First turn, warm, an order'] = await medianOf(() => firstTurn(ORDER))
  times['First turn, warm, a question'] = await medianOf(() => firstTurn(QUESTION))
  times['continue, warm'] = await medianOf(carryOn)
  const lastLine = (await chat.tool('search', { query: 'qqzzxx' })).split('\n').at(-1)
  await erase(chat)

  await restart({})
  times['First turn, switch off'] = await medianOf(() => firstTurn(ORDER))
  times['continue, cold'] = await carryOn()
  await restart(ON)
  times['First turn, cold, an order'] = await firstTurn(ORDER)
  await restart(ON)
  times['First turn, cold, a question'] = await firstTurn(QUESTION)
  await host.stop()
  return { times, megabytes, blockMs: delay.max / 1e6, lastLine }
}

export function formatScale({ times, megabytes, blockMs, lastLine }) {
  const rows = Object.entries(times).map(([what, { wall, cpu }]) => [what, Math.round(wall), Math.round(cpu)])
  return [
    table(['', 'Wall ms', 'CPU ms'], rows),
    `The workspace takes ${Math.round(megabytes)} MB.`,
    `Reading it held the process for at most ${Math.round(blockMs)} ms at a time.`,
    `A search that finds nothing ends with: ${lastLine}`,
  ].join('\n')
}
