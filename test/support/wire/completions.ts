/** The chat-completions API, which DSH speaks to DeepSeek up to 0.1.5. Its messages are the scripted provider's own. */

export const readRequest = ({ messages, tools }) => ({ messages, tools: tools?.map(tool => tool.function) })

function chunksOf({ reply, tokens, hit, output }) {
  const delta = fields => ({ choices: [{ index: 0, delta: fields }] })
  const finish = { stop: 'stop', 'tool-calls': 'tool_calls', 'max-tokens': 'length' }[reply.finish]
  return [
    ...(reply.reasoning ? [delta({ reasoning_content: reply.reasoning })] : []),
    ...(reply.text ? [delta({ content: reply.text })] : []),
    ...reply.calls.map(({ id, name, arguments: args }, index) =>
      delta({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: args } }] }),
    ),
    {
      choices: [{ index: 0, delta: {}, finish_reason: finish }],
      usage: { prompt_tokens: tokens, prompt_cache_hit_tokens: hit, completion_tokens: output },
    },
  ]
}

export const writeReply = served =>
  [...chunksOf(served).map(chunk => JSON.stringify(chunk)), '[DONE]'].map(data => `data: ${data}\n\n`).join('')
