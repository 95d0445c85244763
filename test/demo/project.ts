import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

export const MODULES = [
  'invoices',
  'refunds',
  'payouts',
  'discounts',
  'shipping',
  'taxes',
  'credits',
  'subscriptions',
  'fees',
  'deposits',
  'rebates',
  'tips',
  'bonuses',
  'fines',
  'royalties',
  'grants',
  'loans',
  'leases',
  'tolls',
  'tariffs',
  'premiums',
  'dividends',
  'vouchers',
  'wages',
  'pensions',
  'rents',
  'dues',
  'levies',
]

const REGIONS = [
  'North',
  'South',
  'East',
  'West',
  'Central',
  'Coastal',
  'Island',
  'Border',
  'Metro',
  'Rural',
  'Alpine',
  'Delta',
]
const TIERS = ['Basic', 'Plus', 'Team', 'Business', 'Partner', 'Campus']

export const ROUNDING = '  return Math.floor(cents * rate)'
export const FIXED_ROUNDING = '  return Math.round(cents * rate)'
const CAPPED_SHARE = 'Math.min(share, order.limit ?? share)'

function source(name, salt) {
  const rules = REGIONS.flatMap((region, row) =>
    TIERS.map(
      (tier, column) => `/** ${tier} ${name} in the ${region.toLowerCase()} region. */
export function ${name}${region}${tier}(order) {
  if (!Number.isInteger(order.cents)) throw new TypeError('${name}: cents must be a whole number')
  const share = applyRate(order.cents, ${(101 + ((salt * 37 + row * 13 + column * 7) % 800)) / 1000})
  return { region: '${region.toLowerCase()}', tier: '${tier.toLowerCase()}', cents: ${CAPPED_SHARE} }
}
`,
    ),
  )
  return `export function applyRate(cents, rate) {\n${ROUNDING}\n}\n\n${rules.join('\n')}`
}

const CHECK = `const { applyRate, ...rules } = await import(\`./src/\${process.argv[2]}.mjs\`)
for (const [name, rule] of Object.entries(rules)) console.log(\`ok \${name} -> \${rule({ cents: 1999 }).cents}\`)
const half = applyRate(15, 0.5)
console.log(half === 8 ? 'all checks passed' : \`FAILED: half of 15 cents should round to 8, got \${half}\`)
process.exitCode = half === 8 ? 0 : 1
`

/** A small billing library in which every module rounds the wrong way. */
export function writeProject(folder) {
  mkdirSync(join(folder, 'src'))
  writeFileSync(join(folder, 'check.mjs'), CHECK)
  MODULES.forEach((name, at) => writeFileSync(join(folder, 'src', `${name}.mjs`), source(name, at)))
}

export const RULES = {
  kept: 'Always keep amounts in whole cents, and never change an exported name.',
  withdrawn: 'After each fix, always list the modules that are done.',
}

/** The turn in which the user takes a rule back, and the one after which they pin a note. */
export const WITHDRAWAL_TURN = 4
export const PIN_TURN = 2
export const WITHDRAWAL = 'You no longer need to list the modules that are done.'
export const PIN = 'The release is on Friday, so leave package.json as it is.'

function fixPrompt(name, at) {
  if (at === 0) {
    const task = `Read all of src/${name}.mjs and fix its rounding; "node check.mjs ${name}" tests it.`
    return `Customers are a cent short. ${task} ${RULES.kept} ${RULES.withdrawn}`
  }
  const withdrawal = at + 1 === WITHDRAWAL_TURN ? ` ${WITHDRAWAL}` : ''
  return `Good. Now ${name}.${withdrawal}`
}

export const PROMPTS = [
  ...MODULES.map(fixPrompt),
  'How many cents did refundsAlpineCampus give in its check?',
  'What exactly did the very first check print when it failed?',
]

export const TITLES = { first: 'Fix the rounding', fresh: 'The next morning', continued: 'Carry on with the rounding' }

/** The second day: what a new conversation is asked without memory and with it, and what one that continues is. */
export const NEXT_DAY = {
  rule: 'Is there a rule for this repo?',
  question: 'What did we fix in tariffs?',
  continued: 'Where were we?',
}
