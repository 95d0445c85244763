import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

const blocksOf = content => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []))
const textIn = content => blocksOf(content).reduce((text, block) => text + (block.text ?? ''), '')

/** One message of the Messages API in the scripted provider's shape. */
function fromWire({ role, content }) {
  const blocks = blocksOf(content)
  if (role === 'user') {
    return blocks.map(block => {
      if (block.type !== 'tool_result') return { role, content: block.text }
      return { role: 'tool', tool_call_id: block.tool_use_id, content: textIn(block.content) }
    })
  }
  const thinking = blocks.find(block => block.type === 'thinking')
  const calls = blocks.filter(block => block.type === 'tool_use')
  return {
    role,
    content: textIn(blocks),
    ...(thinking && { reasoning_content: thinking.thinking, signature: thinking.signature }),
    tool_calls: calls.map(({ id, name, input }) => ({ id, function: { name, arguments: JSON.stringify(input) } })),
  }
}

function eventsOf({ reply, tokens, hit, output }) {
  const { reasoning, signature, text, calls } = reply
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
      { type: 'signature_delta', signature },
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
    { type: 'message_delta', delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ]
}

/** Serves a scripted provider on loopback, as Anthropic's Messages API. All its requests are for one conversation. */
export async function listenAsAnthropic(provider, sessionId) {
  const server = createServer(async (request, response) => {
    try {
      const { model, system, tools, messages } = await json(request)
      const all = [{ role: 'system', content: textIn(system) }, ...messages.flatMap(fromWire)]
      const side = all.at(-1).content.startsWith('This is a housekeeping request')
      const events = eventsOf(await provider.serve({ model, tools, messages: all, side, sessionId }))
      response.writeHead(200, { 'content-type': 'text/event-stream' })
      response.end(events.map(event => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''))
    } catch (error) {
      response.writeHead(error.status ?? 500, { 'content-type': 'application/json' })
      response.end(JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', message: error.message } }))
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() }
}
