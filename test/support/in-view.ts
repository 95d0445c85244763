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

export const holds = (request, text) => request.messages.some(message => viewOf(message).includes(text))

/** Each line is looked for alone, so a number in front of it does not matter. */
const linesOf = text => text.split('\n').map(line => line.trim())

export const linesOutOfView = (request, text) => linesOf(text).filter(line => !holds(request, line))

/** Whether every line of `text` is in the request. */
export function sees(request, text) {
  let latest = ''
  // The next line is nearly always in the message that held the one before.
  return linesOf(text).every(line => {
    if (!latest.includes(line)) latest = request.messages.map(viewOf).findLast(view => view.includes(line))
    return latest !== undefined
  })
}
