import type { Route, Usage } from '../../core/log/message.ts'
import { MAX_REPLY_CHARS } from '../../core/notes/asking/reply.ts'
import { estimate } from '../../core/text/estimate.ts'
import { describeError } from '../../core/text/text.ts'
import { DIGEST_FAILURES } from '../../report/problems.ts'
import type { Chunk, Failure, Llm, ModelInfo } from '../dsh.ts'
import { decodeUsage } from '../log/decode.ts'
import { waitFor } from './deadline.ts'

export const OVERFLOW = 'CONTEXT_WINDOW_EXCEEDED'

/** Whether the provider refused a request for its size in bytes, as a gateway does. */
export function isTooManyBytes({ status, message }: Failure): boolean {
  return status === 413 || /\b413\b|(?:payload|entity|content|request)[ _]too[ _]large/i.test(message)
}

/** Past this many tokens, thinking is broken off if its last words have come so many times lately. */
const LOOP = { afterTokens: 16_000, lastChars: 300, recentChars: 40_000, times: 4 }
/** No digest takes as many tokens as this. */
const MAX_ENTRY_TOKENS = 2000

/** An adapter answers from its own catalog, so one that takes longer than this is not going to. */
const LOOKUP_MS = 3000

/** What a model's adapter says of it, if it says so soon. */
export function modelInfoOf(llm: Llm, { provider, model }: Route): Promise<ModelInfo | undefined> {
  const lookUp = async (): Promise<ModelInfo> => llm.resolveModelInfo(provider, model)
  return waitFor(
    lookUp().catch(() => undefined),
    LOOKUP_MS,
  )
}

/** The reply to a side request, as far as it has come. */
export class SideReply {
  /** What the provider reported, even for a failure. */
  usage: Usage | undefined
  failure: Failure | undefined
  /** Whether the model has begun to answer, and so the request will be billed. */
  begun = false
  calledTool = false
  private readonly blocks = new Map<number, string>()
  private readonly thoughts = new Map<number, string>()
  private chars = 0
  private thinkingTokens = 0
  private nextLoopCheck = LOOP.afterTokens
  private readonly spans: number

  constructor(spans: number) {
    this.spans = spans
  }

  /** The end of its thinking, where some models leave their answer. */
  get thinking(): string {
    return [...this.thoughts.values()].join('').slice(-MAX_REPLY_CHARS)
  }

  get text(): string {
    return [...this.blocks.values()].join('')
  }

  /** An estimate, for where the provider reports none. */
  get outputTokens(): number {
    return this.thinkingTokens + estimate(this.text)
  }

  /** @returns whether the reply has ended. */
  read(chunk: Chunk): boolean {
    if (chunk.type === 'finish') {
      this.failure = chunk.reason.failure ?? this.failureOf(chunk.reason.kind)
      return true
    }
    if (chunk.type === 'usage') this.usage = decodeUsage(chunk.usage)
    else this.begun = true
    if (chunk.type === 'reasoning-delta') this.think(chunk.index, chunk.text)
    if (chunk.type === 'block-end' && chunk.block.type === 'reasoning') {
      this.thoughts.set(chunk.index, chunk.block.text ?? '')
    }
    if (chunk.type === 'text-delta') this.setBlock(chunk.index, (this.blocks.get(chunk.index) ?? '') + chunk.text)
    if (chunk.type === 'block-end' && chunk.block.type === 'text') this.setBlock(chunk.index, chunk.block.text ?? '')
    if (chunk.type === 'tool-call-delta') this.calledTool = true
    if (chunk.type === 'block-end' && chunk.block.type === 'tool-call') this.calledTool = true
    // One that is still being written is broken off. One that came whole is read on, for its usage.
    if (chunk.type === 'text-delta' && this.chars > MAX_REPLY_CHARS) this.failure = this.failureOf('unfinished')
    return this.failure !== undefined
  }

  private think(index: number, text: string): void {
    this.thoughts.set(index, (this.thoughts.get(index) ?? '') + text)
    this.thinkingTokens += estimate(text)
    if (this.thinkingTokens < this.nextLoopCheck) return
    this.nextLoopCheck = this.thinkingTokens + LOOP.lastChars
    const recent = this.thinking.slice(-LOOP.recentChars)
    if (recent.split(recent.slice(-LOOP.lastChars)).length > LOOP.times) this.failure = DIGEST_FAILURES.looped()
  }

  private setBlock(index: number, text: string): void {
    this.chars += text.length - (this.blocks.get(index)?.length ?? 0)
    this.blocks.set(index, text)
  }

  private failureOf(ending: string): Failure | undefined {
    if (this.chars > MAX_REPLY_CHARS) return DIGEST_FAILURES.tooLong(MAX_REPLY_CHARS)
    if (ending === 'max-tokens') {
      // More room helps only a model that was getting on with its entries.
      const wasGettingOn = this.chars > 0 && estimate(this.text) <= MAX_ENTRY_TOKENS * this.spans
      return wasGettingOn ? DIGEST_FAILURES.cutOff() : DIGEST_FAILURES.looped()
    }
    return ending === 'stop' || this.calledTool ? undefined : DIGEST_FAILURES.oddEnding(ending)
  }
}

/**
 * Sends one request that the log never sees. It never throws. It may take as long as the model keeps writing,
 * and ends after `silenceMs` without a word, even if the adapter ignores the abort.
 */
export async function sideRequest(
  llm: Llm,
  options: object,
  spans: number,
  silenceMs: number,
  stopped: AbortSignal,
): Promise<SideReply> {
  const controller = new AbortController()
  const reply = new SideReply(spans)
  let chunks: AsyncIterator<Chunk> | undefined
  try {
    const signal = AbortSignal.any([controller.signal, stopped])
    chunks = llm.stream({ ...options, purpose: 'compaction', signal })[Symbol.asyncIterator]()
    for (let ended = false; !ended;) {
      const next = await waitFor(chunks.next(), silenceMs, { signal: stopped, background: true })
      if (!next) reply.failure = DIGEST_FAILURES.silent(silenceMs)
      else if (next.done) reply.failure = DIGEST_FAILURES.brokeOff()
      ended = !next || next.done === true || reply.read(next.value)
    }
  } catch (error) {
    reply.failure = { code: (error as Partial<Failure> | undefined)?.code ?? 'ERROR', message: describeError(error) }
  }
  controller.abort()
  chunks?.return?.().catch(() => undefined)
  return reply
}
