import type { Config } from '../config.ts'
import { argumentsOf, callKey, pick } from '../conversation/actions.ts'
import { sum, TOOL_PREFIX } from '../conversation/message.ts'
import type { Call, Fact } from '../conversation/message.ts'
import { formatRef, resultRef } from '../conversation/refs.ts'
import { readRef } from '../conversation/typed-ref.ts'
import { resultOf } from './gates.ts'
import type { Result } from './gates.ts'
import { isStubText } from './text.ts'

interface Tracked {
  readonly tool: string
  readonly key: string
}

export interface ToolCount {
  readonly tool: string
  readonly stubbed: number
  readonly refetched: number
  /** Once true, true for the rest of the conversation. */
  readonly protected: boolean
}

/** Which results were stubbed, and which of those the model fetched again. */
export interface Refetches {
  /** The latest assistant message's calls. */
  readonly calls: readonly (Tracked & { readonly id: string })[]
  /** Large results on the surface. */
  readonly results: readonly (Tracked & Result & { readonly handle: number; readonly tokens: number })[]
  /** Stubs not fetched again so far. */
  readonly watched: readonly (Tracked & { readonly ref: string })[]
  readonly tools: readonly ToolCount[]
}

export const NO_REFETCHES: Refetches = { calls: [], results: [], watched: [], tools: [] }

/** Fewer stubs than this say nothing about a tool. */
const MIN_SAMPLES = 5
/** The host caches this state, so it must stay small. */
const MAX_TRACKED = 1000

function counted(
  tools: readonly ToolCount[],
  tool: string,
  stubbed: number,
  refetched: number,
  config: Config,
): ToolCount[] {
  const before = tools.find(entry => entry.tool === tool) ?? { tool, stubbed: 0, refetched: 0, protected: false }
  const now = { tool, stubbed: before.stubbed + stubbed, refetched: before.refetched + refetched }
  const tooOften =
    config.autoProtect && now.stubbed >= MIN_SAMPLES && now.refetched / now.stubbed > config.recoveryThreshold
  return [...tools.filter(entry => entry !== before), { ...now, protected: before.protected || tooOften }]
}

function called(state: Refetches, call: Call, config: Config): Refetches {
  const args = argumentsOf(call)
  const key = callKey(call.tool, args)
  const parsed = call.tool === `${TOOL_PREFIX}expand` ? readRef(pick(args, ['ref']) ?? '') : undefined
  const ref = parsed && formatRef(parsed.ref)
  const calls = [...state.calls, { id: call.id, tool: call.tool, key }]
  const stub = state.watched.findLast(entry => entry.key === key || entry.ref === ref)
  if (!stub) return { ...state, calls }
  // With the text back in view, more calls of the same kind are ordinary work.
  const watched = state.watched.filter(entry => (ref ? entry !== stub : entry.key !== key))
  return { ...state, calls, watched, tools: counted(state.tools, stub.tool, 0, 1, config) }
}

/** @param step - assistant messages so far. */
export function refetchesAfter(state: Refetches, fact: Fact, step: number, config: Config): Refetches {
  if (fact.type === 'inner-call') return { ...called(state, fact.inner.call, config), calls: state.calls }
  if (fact.type === 'append') {
    const { message } = fact
    if (message.kind === 'assistant') {
      return message.calls.reduce<Refetches>((next, call) => called(next, call, config), { ...state, calls: [] })
    }
    const call = state.calls.find(({ id }) => id === message.callId)
    if (!call || message.chars < config.minChars) return state
    const result = {
      ...resultOf(message, call.tool, step, false),
      key: call.key,
      handle: message.handle,
      tokens: message.tokens,
    }
    return { ...state, results: [...state.results.slice(1 - MAX_TRACKED), result] }
  }
  if (fact.type !== 'replace') return state
  const shadowed = new Set(fact.shadowed)
  const results = state.results.filter(({ handle }) => !shadowed.has(handle))
  const original = state.results.find(({ handle }) => handle === fact.start)
  if (!original || !isStubText(fact.message)) return { ...state, results }
  const { tool, key } = original
  // A copy that is still in view leaves nothing to fetch again.
  const stub = { tool, key: results.some(result => result.key === key) ? '' : key, ref: resultRef(fact.message.id) }
  return {
    ...state,
    results,
    watched: [...state.watched.slice(1 - MAX_TRACKED), stub],
    tools: counted(state.tools, tool, 1, 0, config),
  }
}

export function countRefetches({ tools }: Refetches): number {
  return sum(tools, entry => entry.refetched)
}
