import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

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

/** Serves a scripted provider on loopback, as DeepSeek's API. Title requests are answered apart, and not billed. */
export async function listen(provider) {
  const server = createServer(async (request, response) => {
    const controller = new AbortController()
    response.on('close', () => controller.abort())
    try {
      const { model, messages, tools, max_tokens: maxTokens } = await json(request)
      const side = request.headers['x-deepseek-harness-compact'] === '1'
      const title =
        /[A-Z][a-z]+(?: [\w-]+){1,4}/.exec(messages.at(-1).content.split('"text":').at(-1))?.[0] ?? 'Conversation'
      const served =
        side || tools
          ? await provider.serve({
              model,
              messages,
              tools,
              maxTokens,
              side,
              signal: controller.signal,
              sessionId: request.headers['x-deepseek-harness-session-id'],
            })
          : { reply: { text: title, calls: [], finish: 'stop' }, tokens: 0, hit: 0, output: 0 }
      response.writeHead(200, { 'content-type': 'text/event-stream' })
      response.end(
        `${chunksOf(served)
          .map(chunk => `data: ${JSON.stringify(chunk)}\n\n`)
          .join('')}data: [DONE]\n\n`,
      )
    } catch (error) {
      response.writeHead(error.status ?? 500, { 'content-type': 'application/json' })
      response.end(JSON.stringify({ error: { message: error.message } }))
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections()
      server.close()
    },
  }
}
