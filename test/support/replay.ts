import { clock } from './clock.ts'
import { Host, settle, userMessage } from './host.ts'

/**
 * Groups transcript records into turns of `{ prompts, steps }`. The loop ends a turn at an answer, so an answer that is
 * followed by another assistant record joins that one. What the host itself added (`context`) goes with the step after it.
 */
export function turnsOf(records) {
  const turns = []
  let context = []
  for (const record of records) {
    if (record.context) {
      context.push(record.text)
      continue
    }
    if (turns.length === 0 || (record.role === 'user' && turns.at(-1).steps.length > 0))
      turns.push({ prompts: [], steps: [] })
    const { prompts, steps } = turns.at(-1)
    if (record.role === 'user') prompts.push(record.text)
    if (record.role === 'tool') steps.at(-1).results.set(record.id, record)
    if (record.role !== 'assistant') continue
    if (context.length > 0 && (steps.length > 0 ? steps.at(-1).calls.length === 0 : prompts.length === 0))
      turns.push({ prompts: [context.shift()], steps: [] })
    const own = turns.at(-1).steps
    const answer = own.at(-1)?.calls.length === 0 ? own.pop() : {}
    const joined = key => [answer[key], record[key]].filter(Boolean).join('\n\n')
    own.push({
      t: record.t,
      context: answer.context ?? context,
      text: joined('text'),
      reasoning: joined('reasoning'),
      calls: record.calls ?? [],
      results: new Map(),
    })
    context = []
  }
  return turns.filter(turn => turn.steps.length > 0)
}

/** The host keeps `run_code` for itself, and a recorded call to one of our tools gets its recorded result. */
const toolName = name => name.replace(/^run_code$|^context_steady_/, found => found.replaceAll('_', '-'))

/**
 * Plays a transcript through the real loop, with the clock following its times. The caller stops `host`.
 * @param options - what `Host.start` takes, `route`, and `progress(steps done, steps)`.
 */
export async function replay(records, options = {}) {
  const turns = turnsOf(records)
  const steps = turns.flatMap(turn => turn.steps)
  let at = -1
  const script = () => {
    const { text, reasoning, calls } = steps[++at]
    options.progress?.(at + 1, steps.length)
    return {
      text,
      reasoning,
      calls: calls.map(call => ({ id: call.id, name: toolName(call.name), args: call.arguments })),
    }
  }
  const host = await Host.start({ systemTokens: 8000, tools: false, persistence: false, ...options, script })
  for (const name of new Set(steps.flatMap(step => step.calls.map(call => toolName(call.name))))) {
    host.tool(name, (_args, exec) => {
      const { text, isError } = steps[at].results.get(exec.callId)
      return { blocks: [{ type: 'text', text }], isError }
    })
  }

  const lastSteps = new Set(turns.map(turn => turn.steps.at(-1)))
  host.ctx.on(
    'agent/pre-step',
    async ({ step }, next) => {
      // A turn that the user interrupted ends after its last results.
      if (step > 1 && lastSteps.has(steps[at])) return { kind: 'reject' }
      const { t, context } = steps[at + 1]
      clock.fix(Math.max(Date.now(), t))
      const decision = await next()
      return {
        ...decision,
        messages: [
          ...decision.messages,
          ...context.map(text => userMessage(text, { kind: 'plugin', plugin: 'recorded' })),
        ],
      }
    },
    { prepend: true },
  )

  clock.fix(steps[0].t)
  const chat = await host.chat({ route: options.route })
  try {
    for (const { prompts, steps: own } of turns) {
      for (const prompt of prompts.slice(0, -1)) chat.agent.inject(userMessage(prompt))
      await chat.say(prompts.at(-1))
      await settle()
      if (steps[at] !== own.at(-1) || chat.failures.at(-1)?.kind === 'error')
        throw new Error(`the replay failed near step ${at + 1}: ${chat.failures.at(-1)?.error?.message}`)
    }
  } finally {
    clock.fix(undefined)
  }
  return { host, chat, provider: host.provider, turns }
}
