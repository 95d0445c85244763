/** What a scripted model can see in a request. */

export function parsed(json) {
  try {
    return JSON.parse(json)
  } catch {
    return json
  }
}

function stringsIn(value) {
  if (typeof value === 'string') return [value]
  return value && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : []
}

/** The strings in a call's arguments, without JSON's escapes. */
export const textOfArguments = json => stringsIn(parsed(json)).join('\n')

const views = new WeakMap()

function viewOf(message) {
  if (!views.has(message)) {
    const args = (message.tool_calls ?? []).map(call => textOfArguments(call.function.arguments))
    views.set(message, [message.content, message.reasoning_content, ...args].join('\n'))
  }
  return views.get(message)
}

export const holds = (request, text) =>
  request.messages.findLast(message => viewOf(message).includes(text)) !== undefined

/** The lines of `text` that the request lacks. Each is looked for alone, so a number in front of it does not matter. */
export function linesOutOfView(request, text) {
  if (holds(request, text)) return []
  return text
    .split('\n')
    .map(line => line.trim())
    .filter(line => !holds(request, line))
}
