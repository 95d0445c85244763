import { parseArgs } from 'node:util'
import { simulate } from './simulate.ts'

const { values } = parseArgs({
  options: {
    runs: { type: 'string', default: '1000' },
    seed: { type: 'string', default: '1' },
    shrink: { type: 'boolean' },
  },
})
const [runs, seed] = [Number(values.runs), Number(values.seed)]
if (!Number.isInteger(runs) || runs < 1 || !Number.isInteger(seed)) {
  console.error('Usage: npm run simulate -- [--runs N] [--seed N] [--shrink]')
  process.exit(1)
}

const counts = await simulate({
  runs,
  seed,
  shrink: values.shrink,
  progress: done => done % 250 === 0 && console.error(`${done} of ${runs}`),
})
for (const [what, count] of Object.entries(counts).sort()) console.log(`${String(count).padStart(8)}  ${what}`)
