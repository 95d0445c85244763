import { parseArgs } from 'node:util'
import { blocksOf } from '../support/audit.ts'
import { Cli, SCRIPTED_PRICES } from '../support/cli.ts'
import { Provider } from '../support/provider.ts'
import { listen } from '../support/server.ts'
import { Web } from '../support/web.ts'
import { ownSettings } from './live.ts'
import { demoModel } from './model.ts'
import { NEXT_DAY, PIN, PIN_TURN, PROMPTS, RULES, TITLES, writeProject } from './project.ts'

const USAGE = 'Usage: npm start -- [--exit] [--live]'
const TURN_MS = 15 * 60_000

let web
let server
let turns = 0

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
  const counts = `${stats.folds} folds, ${stats.stubs} stubs, ${side.calls} digest requests`
  console.log(`\nThe first day: ${points.at(-1).step} steps, ${counts}\n`)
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
  const [{ pins }, { items }, { passages }] = await Promise.all(
    ['pins', 'items', 'recalled'].map(name => web.view(session, name)),
  )
  console.log('')
  for (const { number, text, sent } of pins) console.log(`  Pin ${number}${sent ? ', in view' : ''}: ${text}`)
  for (const { text, ended } of items.filter(item => item.kind === 'rule').reverse()) {
    console.log(ended === null ? `  Rule in force: ${text}` : `  Rule withdrawn: ${text} You said: "${ended}"`)
  }
  for (const start of new Set(passages.map(({ prompt }) => prompt.start))) {
    console.log(`  Automatic recall brought folded text back for: ${start}`)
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
async function runTurn(session, prompt, model) {
  turns++
  try {
    if (model) await web.pause(session)
    await web.say(session, prompt, TURN_MS)
    await assertCommandsRun(session)
    model?.assertAnswered(turns)
  } catch (error) {
    throw new Error(`The demo stops in turn ${turns}: ${error.message}`)
  }
}

async function command(session, input) {
  const line = `/context-steady ${input}`
  const { kind, text } = await web.command(session, line)
  if (kind !== 'success') throw new Error(`The demo stops, since "${line}" was refused: ${text}`)
  console.log(`· ${line}\n${text.replace(/^/gm, '    ')}`)
}

async function ask(session, prompt, model) {
  await runTurn(session, prompt, model)
  const { data } = (await web.events(session, 5)).findLast(event => event.type === 'assistant/message')
  const answer = blocksOf(data.message).flatMap(block => (block.type === 'text' ? block.text : []))
  console.log(`· You: ${prompt}\n    Model: ${answer.join('')}`)
}

async function secondDay(first, model) {
  await command(first, `remember ${RULES.kept}`)
  console.log(`\nThe second day. A new conversation, "${TITLES.fresh}":`)
  const fresh = await web.create(TITLES.fresh)
  await ask(fresh, NEXT_DAY.rule, model)
  await command(fresh, 'memory on')
  // Other conversations are read in the background, and no step waits for that. The tab's search does.
  await web.view(fresh, 'search', { query: NEXT_DAY.question })
  await ask(fresh, NEXT_DAY.question, model)

  console.log(`\nAnother, "${TITLES.continued}":`)
  const continued = await web.create(TITLES.continued)
  await command(continued, `continue ${TITLES.first}`)
  await ask(continued, NEXT_DAY.continued, model)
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
  const session = await web.create(TITLES.first)
  console.log(`· Watch at ${web.loginUrl}, in the conversation "${TITLES.first}"`)
  for (const [at, prompt] of PROMPTS.entries()) {
    await runTurn(session, prompt, model)
    const { stats, footer } = await web.stats(session)
    const turn = String(at + 1).padStart(2)
    const sent = stats.points.at(-1).sent.toLocaleString('en-US').padStart(7)
    console.log(`· Turn ${turn} of ${PROMPTS.length}: request ${sent} tokens  ${footer}`)
    if (at + 1 === PIN_TURN) await command(session, `pin ${PIN}`)
  }
  await secondDay(session, model)
  report(await web.stats(session))
  await reportSteering(session)
  if (exit) return stop(0)
  console.log(`\nOpen ${web.loginUrl}, choose "${TITLES.first}", and open its Context tab. Ctrl-C stops everything.`)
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
