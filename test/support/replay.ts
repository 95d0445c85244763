import { setImmediate as tick } from 'node:timers/promises'
import { Host, pluginSource, userMessage } from './host.ts'
import { linesOutOfView, textOfArguments } from './in-view.ts'
import { timedDigester } from './provider.ts'
import { fileUseOf, RecordedFiles } from './recorded-files.ts'
import { seedIds } from './seeded-ids.ts'
import { VirtualTime } from './virtual-time.ts'
import { Workspace } from './workspace.ts'

const RECORDED = pluginSource('recorded')

/**
 * Groups transcript records into turns of `{ prompts, steps }`. The loop ends a turn at an answer, so an answer that is
 * followed by another assistant record joins that one. What the host itself added (`context`) goes with the step after
 * it. Where no person opened a turn, it has no prompts, and the first such message is its `notice`.
 */
export function turnsOf(records) {
  const turns = []
  let context = []
  for (const record of records) {
    if (record.context) {
      context.push(record.text)
      continue
    }
    const opens = turns.length === 0 || (record.role === 'user' && turns.at(-1).steps.length > 0)
    if (opens) turns.push({ prompts: [], steps: [] })
    const { prompts, steps } = turns.at(-1)
    if (record.role === 'user') prompts.push(record.text)
    if (record.role === 'tool') steps.at(-1).results.set(record.id, record)
    if (record.role !== 'assistant') continue

    const idle = steps.length > 0 ? steps.at(-1).calls.length === 0 : prompts.length === 0
    if (idle && context.length > 0) turns.push({ prompts: [], notice: context.shift(), steps: [] })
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

/** All that was said and returned before `step`. */
function* textsBefore(turns, step) {
  for (const { prompts, notice = '', steps } of turns) {
    yield* [...prompts, notice]
    for (const each of steps) {
      yield* each.context
      if (each === step) return
      yield* [each.text, each.reasoning, ...each.calls.map(call => textOfArguments(call.arguments))]
      for (const result of each.results.values()) yield result.text
    }
  }
}

/**
 * For each file, the first edit in `step` that replaces a line which has left the request. A line that the recording
 * never showed does not count, since the recorded model did without it.
 */
function blindEdits(request, step, turns) {
  const wasShown = line => textsBefore(turns, step).some(text => text.includes(line))
  const blind = new Map()
  const made = []
  for (const call of step.calls.filter(({ id }) => !step.results.get(id).isError)) {
    const { path, edits = [] } = fileUseOf(call) ?? {}
    for (const { before, after } of edits) {
      const lacking = linesOutOfView(request, before).filter(line => !made.some(text => text.includes(line)))
      if (!blind.has(path) && lacking.some(wasShown)) blind.set(path, before)
      made.push(after)
    }
  }
  return blind
}

async function play(turns, time, options) {
  const steps = turns.flatMap(turn => turn.steps)
  const workspace = options.files ? new Workspace(options.cwd) : undefined
  const files = workspace && new RecordedFiles(workspace)
  let at = -1
  /** The files that were read for the coming step, and the results of all such reads by call id. */
  const readAhead = new Set()
  const extraResults = new Map()

  const extraRead = ([path, old]) => {
    const { args, text } = files.read(path, old)
    const id = `extra_${extraResults.size + 1}`
    readAhead.add(path)
    extraResults.set(id, text)
    return { id, name: 'read', args }
  }
  const script = request => {
    const unread = files ? [...blindEdits(request, steps[at + 1], turns)].filter(([path]) => !readAhead.has(path)) : []
    if (unread.length > 0) return { calls: unread.map(extraRead), extra: true }
    readAhead.clear()
    const { text, reasoning, calls } = steps[++at]
    options.progress?.(at + 1, steps.length)
    return {
      text,
      reasoning,
      calls: calls.map(call => ({ id: call.id, name: toolName(call.name), args: call.arguments })),
    }
  }
  const defaults = { systemTokens: 8000, tools: false, persistence: false, digester: timedDigester(options.side) }
  const before = async host => {
    await workspace?.mount(host)
    await options.before?.(host)
  }
  const host = await Host.start({ ...defaults, ...options, script, before })
  const runTool = (_args, { callId }) => {
    if (readAhead.size > 0) return { blocks: [{ type: 'text', text: extraResults.get(callId) }] }
    const { text, isError } = steps[at].results.get(callId)
    const call = steps[at].calls.find(({ id }) => id === callId)
    if (!isError) files?.follow(call, text)
    return { blocks: [{ type: 'text', text }], isError }
  }
  const recordedTools = steps.flatMap(step => step.calls.map(call => toolName(call.name)))
  for (const name of new Set([...recordedTools, ...(files ? ['read'] : [])])) host.tool(name, runTool)

  const lastSteps = new Set(turns.map(turn => turn.steps.at(-1)))
  const beforeStep = async ({ step }, next) => {
    // The extra step has had this step's time and context.
    if (readAhead.size > 0) return next()
    // A turn that the user interrupted ends after its last results.
    if (step > 1 && lastSteps.has(steps[at])) return { kind: 'reject' }
    const { t, context } = steps[at + 1]
    // A wait puts off all that follows it, and does not eat into the recorded pauses.
    await time.pass(Math.max(0, t + time.heldMs - Date.now()))
    const decision = await next()
    return { ...decision, messages: [...decision.messages, ...context.map(text => userMessage(text, RECORDED))] }
  }
  host.ctx.on('agent/pre-step', beforeStep, { prepend: true })
  const { maxTokens } = options
  if (maxTokens) host.ctx.on('agent/request', async (_step, next) => ({ ...(await next()), maxTokens }))

  const chat = await host.chat({ route: options.route, meta: workspace && { cwd: workspace.cwd } })
  await options.opened?.(chat)
  for (const { prompts, notice, steps: own } of turns) {
    for (const prompt of prompts.slice(0, -1)) chat.agent.inject(userMessage(prompt))
    const turn = notice === undefined ? chat.say(prompts.at(-1)) : chat.say(notice, [], RECORDED)
    await time.finish(turn, () => chat.session.seq)
    await tick()
    if (steps[at] !== own.at(-1) || chat.failures.at(-1)?.kind === 'error') {
      throw new Error(`the replay failed near step ${at + 1}: ${chat.failures.at(-1)?.error?.message}`)
    }
  }
  // A side request that is still running is paid for in full.
  await time.pass(3_600_000)
  return { host, chat, provider: host.provider, turns, waiting: time.heldMs / 1000 }
}

/**
 * Plays a transcript through the real loop, with the clock following its times. The caller stops `host`.
 * `waiting` is the seconds for which steps were held.
 * @param options - what `Host.start` takes, `route`, the `maxTokens` of each step's reply, `side` for `timedDigester`,
 *   and `progress(steps done, steps)`. With `files`, DSH's file service holds the transcript's files, from `cwd`, and
 *   the model reads a file before it edits text that is out of view. The reply of such a step is marked `extra`.
 *   `opened(chat)` runs before the first turn, and `series` is for `seedIds`.
 */
export async function replay(records, options = {}) {
  const turns = turnsOf(records)
  const time = new VirtualTime(turns[0].steps[0].t)
  const restoreIds = seedIds(options.series)
  try {
    return await play(turns, time, options)
  } finally {
    // In this order, or restoring the ids would fix the fake timers among Node's exports.
    time.stop()
    restoreIds()
  }
}
