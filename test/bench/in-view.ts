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
  const before = [args, ...args?.edits ?? []].map(edit => edit?.old_string ?? edit?.oldText ?? edit?.old_str).filter(text => typeof text === 'string')
  const longest = before.flatMap(text => text.split('\n')).map(line => line.trim()).sort((a, b) => b.length - a.length)[0]
  return longest?.length >= 20 ? longest : undefined
}

const texts = new WeakMap()

function textOf(message) {
  if (!texts.has(message)) texts.set(message, [message.content, message.reasoning_content, ...(message.tool_calls ?? []).flatMap(call => stringsIn(parsed(call.function.arguments)))].join('\n'))
  return texts.get(message)
}

const holds = (request, text) => request.messages.findLast(message => textOf(message).includes(text)) !== undefined

/** For each step, the names and replaced lines in its calls that had appeared before it. */
export function needsOf(turns) {
  const steps = []
  let all = ''
  for (const { prompts, steps: own } of turns) {
    all += `${prompts.join('\n')}\n`
    for (const step of own) {
      const args = step.calls.map(call => parsed(call.arguments))
      steps.push({ args, start: all.length })
      all += `${[step.text, step.reasoning, ...args.flatMap(stringsIn), ...[...step.results.values()].map(result => result.text)].join('\n')}\n`
    }
  }
  const first = new Map()
  const earlier = (text, start) => (first.get(text) ?? first.set(text, all.indexOf(text)).get(text)) < start
  return steps.map(({ args, start }) => ({
    names: args.flatMap(call => [...new Set(stringsIn(call).flatMap(namesIn))]).filter(name => earlier(name, start)),
    edits: args.map(replacedLine).filter(line => line && earlier(line, start)),
  }))
}

/** What each request lacked of its step's needs, and which prompts the final one holds. */
export function inView(requests, needs, turns) {
  const tally = kind => ({
    of: needs.reduce((total, need) => total + need[kind].length, 0),
    missed: needs.flatMap((need, step) => need[kind].filter(text => !holds(requests[step], text)).map(text => ({ step, text }))),
  })
  const prompts = turns.flatMap(turn => turn.prompts).filter(text => text.length >= 20 && text.length <= 2000)
  return { names: tally('names'), edits: tally('edits'), prompts: { of: prompts.length, missed: prompts.filter(text => !holds(requests.at(-1), text)) } }
}
