import { writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { parseArgs } from 'node:util'
import { MODELS } from '../support/provider.ts'
import { chart } from './chart.ts'
import { generatedSet } from './generated.ts'
import { ARMS, measure } from './measure.ts'
import { formatReport, summarise } from './report.ts'
import { formatSpeed, measureSpeed } from './speed.ts'
import { chain, readTranscripts } from './transcript.ts'

const USAGE = `Usage: npm run bench -- [options] [transcript, DSH log or folder …]
With no path it uses a generated set.
  --arms a,b        from ${Object.keys(ARMS).join(', ')}; native always runs (default: all)
  --routes a,b      from ${Object.keys(MODELS).join(', ')} (default: all)
  --plugin PATH     one more arm: a plugin's package folder or entry file
  --config JSON     the config of that plugin, or without --plugin of the arm "ours"
  --chain           also run the transcripts as one conversation, on the first route
  --chart FILE      write request size by step as SVG
  --speed           measure speed and memory instead
  --json            print JSON (use npm run --silent bench)`

const OPTIONS = {
  ...Object.fromEntries(['arms', 'routes', 'plugin', 'config', 'chart'].map(name => [name, { type: 'string' }])),
  ...Object.fromEntries(['chain', 'speed', 'json', 'help'].map(name => [name, { type: 'boolean' }])),
}

/** npm runs scripts in the checkout, and paths are meant from where it was called. */
const given = path => resolve(process.env.INIT_CWD ?? '.', path)

function progress(text) {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`)
}

function chosen(list, known, what) {
  const names =
    list
      ?.toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean) ?? Object.keys(known)
  const unknown = names.length === 0 ? '' : names.find(name => !Object.hasOwn(known, name))
  if (unknown !== undefined)
    throw new Error(`There is no ${what} "${unknown}". Choose from ${Object.keys(known).join(', ')}.`)
  return names
}

async function importPlugin(path) {
  const require = createRequire(resolve(path, 'package.json'))
  let entry
  try {
    entry = /\.[cm]?[jt]s$/.test(path)
      ? path
      : require.resolve(require('./package.json').exports ? require('./package.json').name : './')
    const module = await import(pathToFileURL(entry))
    return module.apply ? module : module.default
  } catch (error) {
    throw new Error(`${path}: the plugin could not be loaded: ${error.message.split('\n')[0]}`)
  }
}

async function armsOf(values) {
  const arms = Object.fromEntries(['native', ...chosen(values.arms, ARMS, 'arm')].map(name => [name, ARMS[name]]))
  let config
  try {
    config = JSON.parse(values.config ?? '{}')
  } catch (error) {
    throw new Error(`--config is not JSON: ${error.message}`)
  }
  if (values.plugin)
    return {
      ...arms,
      [`plugin ${basename(given(values.plugin))}`]: { plugin: await importPlugin(given(values.plugin)), config },
    }
  return values.config ? { ...arms, ours: { config } } : arms
}

async function runArms(transcript, arms, route) {
  const runs = {}
  for (const [name, arm] of Object.entries(arms)) {
    const label = `${route}: ${transcript.name}: ${name}`
    if (!process.stderr.isTTY) console.error(label)
    runs[name] = await measure(transcript, arm, route, (step, steps) =>
      progress(`${label}: step ${step} of ${steps}`),
    ).catch(error => {
      throw new Error(`${label}: ${error.message}`)
    })
  }
  return runs
}

const byArm = (runs, of) =>
  Object.fromEntries(
    Object.keys(runs[0]).map(arm => [
      arm,
      of(
        runs.map(run => run[arm]),
        runs.map(run => run.native),
      ),
    ]),
  )

async function main() {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true })
  if (values.help) return USAGE
  if (values.speed) {
    const speed = await measureSpeed(label => console.error(label))
    return values.json ? JSON.stringify(speed, null, 2) : formatSpeed(speed)
  }
  const transcripts = positionals.length > 0 ? positionals.map(given).flatMap(readTranscripts) : generatedSet()
  const arms = await armsOf(values)
  const routes = {}
  for (const [at, route] of chosen(values.routes, MODELS, 'route').entries()) {
    const runs = []
    for (const transcript of transcripts) runs.push(await runArms(transcript, arms, route))
    routes[route] = {
      arms: byArm(runs, summarise),
      transcripts: runs.map((run, index) => ({ name: transcripts[index].name, arms: byArm([run], summarise) })),
    }
    if (at > 0) continue
    const drawn = runs.map((run, index) => [transcripts[index].name, run])
    if (values.chain) {
      drawn.push(['chain', await runArms(chain(transcripts), arms, route)])
      routes[route].chain = byArm([drawn.at(-1)[1]], summarise)
    }
    if (values.chart)
      writeFileSync(
        given(values.chart),
        chart(drawn.map(([name, run]) => ({ name, sizes: byArm([run], ([own]) => own.sizes) }))),
      )
  }
  return values.json ? JSON.stringify({ routes }, null, 2) : formatReport({ routes })
}

try {
  const output = await main()
  progress('')
  console.log(output)
} catch (error) {
  progress('')
  console.error(error.code?.startsWith('ERR_PARSE_ARGS') ? `${error.message}\n${USAGE}` : error.message)
  process.exitCode = 1
}
