import { parseArgs } from 'node:util'
import { simulate, SIMULATIONS } from './simulate.ts'

const { values } = parseArgs({
  options: {
    only: { type: 'string' },
    runs: { type: 'string' },
    seed: { type: 'string', default: '1' },
    shrink: { type: 'boolean' },
  },
})
const names = Object.keys(SIMULATIONS).filter(name => name === (values.only ?? name))
const [asked, seed] = [Number(values.runs ?? 1), Number(values.seed)]
if (names.length === 0 || !Number.isInteger(asked) || asked < 1 || !Number.isInteger(seed)) {
  console.error('Usage: npm run simulate -- [--only conversation|workspace] [--runs N] [--seed N] [--shrink]')
  process.exit(1)
}

for (const name of names) {
  const runs = values.runs === undefined ? SIMULATIONS[name].runs : asked
  console.log(name)
  const counts = await simulate({
    name,
    runs,
    seed,
    shrink: values.shrink,
    progress: done => done % 50 === 0 && console.error(`${done} of ${runs}`),
  })
  for (const [what, count] of Object.entries(counts).sort()) console.log(`${String(count).padStart(8)}  ${what}`)
}
