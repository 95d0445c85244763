import { setImmediate as tick } from 'node:timers/promises'
import { ScriptedAdapter } from '../../support/adapter.ts'
import { Host } from '../../support/host.ts'
import { turnsOf } from '../../support/replay.ts'
import { ARMS } from '../measure.ts'
import { recordsOf } from './records.ts'
import { isRightAnswer } from './score.ts'

/** Bounds the bill of a model that keeps calling tools. One that has not answered by then is scored as wrong. */
export const MAX_ANSWER_REQUESTS = 6

const UNAVAILABLE = { text: 'This tool is not available now. Answer from the conversation.', isError: true }

/** Sends side requests, and the steps after the question, to the person's model. The script serves the rest. */
class Relay {
  asked = false
  answer = ''
  answerRequests = 0
  usage = { hit: 0, miss: 0, output: 0 }
  /** The first error that the provider gave. */
  error
  running = new Set()

  constructor(model) {
    this.model = model
  }

  route(options, next) {
    if (options.purpose !== undefined) return this.#send(options)
    if (!this.asked || this.answerRequests === MAX_ANSWER_REQUESTS) return next()
    this.answerRequests++
    return this.#send(options)
  }

  async *#send(options) {
    const { promise, resolve } = Promise.withResolvers()
    this.running.add(promise)
    let text = ''
    try {
      for await (const chunk of this.model.stream(options)) {
        if (chunk.type === 'block-end' && chunk.block.type === 'text') text += chunk.block.text
        if (chunk.type === 'usage') this.#count(chunk.usage)
        const ending = chunk.type === 'finish' ? chunk.reason : undefined
        if (ending?.kind === 'error') this.error ??= ending.failure.message
        if (ending?.kind === 'stop' && options.purpose === undefined) this.answer = text
        yield chunk
      }
    } finally {
      this.running.delete(promise)
      resolve()
    }
  }

  #count({ inputTokens, cacheReadTokens = 0, cacheWriteTokens = 0, outputTokens }) {
    this.usage.hit += cacheReadTokens
    this.usage.miss += inputTokens + cacheWriteTokens
    this.usage.output += outputTokens
  }
}

function armFor(arm, window) {
  const { native } = ARMS[arm]
  // Native compaction's threshold is a share of the window.
  if (native) return { ...ARMS[arm], native: { ...native, thresholdRatio: 100_000 / window } }
  return arm === 'native' ? { plugin: false, native: false } : ARMS[arm]
}

function serveTools(host, steps, relay) {
  const results = new Map(steps.flatMap(step => [...step.results]))
  for (const name of new Set(steps.flatMap(step => step.calls.map(call => call.name)))) {
    host.tool(name, (_args, exec) => {
      const { text, isError } = relay.asked ? UNAVAILABLE : results.get(exec.callId)
      return { blocks: [{ type: 'text', text }], isError }
    })
  }
}

/** Plays a scenario's history on the real clock, and has `model` write the summaries and answer the question. */
export async function runLive(scenario, arm, model) {
  const history = turnsOf(recordsOf(scenario)).slice(0, -1)
  const relay = new Relay(model)
  const bare = { tools: false, persistence: false, invariants: false, systemTokens: 0 }
  const host = await Host.start({ ...bare, ...armFor(arm, model.window), window: model.window })
  // A scripted step takes no time, so it gives side requests the time that real work would have given them.
  const replyOf = step => async () => {
    await tick()
    await Promise.all(relay.running)
    await tick()
    return { ...step, calls: step.calls.map(call => ({ ...call, args: call.arguments })) }
  }
  try {
    const { llm } = host.ctx
    const isScripted = llm.listProviders().some(({ id }) => id === model.route.provider)
    if (!isScripted) llm.registerAdapter([model.route.provider], new ScriptedAdapter(host.provider))
    host.ctx.on('llm/stream', (options, next) => relay.route(options, next))
    serveTools(
      host,
      history.flatMap(turn => turn.steps),
      relay,
    )

    const chat = await host.chat({ route: model.route })
    const say = async (prompt, replies) => {
      await chat.say(prompt, replies)
      // A provider's failure says nothing about the arm, so it ends the run and is not scored.
      const error = relay.error ?? chat.failures.find(({ kind }) => kind === 'error')?.error.message
      if (error) throw new Error(`${scenario.name}: ${arm}: ${error}`)
    }
    for (const { prompts, steps } of history) await say(prompts[0], steps.map(replyOf))
    relay.asked = true
    await say(scenario.question)
  } finally {
    await host.stop()
  }
  const { answer, answerRequests, usage } = relay
  const { name, kind } = scenario
  return { name, kind, arm, answer, answerRequests, usage, passed: isRightAnswer(scenario, answer) }
}
