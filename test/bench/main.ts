import { writeFileSync } from 'node:fs'
import { chart } from './chart.ts'
import { collect } from './collect.ts'
import { continuity } from './continuity/command.ts'
import { measureOwnSteps } from './fork.ts'
import { generatedSet } from './generated.ts'
import { armsOf, continuityOf, copiesOf, givenPath, parseOptions, reactingArmsOf, routesOf, USAGE } from './options.ts'
import { formatReacting, measureReacting } from './reacting/compare.ts'
import { formatRecall, measureRecall, readQuestions } from './recall/recall.ts'
import { formatReport, summarise } from './report.ts'
import { formatSpeed, measureSpeed } from './speed.ts'
import { chain } from './transcript.ts'
import { formatScale, measureScale } from './workspace/scale.ts'
import { formatAnswers, formatNotes, measureAnswers, measureNotes, storeAll } from './workspace/workspace.ts'

function progress(text) {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`)
}

/** One transcript's run on each arm. An error says in `arm` which one failed. */
async function runArms(transcript, arms, route) {
  const runs = {}
  for (const [name, arm] of Object.entries(arms)) {
    const label = `${route}: ${transcript.name}: ${name}`
    if (!process.stderr.isTTY) console.error(label)
    const onStep = (step, steps) => progress(`${label}: step ${step} of ${steps}`)
    try {
      runs[name] = await measureOwnSteps(transcript, arm, route, onStep)
    } catch (error) {
      throw Object.assign(new Error(`${label}: ${error.message}`), { arm: name })
    }
  }
  return runs
}

/** Each transcript's `{ name, runs }`, with its runs by route and then by arm. */
async function runAll({ transcripts, skipped }, arms, routes) {
  const results = []
  for (const transcript of transcripts) {
    try {
      const runs = {}
      for (const route of routes) runs[route] = await runArms(transcript, arms, route)
      results.push({ name: transcript.name, transcript, runs })
    } catch (error) {
      // What native DSH cannot replay is a fault of the file. Skipping a plugin's failure would flatter it.
      if (error.arm !== 'native' || !transcript.path) throw error
      skipped.unusable.push(`${transcript.path}: ${error.message}`)
    }
  }
  if (results.length === 0) throw new Error(skipped.unusable.join('\n'))
  return results
}

const mapValues = (object, map) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]))

/** Each arm's figures over `runs`, which holds one transcript's runs by arm in each item. */
function summariseArms(runs) {
  const ofArm = arm => runs.map(run => run[arm])
  return mapValues(runs[0], (_run, arm) => summarise(ofArm(arm), ofArm('native')))
}

function summariseRoute(results, route) {
  return {
    arms: summariseArms(results.map(({ runs }) => runs[route])),
    transcripts: results.map(({ name, runs }) => ({ name, arms: summariseArms([runs[route]]) })),
  }
}

function inputOf(paths) {
  if (paths.length > 0) return collect(paths.map(givenPath))
  return { transcripts: generatedSet(), skipped: { empty: [], repeated: [], unusable: [] } }
}

/** The figures of `--workspace`, and what formats them. */
async function workspace(transcripts, { questions: path }, copies) {
  if (!path && !copies) return [await measureNotes(transcripts, progress), formatNotes]
  const questions = path && readQuestions(givenPath(path))
  const root = await storeAll(transcripts, progress)
  if (questions) return [await measureAnswers(root, questions), formatAnswers]
  return [await measureScale(root, copies), formatScale]
}

async function main() {
  const { values, positionals } = parseOptions(process.argv.slice(2))
  if (values.help) return USAGE
  const continuityOptions = continuityOf({ values, positionals })
  if (continuityOptions) return continuity(continuityOptions, label => console.error(label))
  if (values.reacting) {
    const results = await measureReacting(await reactingArmsOf({ values, positionals }), label => console.error(label))
    return values.json ? JSON.stringify(results, null, 2) : formatReacting(results)
  }
  if (values.speed) {
    const speed = await measureSpeed(label => console.error(label))
    return values.json ? JSON.stringify(speed, null, 2) : formatSpeed(speed)
  }

  const copies = copiesOf(values)
  if (values.workspace) {
    const [figures, format] = await workspace(inputOf(positionals).transcripts, values, copies)
    return values.json ? JSON.stringify(figures, null, 2) : format(figures)
  }

  if (values.questions && !values.recall) throw new Error('--questions goes only with --recall or --workspace.')
  if (values.recall) {
    const questions = readQuestions(values.questions && givenPath(values.questions))
    const rows = await measureRecall(inputOf(positionals).transcripts, questions, label => console.error(label))
    return values.json ? JSON.stringify(rows, null, 2) : formatRecall(rows)
  }

  const arms = await armsOf(values)
  const routeNames = routesOf(values)
  const input = inputOf(positionals)
  const results = await runAll(input, arms, routeNames)
  const routes = Object.fromEntries(routeNames.map(route => [route, summariseRoute(results, route)]))

  const [first] = routeNames
  const drawn = results.map(({ name, runs }) => ({ name, runs: runs[first] }))
  if (values.chain) {
    const runs = await runArms(chain(results.map(result => result.transcript)), arms, first)
    routes[first].chain = summariseArms([runs])
    drawn.push({ name: 'chain', runs })
  }
  if (values.chart) {
    const panels = drawn.map(({ name, runs }) => ({ name, sizes: mapValues(runs, run => run.sizes) }))
    writeFileSync(givenPath(values.chart), chart(panels))
  }

  const report = { routes, skipped: input.skipped }
  return values.json ? JSON.stringify(report, null, 2) : formatReport(report)
}

try {
  const output = await main()
  progress('')
  console.log(output)
} catch (error) {
  progress('')
  console.error(error.message)
  process.exitCode = 1
}
