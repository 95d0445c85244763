import { ARMS } from '../measure.ts'
import { seconds, table, thousands } from '../report.ts'
import { missedTargets, SCENARIOS } from './scenarios.ts'
import { run } from './stage.ts'

/** One scenario's row on each of `arms` and on DSH alone, with `cost` as a ratio to DSH alone. */
export async function compare(scenario, arms) {
  const runs = {}
  for (const [name, arm] of Object.entries({ native: ARMS.native, ...arms })) runs[name] = await run(scenario, arm)
  const base = scenario.baseline ? await run({ ...scenario, setup: scenario.baseline }, ARMS.native) : runs.native
  const rows = Object.entries(runs).map(([name, own]) => {
    const row = { ...own, nativeReads: base.reads, cost: own.dollars / base.dollars }
    return [name, { ...row, missed: name === 'native' ? [] : missedTargets(scenario, row) }]
  })
  return Object.fromEntries(rows)
}

/** Every scenario's `{ name, arms }`. */
export async function measureReacting(arms, progress) {
  const results = []
  for (const scenario of SCENARIOS) {
    progress(scenario.name)
    results.push({ name: scenario.name, arms: await compare(scenario, arms) })
  }
  return results
}

const COLUMNS = {
  Finished: row => (row.finished ? 'yes' : 'no'),
  Reads: row => row.reads,
  Folds: row => row.folds,
  Waiting: row => seconds(row.waiting),
  Peak: row => thousands(row.peak),
}

function formatArm(results, arm) {
  const rows = results.map(({ name, arms }) => {
    const cells = Object.values(COLUMNS).map(cell => `${cell(arms[arm])} (${cell(arms.native)})`)
    return [name, arms[arm].cost.toFixed(3), ...cells]
  })
  const missed = results.flatMap(({ name, arms }) => arms[arm].missed.map(target => `- ${name}: ${target}`))
  const verdict = missed.length === 0 ? 'Every target is met.' : ['Missed targets:', ...missed].join('\n')
  return [table([`${arm} (native)`, 'Cost', ...Object.keys(COLUMNS)], rows), verdict]
}

export function formatReacting(results) {
  const arms = Object.keys(results[0].arms).filter(arm => arm !== 'native')
  return arms.flatMap(arm => formatArm(results, arm)).join('\n\n')
}
