import type { Route, Usage } from '../../core/conversation/message.ts'
import { MAX_REPLY_CHARS } from '../../core/digest/reply.ts'
import { estimate } from '../../core/text/estimate.ts'
import { describeError } from '../../core/text/text.ts'
import { DIGEST_FAILURES } from '../../report/problems.ts'
import type { Chunk, Failure, Llm, ModelInfo } from '../dsh.ts'
import { decodeUsage } from '../log/decode.ts'
import { waitFor } from './deadline.ts'

export const OVERFLOW = 'CONTEXT_WINDOW_EXCEEDED'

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
  private readonly blocks = new Map<number, string>()
  private chars = 0
  private thinkingTokens = 0
  private calledTool = false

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
    if (chunk.type === 'reasoning-delta') this.thinkingTokens += estimate(chunk.text)
    if (chunk.type === 'text-delta') this.setBlock(chunk.index, (this.blocks.get(chunk.index) ?? '') + chunk.text)
    if (chunk.type === 'block-end' && chunk.block.type === 'text') this.setBlock(chunk.index, chunk.block.text ?? '')
    if (chunk.type === 'tool-call-delta') this.calledTool = true
    if (chunk.type === 'block-end' && chunk.block.type === 'tool-call') this.calledTool = true
    // One that is still being written is broken off. One that came whole is read on, for its usage.
    if (chunk.type === 'text-delta' && this.chars > MAX_REPLY_CHARS) this.failure = this.failureOf('unfinished')
    return this.failure !== undefined
  }

  private setBlock(index: number, text: string): void {
    this.chars += text.length - (this.blocks.get(index)?.length ?? 0)
    this.blocks.set(index, text)
  }

  private failureOf(ending: string): Failure | undefined {
    if (this.chars > MAX_REPLY_CHARS) return DIGEST_FAILURES.tooLong(MAX_REPLY_CHARS)
    if (ending === 'max-tokens') return DIGEST_FAILURES.cutOff()
    if (this.calledTool) return DIGEST_FAILURES.calledTool()
    return ending === 'stop' ? undefined : DIGEST_FAILURES.oddEnding(ending)
  }
}

/**
 * Sends one request that the log never sees. It never throws. It may take as long as the model keeps writing,
 * and ends after `silenceMs` without a word, even if the adapter ignores the abort.
 */
export async function sideRequest(
  llm: Llm,
  options: object,
  silenceMs: number,
  disposed: AbortSignal,
): Promise<SideReply> {
  const controller = new AbortController()
  const reply = new SideReply()
  let chunks: AsyncIterator<Chunk> | undefined
  try {
    chunks = llm.stream({ ...options, purpose: 'compaction', signal: controller.signal })[Symbol.asyncIterator]()
    for (let ended = false; !ended;) {
      const next = await waitFor(chunks.next(), silenceMs, { signal: disposed, background: true })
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
