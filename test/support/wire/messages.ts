/** Anthropic's Messages API, which DSH speaks to DeepSeek too from 0.2 on. */

const blocksOf = content => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []))
const textIn = content => blocksOf(content).reduce((text, block) => text + (block.text ?? ''), '')

const callOf = ({ id, name, input }) => ({ id, function: { name, arguments: JSON.stringify(input) } })

/** One message of the Messages API in the scripted provider's shape. */
function fromWire({ role, content }) {
  const blocks = blocksOf(content)
  if (role !== 'assistant') {
    return blocks.map(block => {
      if (block.type !== 'tool_result') return { role, content: block.text ?? JSON.stringify(block) }
      return { role: 'tool', tool_call_id: block.tool_use_id, content: textIn(block.content) }
    })
  }
  const thinking = blocks.find(block => block.type === 'thinking')
  const calls = blocks.filter(block => block.type === 'tool_use')
  return {
    role,
    content: textIn(blocks),
    ...(thinking && { reasoning_content: thinking.thinking, signature: thinking.signature }),
    ...(calls.length > 0 && { tool_calls: calls.map(callOf) }),
  }
}

export function readRequest({ system, tools, messages }) {
  return {
    tools: tools?.filter(tool => !tool.defer_loading),
    messages: [...(system ? [{ role: 'system', content: textIn(system) }] : []), ...messages.flatMap(fromWire)],
  }
}

const STOP_REASONS = { stop: 'end_turn', 'tool-calls': 'tool_use', 'max-tokens': 'max_tokens' }

function eventsOf({ reply, tokens, hit, output }) {
  const { reasoning, signature, text, calls, finish } = reply
  const blocks = calls.map(({ id, name, arguments: args }) => [
    { type: 'tool_use', id, name, input: {} },
    { type: 'input_json_delta', partial_json: args },
  ])
  if (text) {
    blocks.unshift([
      { type: 'text', text: '' },
      { type: 'text_delta', text },
    ])
  }
  if (reasoning) {
    const deltas = [
      { type: 'thinking_delta', thinking: reasoning },
      ...(signature ? [{ type: 'signature_delta', signature }] : []),
    ]
    blocks.unshift([{ type: 'thinking', thinking: '' }, ...deltas])
  }
  const usage = { input_tokens: tokens - hit, cache_read_input_tokens: hit, output_tokens: output }
  return [
    { type: 'message_start', message: { id: 'msg', usage } },
    ...blocks.flatMap(([block, ...deltas], index) => [
      { type: 'content_block_start', index, content_block: block },
      ...deltas.map(delta => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: STOP_REASONS[finish] }, usage },
    { type: 'message_stop' },
  ]
}

export const writeReply = served =>
  eventsOf(served)
    .map(event => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join('')
