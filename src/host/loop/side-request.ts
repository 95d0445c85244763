import type { Route, Usage } from '../../core/conversation/message.ts'
import { MAX_REPLY_CHARS } from '../../core/digest/reply.ts'
import { describeError } from '../../core/text/text.ts'
import type { Failure, Llm } from '../dsh.ts'
import { decodeUsage } from '../log/decode.ts'
import { waitFor } from './deadline.ts'

export interface SideReply {
  readonly text: string
  /** What the provider reported, even for a failure. */
  readonly usage: Usage | undefined
  readonly failure: Failure | undefined
}

export const OVERFLOW = 'CONTEXT_WINDOW_EXCEEDED'

const LOOKUP_MS = 3000

/** The window of a model, if its adapter tells us soon. */
export async function windowOf(llm: Llm, { provider, model }: Route): Promise<number | undefined> {
  const info = await waitFor(
    llm.resolveModelInfo(provider, model).catch(() => undefined),
    LOOKUP_MS,
  )
  return info?.context?.contextWindow
}

/** Sends one request that the log never sees. It never throws, and ends by `timeoutMs` whatever happens. */
export async function sideRequest(
  llm: Llm,
  options: object,
  timeoutMs: number,
  disposed: AbortSignal,
): Promise<SideReply> {
  const controller = new AbortController()
  const texts = new Map<number, string>()
  let usage: Usage | undefined

  const read = async (): Promise<Failure | 'done'> => {
    let chars = 0
    let called = false
    for await (const chunk of llm.stream({ ...options, purpose: 'compaction', signal: controller.signal })) {
      if (controller.signal.aborted) break
      if (chunk.type === 'usage') usage = decodeUsage(chunk.usage)
      if (chunk.type === 'text-delta') texts.set(chunk.index, (texts.get(chunk.index) ?? '') + chunk.text)
      if (chunk.type === 'block-end' && chunk.block.type === 'text') texts.set(chunk.index, chunk.block.text ?? '')
      called ||= chunk.type === 'tool-call-delta' || (chunk.type === 'block-end' && chunk.block.type === 'tool-call')
      chars = Math.max(
        chars + (chunk.type === 'text-delta' ? chunk.text.length : 0),
        chunk.type === 'block-end' ? (chunk.block.text?.length ?? 0) : 0,
      )
      if (chars > MAX_REPLY_CHARS) {
        return { code: 'TOO_LONG', message: `the reply is over ${MAX_REPLY_CHARS} characters` }
      }
      if (chunk.type !== 'finish') continue
      const { kind, failure } = chunk.reason
      if (failure) return failure
      if (kind === 'max-tokens') return { code: 'CUT_OFF', message: 'the reply was cut off at digest.llm.maxTokens' }
      return kind === 'stop' && !called
        ? 'done'
        : { code: 'NO_DIGEST', message: called ? 'the model called a tool' : `the reply ended with ${kind}` }
    }
    return { code: 'CUT_OFF', message: 'the reply broke off' }
  }

  const reading = read().catch((error: unknown): Failure => ({
    code: (error as Partial<Failure> | undefined)?.code ?? 'ERROR',
    message: describeError(error),
  }))
  const outcome = (await waitFor(reading, timeoutMs, { signal: disposed, background: true })) ?? {
    code: 'TIMEOUT',
    message: `no reply within ${timeoutMs} ms`,
  }
  controller.abort()
  return { text: [...texts.values()].join(''), usage, failure: outcome === 'done' ? undefined : outcome }
}
