import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import * as completions from './wire/completions.ts'
import * as messages from './wire/messages.ts'

/** DSH asks once for each conversation's title. That request is answered apart, and not billed. */
function titleFor(request) {
  const prompt = request.messages.at(-1).content.split('"text":').at(-1)
  const text = /[A-Z][a-z]+(?: [\w-]+){1,4}/.exec(prompt)?.[0] ?? 'Conversation'
  return { reply: { text, calls: [], finish: 'stop' }, tokens: 0, hit: 0, output: 0 }
}

/**
 * Serves a scripted provider on loopback, in whichever protocol it is asked. Each request that the provider gets has
 * the `sessionLog` that DSH attached to it, if any.
 * @param sessionId - for an adapter that sends none of DeepSeek's headers: the conversation that all requests are for.
 */
export async function listen(provider, sessionId) {
  async function answer({ url, headers }, body, signal) {
    const protocol = url.includes('/messages') ? messages : completions
    const read = protocol.readRequest(body)
    const isOurs = read.messages.at(-1).content?.startsWith('This is a housekeeping request') ?? false
    const request = {
      ...read,
      model: body.model,
      maxTokens: body.max_tokens,
      side: isOurs || headers['x-deepseek-harness-compact'] === '1',
      sessionId: headers['x-deepseek-harness-session-id'] ?? sessionId,
      sessionLog: body.dsh_session_log,
      signal,
    }
    return protocol.writeReply(request.side || request.tools ? await provider.serve(request) : titleFor(request))
  }

  const server = createServer(async (request, response) => {
    // Such as the list of an account's models. DSH then goes by the catalog that it ships.
    if (request.method !== 'POST') return void response.writeHead(404).end()
    const controller = new AbortController()
    response.on('close', () => controller.abort())
    try {
      const stream = await answer(request, await json(request), controller.signal)
      response.writeHead(200, { 'content-type': 'text/event-stream' }).end(stream)
    } catch (error) {
      const type = error.status === 400 ? 'invalid_request_error' : 'api_error'
      response.writeHead(error.status ?? 500, { 'content-type': 'application/json' })
      response.end(JSON.stringify({ type: 'error', error: { type, message: error.message } }))
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() }
}
