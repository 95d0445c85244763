import { createHash } from 'node:crypto'

/**
 * Anthropic's rule for preserved thinking. A block is signed over the system prompt, the tools and every message before
 * it, and is chained to the block before. Blocks may be left out at the front or the end, but not between others.
 */

/** For each message, and then for the reply, a hash of all that stands before it, thinking aside. */
function prefixes({ messages, tools = [] }) {
  const hash = createHash('sha1').update(JSON.stringify(tools))
  const sofar = () => hash.copy().digest('hex')
  const before = messages.map(({ reasoning_content: _thinking, signature: _signature, ...message }) => {
    const prefix = sofar()
    hash.update(JSON.stringify(message))
    return prefix
  })
  return [...before, sofar()]
}

const own = signature => signature.split(' ')[0]

export function nextSignature(request) {
  const previous = request.messages.findLast(message => message.signature)?.signature ?? 'none'
  return `${prefixes(request).at(-1)} ${own(previous)}`
}

export function signatureProblem(request) {
  const before = prefixes(request)
  let previous
  for (const [at, { signature }] of request.messages.entries()) {
    if (!signature) continue
    const [prefix, chained] = signature.split(' ')
    if (prefix !== before[at] || (previous && chained !== own(previous))) {
      const where = `messages.${at}.content.0`
      return `${where}: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation.`
    }
    previous = signature
  }
  return undefined
}
