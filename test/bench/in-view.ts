/** The three proxies for what the model can still see. BENCHMARK.md defines them. */

function stringsIn(value) {
  if (typeof value === 'string') return [value]
  return value && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : []
}

function parsed(json) {
  try {
    return JSON.parse(json)
  } catch {
    return json
  }
}

const namesIn = text => (text.match(/[A-Za-z_][\w./-]{7,}/g) ?? []).filter(name => /.[_/.].|[a-z][A-Z]/.test(name))

function replacedLine(args) {
  const before = [args, ...(args?.edits ?? [])]
    .map(edit => edit?.old_string ?? edit?.oldText ?? edit?.old_str)
    .filter(text => typeof text === 'string')
  const longest = before
    .flatMap(text => text.split('\n'))
    .map(line => line.trim())
    .sort((a, b) => b.length - a.length)[0]
  return longest?.length >= 20 ? longest : undefined
}

const views = new WeakMap()

function viewOf(message) {
  if (!views.has(message)) {
    const text = [
      message.content,
      message.reasoning_content,
      ...(message.tool_calls ?? []).flatMap(call => stringsIn(parsed(call.function.arguments))),
    ].join('\n')
    views.set(message, { text, names: new Set(namesIn(text)) })
  }
  return views.get(message)
}

const holds = (request, text) => request.messages.some(message => viewOf(message).text.includes(text))

/** A name counts only where it stands whole, and not as a part of a longer one. */
const holdsName = (request, name) => request.messages.some(message => viewOf(message).names.has(name))

/** For each step, the names and replaced lines in its calls that had appeared before it. */
export function needsOf(turns) {
  const names = new Set()
  let earlier = ''
  const appear = texts => {
    const text = `${texts.join('\n')}\n`
    earlier += text
    for (const name of namesIn(text)) names.add(name)
  }
  return turns.flatMap(({ prompts, notice = '', steps }) => {
    appear([...prompts, notice])
    return steps.map(step => {
      const args = step.calls.map(call => parsed(call.arguments))
      const need = {
        names: args.flatMap(call => [...new Set(stringsIn(call).flatMap(namesIn))]).filter(name => names.has(name)),
        edits: args.map(replacedLine).filter(line => line && earlier.includes(line)),
      }
      appear([
        step.text,
        step.reasoning,
        ...args.flatMap(stringsIn),
        ...[...step.results.values()].map(result => result.text),
      ])
      return need
    })
  })
}

/** What each request lacked of its step's needs, and which prompts the final one holds. */
export function inView(requests, needs, turns) {
  const tally = (kind, has) => ({
    of: needs.reduce((total, need) => total + need[kind].length, 0),
    missed: needs.flatMap((need, step) =>
      need[kind].filter(text => !has(requests[step], text)).map(text => ({ step, text })),
    ),
  })
  const prompts = turns.flatMap(turn => turn.prompts).filter(text => text.length >= 20 && text.length <= 2000)
  return {
    names: tally('names', holdsName),
    edits: tally('edits', holds),
    prompts: { of: prompts.length, missed: prompts.filter(text => !holds(requests.at(-1), text)) },
  }
}
