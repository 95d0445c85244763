/**
 * What the model fetches again after a fold or a stub has removed it. It goes by the text itself, so the tool and the
 * range make no difference.
 */
import type { Config } from '../config/config.ts'
import { sum } from '../text/lists.ts'
import { actionsOf, callKey, pick } from './actions.ts'
import type { Action } from './actions.ts'
import type { History } from './history.ts'
import { TOOL_PREFIX } from './message.ts'
import type { Node } from './node.ts'
import { formatRef, resultRef } from './refs.ts'
import { readRef } from './typed-ref.ts'

export interface ToolCount {
  readonly tool: string
  readonly stubbed: number
  readonly refetched: number
  /** Once true, true for the rest of the conversation. */
  readonly protected: boolean
}

/** The tokens that were removed from one fold to the next, and how many of them have come back. */
interface Period {
  removed: number
  returned: number
}

interface Removed {
  readonly period: Period
  readonly tokensPerSample: number
  /** The tool that gave the result, if a stub replaced it. */
  readonly stubbedTool: string | undefined
  refetched: boolean
}

/** A sample is the end of a line or a clause. Line numbers and file names stand at the start, and so do not matter. */
const ENDING = /[\n。]|[.,][ "]/g
const SAMPLE_CHARS = 24
/** A removed text is known by one sample in this many characters. */
const SAMPLE_SPACING = 200
/** That is some 10 MB of text. The oldest samples are forgotten first. */
const MAX_SAMPLES = 50_000
/** A result is a re-fetch if this share of it had been removed. Less may be lines that many files have. */
const REFETCH_SHARE = 0.25
/** Fewer stubs than this say nothing about a tool. */
const MIN_STUBS = 5
/** What real conversations read again after a summary, in tokens. BENCHMARK.md gives the source. */
const USUAL_REFETCH_TOKENS = 6400
/** A small fold is expected to lose no more than this share to that. */
const MAX_USUAL_SHARE = 0.2

/** @param spacing - the characters to skip after each sample. */
function samplesOf(text: string, spacing: number): string[] {
  const samples: string[] = []
  ENDING.lastIndex = SAMPLE_CHARS
  while (ENDING.test(text)) {
    const sample = text.slice(ENDING.lastIndex - SAMPLE_CHARS - 1, ENDING.lastIndex - 1)
    if (sample.includes('\n')) continue
    samples.push(sample)
    ENDING.lastIndex += spacing
  }
  return samples
}

/** What a call asks for: the ref that it expands, or else the call itself. */
function requestOf({ tool, args }: Action): string {
  const citation = tool === `${TOOL_PREFIX}expand` ? readRef(pick(args, ['ref']) ?? '') : undefined
  return citation ? formatRef(citation.ref) : callKey(tool, args)
}

export class Refetches {
  /** How many removed results have been fetched again. */
  count = 0
  readonly tools = new Map<string, ToolCount>()
  /** By each of its samples. A stubbed result is also found by its ref and its call, whatever that prints now. */
  private readonly removed = new Map<string, Removed>()
  private periods: readonly [current: Period, ...earlier: Period[]] = [{ removed: 0, returned: 0 }]
  private foldStep = -1
  private readonly returned = new WeakSet<Node>()
  /** The files that the model has read since it last changed one. */
  private unusedReads = new WeakSet<Node>()
  private readonly history: History

  constructor(history: History) {
    this.history = history
  }

  /** The share of what was removed lately that has come back. The latest fold may be too new to show it. */
  get share(): number {
    return Math.max(...this.periods.map(({ removed, returned }) => returned / Math.max(1, removed)))
  }

  /** Whether this result has brought removed text back into view. */
  cameBack(node: Node): boolean {
    return this.returned.has(node)
  }

  /**
   * The estimated tokens that the model would fetch again if `nodes` were removed. Until a fold has shown what share
   * comes back, all unused reads are expected to.
   */
  expectedBack(nodes: readonly Node[]): number {
    const needed = this.history.foldStep > 0 ? 0 : sum(nodes, node => (this.unusedReads.has(node) ? node.tokens : 0))
    const others = sum(nodes, node => node.tokens) - needed
    const usual = Math.min(USUAL_REFETCH_TOKENS / this.history.scale, MAX_USUAL_SHARE * others)
    return Math.max(usual, needed + this.share * others)
  }

  /** Call it before the history takes in the replace. */
  removing(nodes: readonly Node[], by: 'fold' | 'stub', config: Config): void {
    const { steps } = this.history
    if (by === 'fold' && this.foldStep !== steps) {
      this.periods = [{ removed: 0, returned: 0 }, this.periods[0]]
      this.foldStep = steps
    }
    const [period] = this.periods
    for (const node of nodes) {
      period.removed += node.tokens
      if (node.kind !== 'result' || node.rewritten) continue
      const samples = samplesOf(node.text, SAMPLE_SPACING)
      const stubbedTool = by === 'stub' ? node.call?.tool : undefined
      const removed = { period, tokensPerSample: node.tokens / samples.length, stubbedTool, refetched: false }
      for (const sample of samples) this.removed.set(sample, removed)
      if (stubbedTool === undefined) continue
      for (const key of [resultRef(node.id), requestOf(actionsOf([node]).at(-1)!)]) this.removed.set(key, removed)
      this.countFor(stubbedTool, 1, 0, config)
    }
    for (const sample of this.removed.keys()) {
      if (this.removed.size <= MAX_SAMPLES) break
      this.removed.delete(sample)
    }
  }

  /** Call it for each new result, once the history holds it. */
  arrived(node: Node, config: Config): void {
    const actions = actionsOf([node]).filter(action => !action.failed)
    if (actions.some(({ effect }) => effect === 'edit' || effect === 'write')) this.unusedReads = new WeakSet()
    else if (actions.some(({ effect }) => effect === 'read')) this.unusedReads.add(node)
    if (this.removed.size === 0) return

    const samples = [...new Set(samplesOf(node.text, 0).filter(sample => this.removed.has(sample)))]
    const tokens = sum(samples, sample => this.removed.get(sample)!.tokensPerSample)
    const repeatsText = tokens >= REFETCH_SHARE * node.tokens
    const keys = [...(repeatsText ? samples : []), ...actionsOf([node]).map(requestOf)]
    const known = keys.filter(key => this.removed.has(key))
    if (known.length === 0 || this.hasCopyInView(node)) return

    const origins = new Set(known.map(key => this.removed.get(key)!))
    // With the text back in view, more calls of the same kind are ordinary work.
    for (const key of known) this.removed.delete(key)
    if (repeatsText) {
      this.returned.add(node)
      origins.values().next().value!.period.returned += Math.min(tokens, node.tokens)
    }
    const fresh = [...origins].filter(origin => !origin.refetched)
    for (const origin of origins) origin.refetched = true
    if (fresh.length > 0) this.count++
    const tool = fresh.findLast(origin => origin.stubbedTool !== undefined)?.stubbedTool
    if (tool !== undefined) this.countFor(tool, 0, 1, config)
  }

  /** A model that asks for what it can see already would have done so without us. */
  private hasCopyInView(node: Node): boolean {
    const isCopy = (other: Node): boolean => {
      const isSameCall = other.call?.tool === node.call?.tool && other.call?.arguments === node.call?.arguments
      return isSameCall || other.text === node.text
    }
    return this.history.surface.some(other => other !== node && other.call && !other.rewritten && isCopy(other))
  }

  private countFor(tool: string, stubs: number, refetches: number, { autoProtect, recoveryThreshold }: Config): void {
    const before = this.tools.get(tool)
    const stubbed = (before?.stubbed ?? 0) + stubs
    const refetched = (before?.refetched ?? 0) + refetches
    const tooOften = autoProtect && stubbed >= MIN_STUBS && refetched / stubbed > recoveryThreshold
    this.tools.set(tool, { tool, stubbed, refetched, protected: before?.protected === true || tooOften })
  }
}
