import { CONTEXT_WINDOW_EXCEEDED_CODE, isContextWindowExceededError, LlmAdapter } from '@deepseek-ai/dsh-llm'
import { MODELS, Refusal, SIGNING } from './provider.ts'

const converted = new WeakMap()
const join = (blocks, type) =>
  blocks
    .filter(block => block.type === type)
    .map(block => block.text)
    .join('')

function shown(block) {
  if (block.type === 'image') return `<image ${block.attachment.attachmentId}>`
  return block.type === 'text' ? block.text : ''
}

const flat = blocks => blocks.map(shown).join('')

function codeOf(refusal) {
  if (isContextWindowExceededError(refusal.message)) return CONTEXT_WINDOW_EXCEEDED_CODE
  return { 400: 'INVALID_REQUEST', 413: 'INVALID_REQUEST', 429: 'RATE_LIMIT' }[refusal.status] ?? 'SERVER'
}

/** Where the host's pi-ai adapter keeps a signature. */
function replayOf(blocks, thinkingSignature) {
  const entries = blocks.map(({ type }) => (type === 'reasoning' ? { type, thinkingSignature } : { type }))
  return { replayState: { response: { kind: 'scripted' }, blocks: entries } }
}

const CHUNK_SECONDS = 5

function pause(ms, signal) {
  return new Promise(resolve => {
    const end = () => {
      clearTimeout(timer)
      signal?.removeEventListener('abort', end)
      resolve()
    }
    const timer = setTimeout(end, ms)
    signal?.addEventListener('abort', end)
  })
}

/** Images go in Base64. */
function imageBytesOf(messages) {
  const blocks = messages.flatMap(({ content }) => content.flatMap(block => block.content ?? block))
  return blocks.reduce((total, block) => total + (block.type === 'image' ? (block.attachment.bytes * 4) / 3 : 0), 0)
}

/** Streams thinking for as long as the reply takes. One that is broken off is billed for what was written by then. */
async function* think(served, signal) {
  const { output, reply } = served
  for (let passed = 0; passed < reply.seconds;) {
    served.output = Math.round((output * passed) / reply.seconds)
    const seconds = Math.min(reply.silent ? Infinity : CHUNK_SECONDS, reply.seconds - passed)
    await pause(seconds * 1000, signal)
    signal?.throwIfAborted()
    passed += seconds
    if (!reply.silent) {
      yield { type: 'reasoning-delta', index: 0, text: ' so'.repeat((output * seconds) / reply.seconds) }
    }
  }
  served.output = output
}

function toWire({ role, content, toolCallId, source }) {
  if (role === 'developer') return { role, content: JSON.stringify(content) }
  if (role === 'tool') return { role, tool_call_id: toolCallId, content: flat(content) }
  if (content[0]?.type === 'tool-result') {
    return { role: 'tool', tool_call_id: content[0].toolCallId, content: flat(content[0].content) }
  }
  const calls = content
    .filter(block => block.type === 'tool-call')
    .map(({ id, name, arguments: args }) => ({ id, type: 'function', function: { name, arguments: args } }))
  const reasoning = join(content, 'reasoning')
  const signature = reasoning && source.replayState?.blocks[0].thinkingSignature
  return {
    role,
    content: flat(content),
    ...(reasoning && { reasoning_content: reasoning }),
    ...(signature && { signature }),
    ...(calls.length > 0 && { tool_calls: calls }),
  }
}

/** How DSH's own adapters say that these models take a changed prompt or a new tool. Older hosts ignore it. */
const UPDATES = {
  [MODELS.flash.model]: { systemPromptUpdate: 'in-history', toolUpdate: 'addition-only' },
  [SIGNING.model]: { systemPromptUpdate: 'in-history', toolUpdate: 'in-history' },
}

/** Connects the host to a scripted provider in the same process. */
export class ScriptedAdapter extends LlmAdapter {
  constructor(provider, windows = {}) {
    super()
    this.provider = provider
    this.windows = windows
  }

  async resolveModel(provider, id) {
    return {
      provider,
      id,
      name: id,
      ...UPDATES[id],
      inputModalities: ['text', 'image'],
      context: { contextWindow: this.windows[id] ?? this.provider.window },
    }
  }

  async *stream(options) {
    let leave
    try {
      leave = await this.provider.enter(options.purpose !== undefined)
      // It may have hung up while it stood in the queue.
      if (this.provider.oneSlot) options.signal?.throwIfAborted()
      // A client that hangs up frees the slot, whether or not it reads on.
      options.signal?.addEventListener('abort', leave)
      for await (const chunk of this.#answer(options)) {
        if (chunk.type === 'finish') leave()
        yield chunk
      }
    } catch (error) {
      leave?.()
      if (!(error instanceof Refusal)) throw error
      const failure = { code: codeOf(error), message: error.message, status: error.status }
      yield { type: 'finish', reason: { kind: 'error', failure } }
    } finally {
      if (leave) options.signal?.removeEventListener('abort', leave)
    }
  }

  async *#answer(options) {
    const { model, system, tools, signal, sessionId, purpose } = options
    const messages = options.messages.map(
      message => converted.get(message) ?? converted.set(message, toWire(message)).get(message),
    )
    const request = {
      model,
      // A tool that was added later stands where it was added, and not in the request's head.
      tools: tools?.filter(tool => !tool.deferLoading),
      signal,
      sessionId,
      maxTokens: options.maxTokens,
      side: purpose !== undefined,
      ...(this.provider.maxBytes < Infinity && { imageBytes: imageBytesOf(options.messages) }),
      messages: [...(system ? [{ role: 'system', content: system }] : []), ...messages],
    }
    const served = await this.provider.serve(request)
    const { reply, tokens, hit, output } = served
    const blocks = [
      ...(reply.reasoning ? [{ type: 'reasoning', text: reply.reasoning }] : []),
      ...(reply.text ? [{ type: 'text', text: reply.text }] : []),
      ...reply.calls.map(call => ({ type: 'tool-call', ...call })),
    ]
    for (const [index, block] of blocks.entries()) {
      yield { type: 'block-start', index, blockType: block.type }
      if (index === 0) yield* think(served, signal)
      yield { type: 'block-end', index, block }
    }
    const usage = this.provider.reports({ inputTokens: tokens - hit, cacheReadTokens: hit, outputTokens: output })
    if (usage) yield { type: 'usage', usage }
    yield { type: 'finish', reason: { kind: reply.finish }, ...(reply.signature && replayOf(blocks, reply.signature)) }
  }
}
