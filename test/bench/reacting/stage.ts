import { FORMAT, Host } from '../../support/host.ts'
import { timedDigester } from '../../support/provider.ts'
import { seedIds } from '../../support/seeded-ids.ts'
import { VirtualTime } from '../../support/virtual-time.ts'
import { Workspace } from '../../support/workspace.ts'
import { foldsIn } from '../measure.ts'
import { sum } from '../sum.ts'

const START = Date.UTC(2026, 0, 5)
const STEP_SECONDS = 8
/** A model that has not answered after this many steps gives up, and its turn does not count as finished. */
const MAX_STEPS = 150

/** What a scenario acts on: the real loop with DSH's own file tools, on a clock that costs no time. */
class Stage {
  host
  workspace = new Workspace()
  /** Turns that failed, or that the model gave up. */
  unfinished = 0
  /** The time that turns took beyond their own steps. */
  waitedMs = 0
  #calls = 0
  #time

  constructor(time) {
    this.#time = time
  }

  /** The user is away for `seconds`. */
  pause(seconds) {
    return this.#time.pass(seconds * 1000)
  }

  /** Runs turns side by side, each `{ chat, prompt, model }`. `model(request)` gives a step's reply. */
  async play(...turns) {
    const chats = [...this.host.chats.values()]
    await this.#time.finish(Promise.all(turns.map(turn => this.#turn(turn))), () =>
      sum(chats, chat => chat.session.seq),
    )
  }

  async #turn({ chat, prompt, model }) {
    const began = Date.now()
    const failures = chat.failures.length
    let steps = 0
    const step = request => {
      const reply = ++steps > MAX_STEPS ? { text: 'I give up.' } : model(request)
      return { ...reply, calls: reply.calls?.map(call => this.#withId(call)), seconds: STEP_SECONDS, silent: true }
    }
    await chat.say(prompt, Array(MAX_STEPS + 1).fill(step))
    this.waitedMs += Date.now() - began - steps * STEP_SECONDS * 1000
    if (steps > MAX_STEPS || chat.failures.length > failures) this.unfinished++
  }

  /** The provider's own ids hold the process id, which would make two runs differ. */
  #withId(call) {
    return { ...call, id: `call_${++this.#calls}` }
  }
}

/** DSH's retries, with the jitter fixed at its mean. */
async function mountRetries(host) {
  const retries = await import('@deepseek-ai/dsh-llm-retry')
  await host.ctx.plugin({ ...retries, apply: (ctx, config) => retries.apply(ctx, config, { random: () => 0.5 }) })
}

async function perform({ act, setup }, arm, time) {
  const stage = new Stage(time)
  const before = async host => {
    await stage.workspace.mount(host)
    if (FORMAT >= 4) await host.mount('working-directory', {})
    await host.mount('tool-fs', {})
    await mountRetries(host)
  }
  const defaults = { systemTokens: 8000, persistence: false, invariants: false, digester: timedDigester() }
  const host = await Host.start({ ...defaults, root: stage.workspace.cwd, before, ...setup, ...arm })
  stage.host = host
  try {
    await act(stage, await host.chat({ route: setup?.route }))
    // A side request that is still running is paid for in full.
    await stage.pause(3600)
    const { provider } = host
    const chats = [...host.chats.values()]
    return {
      finished: stage.unfinished === 0,
      reads: provider.main.flatMap(request => request.reply.calls).filter(call => call.name === 'read').length,
      dollars: provider.bill(),
      folds: foldsIn(...chats),
      waiting: stage.waitedMs / 1000,
      peak: Math.max(...provider.requests.map(request => request.tokens)),
      overflows: provider.refusals.filter(refusal => refusal.includes('maximum context length')).length,
    }
  } finally {
    await host.stop()
  }
}

/** Runs one scenario on one arm. `overflows` counts the requests that passed the window. */
export async function run(scenario, arm) {
  const time = new VirtualTime(START)
  const restoreIds = seedIds()
  try {
    return await perform(scenario, arm, time)
  } finally {
    // In this order, or restoring the ids would fix the fake timers among Node's exports.
    time.stop()
    restoreIds()
  }
}
