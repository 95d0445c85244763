import { parseArgs } from 'node:util'
import { blocksOf } from '../support/audit.ts'
import { Cli, SCRIPTED_PRICES } from '../support/cli.ts'
import { Provider } from '../support/provider.ts'
import { listen } from '../support/server.ts'
import { Web } from '../support/web.ts'
import { ownSettings } from './live.ts'
import { demoModel } from './model.ts'
import { PIN, PIN_TURN, PROMPTS, writeProject } from './project.ts'

const USAGE = 'Usage: npm start -- [--exit] [--live]'
const TURN_MS = 15 * 60_000

let web
let server

async function stop(status) {
  await web?.stop()
  server?.close()
  process.exit(status)
}

function report({ stats, footer }) {
  const { points, side } = stats
  const whole = amount => Math.round(amount).toLocaleString('en-US')
  const row = (label, before, after) => console.log(`  ${label.padEnd(18)}${before.padStart(12)}${after.padStart(12)}`)
  const compare = (label, of) =>
    row(label, whole(of(points.map(point => point.native))), whole(of(points.map(point => point.sent))))
  console.log(
    `\n${points.at(-1).step} steps, ${stats.folds} folds, ${stats.stubs} stubs, ${side.calls} digest requests\n`,
  )
  row('', 'without', 'with')
  compare('Last request', sizes => sizes.at(-1))
  compare('Largest request', sizes => Math.max(...sizes))
  const priced = stats.cost !== null
  if (priced) row('Cost', `$${stats.nativeCost.toFixed(4)}`, `$${stats.cost.toFixed(4)}`)
  console.log(`\n  ${footer}`)
  console.log(
    '  "With" is the usage that the provider reported, digests included. ' +
      `"Without" is worked out from the same run${priced ? `, at ${stats.prices.name} prices` : ''}.`,
  )
  if (!priced) console.log(`  No cost is shown, because ${stats.noCostBecause}.`)
}

/** What the Context tab has to show, read from its own routes. */
async function reportSteering(session) {
  const [{ pins }, { rules }, { parts }] = await Promise.all(
    ['pins', 'words', 'request'].map(name => web.view(session, name)),
  )
  console.log('')
  for (const { number, text, sent } of pins) console.log(`  Pin ${number}${sent ? ', in view' : ''}: ${text}`)
  for (const { text, ended } of rules) {
    console.log(`  Rule ${ended ? `withdrawn in turn ${ended.turn}` : 'in force'}: ${text}`)
  }
  const notes = parts.find(part => part.name === 'note')?.items ?? []
  for (const { turn, tokens } of notes.filter(note => note.preview.startsWith('[context-steady recall'))) {
    console.log(`  Automatic recall in turn ${turn}: ${tokens} tokens of folded text came back with the question.`)
  }
}

/** Where DSH has no sandbox it refuses every command. A real model would go on without them, at the person's cost. */
async function assertCommandsRun(session) {
  const refused = (await web.events(session, 50)).find(event => event.data.error?.code === 'SANDBOX_UNAVAILABLE')
  if (!refused) return
  const [{ text }] = blocksOf(refused.data.message)
  throw new Error(`DSH refuses to run commands on this machine, and the demo needs them. It says:\n\n${text}`)
}

/** Runs one turn, and throws unless it went as the demo needs. */
async function runTurn(session, at, model) {
  try {
    if (model) await web.pause(session)
    await web.say(session, PROMPTS[at], TURN_MS)
    await assertCommandsRun(session)
    model?.assertAnswered(at + 1)
  } catch (error) {
    throw new Error(`The demo stops in turn ${at + 1}: ${error.message}`)
  }
}

async function pin(session) {
  const { kind, text } = await web.command(session, `/context-diet pin ${PIN}`)
  if (kind !== 'success') throw new Error(`The demo stops, since its pin was refused: ${text}`)
  console.log(`· /context-diet pin ${PIN}`)
}

async function main() {
  const {
    values: { live, exit },
  } = parseArgs({ options: { live: { type: 'boolean' }, exit: { type: 'boolean' } } })
  const own = live ? ownSettings() : undefined
  console.log(
    live
      ? 'Live: this uses your own key and model, and your provider bills it.'
      : 'The model is scripted, so no key is needed and nothing is billed. DSH, its tools and the plugin are real.',
  )
  const model = live ? undefined : demoModel()
  if (model) server = await listen(new Provider(model))
  const cli = new Cli(server?.url)
  writeProject(cli.workspace)

  console.log('· Adding the plugin to a temporary DSH home')
  await cli.add('web')
  cli.configure('web', live ? {} : { prices: SCRIPTED_PRICES }, ...(own?.rows ?? []))
  own?.copyTo(cli.home)
  console.log('· Starting dsh web')
  web = await Web.start(cli)
  const session = await web.create('Fix the rounding')
  console.log(`· Watch at ${web.loginUrl}, in the conversation "Fix the rounding"`)
  for (const at of PROMPTS.keys()) {
    await runTurn(session, at, model)
    const { stats, footer } = await web.stats(session)
    const turn = String(at + 1).padStart(2)
    const sent = stats.points.at(-1).sent.toLocaleString('en-US').padStart(7)
    console.log(`· Turn ${turn} of ${PROMPTS.length}: request ${sent} tokens  ${footer}`)
    if (at + 1 === PIN_TURN) await pin(session)
  }
  report(await web.stats(session))
  await reportSteering(session)
  if (exit) return stop(0)
  console.log(`\nOpen ${web.loginUrl}, choose "Fix the rounding", and open its Context tab. Ctrl-C stops everything.`)
  await web.run.done
}

let interrupted = false
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    interrupted = true
    stop(0)
  })
}

try {
  await main()
} catch (error) {
  if (!interrupted) {
    console.error(error.code?.startsWith('ERR_PARSE_ARGS') ? `${error.message}\n${USAGE}` : error.message)
  }
}
await stop(interrupted ? 0 : 1)
