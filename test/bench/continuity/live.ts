import { createInterface } from 'node:readline'
import { costOf, tariffOf } from '../../../src/core/policy/cost/prices.ts'
import { sum } from '../../../src/core/text/lists.ts'
import { PHRASES } from '../../../src/report/phrases/catalog.ts'
import { describeBasis } from '../../../src/report/prices.ts'
import { MAX_ANSWER_REQUESTS, runLive } from './live-run.ts'
import { openOwnModel } from './own-model.ts'
import { play } from './scripted.ts'

/** `native` never compacts at this size, so it answers from the full history. */
const LIVE_ARMS = ['native', 'native-100k', 'ours']
const ANSWER_TOKENS = 1000

/** What a scripted run sends in the requests that will be live. The history is never sent, so none counts as cached. */
async function estimate(scenarios) {
  const sent = []
  for (const scenario of scenarios) {
    for (const arm of LIVE_ARMS) {
      const { side, last } = await play(scenario, arm, 'ideal')
      sent.push(...side.map(({ tokens, output }) => ({ tokens, output })), {
        tokens: last.tokens,
        output: ANSWER_TOKENS,
      })
    }
  }
  return {
    requests: sent.length,
    largest: Math.max(...sent.map(({ tokens }) => tokens)),
    usage: { hit: 0, miss: sum(sent, ({ tokens }) => tokens), output: sum(sent, ({ output }) => output) },
  }
}

const whole = count => count.toLocaleString('en-US')

function noticeOf({ requests, usage }, route) {
  const tariff = tariffOf(route, { prices: 'auto' })
  const { name } = describeBasis(PHRASES.en, tariff.basis)
  return [
    `Live: this uses your own key and ${route.provider}/${route.model}, and your provider bills it.`,
    `Expect about ${requests} requests, ${whole(usage.miss)} input tokens and ${whole(usage.output)} output tokens: ` +
      `$${costOf(usage, tariff.price).toFixed(2)} at ${name} prices, with nothing cached.`,
    `Longer thinking adds to that, and so do tool calls: an answer may take ${MAX_ANSWER_REQUESTS} requests.`,
  ].join('\n')
}

async function confirm() {
  process.stderr.write('Go ahead? Type yes: ')
  const lines = createInterface({ input: process.stdin })
  const { value = '' } = await lines[Symbol.asyncIterator]().next()
  lines.close()
  if (!/^y(?:es)?$/i.test(value.trim())) throw new Error('Nothing was sent. Answer yes, or pass --yes.')
}

/** Says what the run will cost, and makes it once the person agrees. A failure ends it, and keeps what was paid for. */
export async function runAllLive(scenarios, { yes }, progress) {
  const model = await openOwnModel()
  const results = []
  try {
    progress('Working out the cost with a scripted run')
    const expected = await estimate(scenarios)
    if (!(model.window > expected.largest)) {
      const needed = whole(expected.largest)
      throw new Error(`The full history takes ${needed} tokens, and ${model.route.model} has no window that large.`)
    }
    console.error(`\n${noticeOf(expected, model.route)}`)
    if (!yes) await confirm()
    for (const scenario of scenarios) {
      progress(scenario.name)
      const runs = []
      for (const arm of LIVE_ARMS) runs.push(await runLive(scenario, arm, model))
      results.push(...runs)
    }
  } catch (error) {
    if (results.length === 0) throw error
    console.error(`\nStopped early, so only the finished scenarios are reported. ${error.message}`)
    process.exitCode = 1
  } finally {
    await model.close()
  }
  return results
}
