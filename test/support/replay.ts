import { clock } from './clock.ts'
import { Host, settle, userMessage } from './host.ts'

/**
 * Groups transcript records into turns of `{ prompts, steps }`. The loop ends a turn at an answer, so an
 * answer that is followed by another assistant record joins that one. Prompts that got no answer are left out.
 */
export function turnsOf(records) {
  const turns = []
  for (const record of records) {
    if (record.role === 'user' && turns.at(-1)?.steps.length !== 0) turns.push({ prompts: [], steps: [] })
    const { prompts, steps } = turns.at(-1)
    if (record.role === 'user') prompts.push(record.text)
    if (record.role === 'tool') steps.at(-1).results.set(record.id, record)
    if (record.role !== 'assistant') continue
    const answer = steps.at(-1)?.calls.length === 0 ? steps.pop() : {}
    const joined = key => [answer[key], record[key]].filter(Boolean).join('\n\n')
    steps.push({ t: record.t, text: joined('text'), reasoning: joined('reasoning'), calls: record.calls ?? [], results: new Map() })
  }
  return turns.filter(turn => turn.steps.length > 0)
}

/** The host keeps this name for itself. */
const toolName = name => name === 'run_code' ? 'run-code' : name

/**
 * Plays a transcript through the real loop, with the clock following its times. The caller stops `host`.
 * @param options - what `Host.start` takes, and `route`.
 */
export async function replay(records, options = {}) {
  const turns = turnsOf(records)
  const steps = turns.flatMap(turn => turn.steps)
  let at = -1
  const script = () => {
    const { text, reasoning, calls } = steps[++at]
    return { text, reasoning, calls: calls.map(call => ({ id: call.id, name: toolName(call.name), args: call.arguments })) }
  }
  const host = await Host.start({ systemTokens: 8000, tools: false, persistence: false, ...options, script })
  const lastSteps = new Set(turns.map(turn => turn.steps.at(-1)))
  const arrive = () => clock.fix(Math.max(Date.now(), steps[at + 1]?.t ?? 0))
  for (const name of new Set(steps.flatMap(step => step.calls.map(call => toolName(call.name))))) {
    if (host.ctx.tools.get(name)) continue
    host.tool(name, (_args, exec) => {
      const { text, isError } = steps[at].results.get(exec.callId)
      return { blocks: [{ type: 'text', text }], isError }
    })
  }
  // A turn that the user interrupted ends after its last results.
  let stopping = false
  host.ctx.on('agent/pre-step', async ({ step }, next) => {
    stopping = step > 1 && lastSteps.has(steps[at])
    if (stopping) return { kind: 'reject' }
    arrive()
    return next()
  }, { prepend: true })

  clock.fix(steps[0].t)
  const chat = await host.chat({ route: options.route })
  try {
    for (const { prompts } of turns) {
      for (const prompt of prompts.slice(0, -1)) chat.agent.inject(userMessage(prompt))
      await chat.say(prompts.at(-1))
      await settle()
      if (!stopping && !lastSteps.has(steps[at])) throw new Error(`replay: the turn ended early at step ${at + 1}: ${JSON.stringify(chat.failures.at(-1))}`)
      options.progress?.(at + 1, steps.length)
    }
  } finally {
    clock.fix(undefined)
  }
  return { host, chat, provider: host.provider, steps, turns }
}
