import { replay } from '../../support/replay.ts'
import { ARMS } from '../measure.ts'
import { recordsOf } from './records.ts'
import { foldsIn, scoreRequest } from './score.ts'
import { SUMMARISERS } from './summariser.ts'

const COMPARED = ['native-100k', 'ours']

/** The scripted provider, after it has served a whole scenario on one arm. */
export async function play(scenario, arm, setting) {
  const digester = SUMMARISERS[setting](scenario)
  const { host, provider } = await replay(recordsOf(scenario), { ...ARMS[arm], invariants: false, digester })
  await host.stop()
  return provider
}

/** The requests from the story's last turn on. Only folds among these stand between the evidence and the question. */
function sinceStory({ turns }, requests) {
  const before = turns.slice(
    0,
    turns.findLastIndex(turn => turn.digest),
  )
  const steps = before.length + before.filter(turn => turn.calls.length > 0).length
  return requests.slice(steps)
}

export async function runOne(scenario, arm, setting) {
  const { main, last } = await play(scenario, arm, setting)
  const { name, kind, language } = scenario
  const folds = foldsIn(sinceStory(scenario, main))
  return { name, kind, language, arm, setting, folds, tokens: last.tokens, ...scoreRequest(scenario, last) }
}

export async function runScripted(scenarios, progress) {
  const results = []
  for (const scenario of scenarios) {
    progress(scenario.name)
    for (const setting of Object.keys(SUMMARISERS)) {
      for (const arm of COMPARED) results.push(await runOne(scenario, arm, setting))
    }
  }
  return results
}
