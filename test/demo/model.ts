import { closingById, wantedRefs } from '../support/provider.ts'
import { FIXED_ROUNDING, MODULES, ROUNDING, RULES, WITHDRAWAL, WITHDRAWAL_TURN } from './project.ts'

/** All that has come since the model's last reply. */
function newsIn({ messages }) {
  const news = messages.slice(messages.findLastIndex(message => message.role === 'assistant') + 1)
  return news.map(message => message.content).join('\n')
}

function need(pattern, text, what) {
  const found = pattern.exec(text)
  if (!found) throw new Error(`${what} should match ${pattern}, but the model got:\n\n${text.slice(0, 1000)}`)
  return found
}

/** A reply that calls a tool, whose result must match `gives`. */
const call = (name, args, gives, text) => ({ text, calls: [{ name, args }], gives })

function turn(name, at) {
  const file_path = `src/${name}.mjs`
  const bash = (command, description, gives) => call('bash', { command, description }, gives)
  const listDone = bash('grep -L Math.floor src/*.mjs', 'List the modules that are done', new RegExp(file_path))
  return [
    call('read', { file_path }, /Math\.floor/, `I'll read ${file_path} first.`),
    bash(`node check.mjs ${name}`, 'Reproduce the failure', /^FAILED: half/m),
    call('grep', { pattern: 'Math\\.(floor|ceil|trunc)', path: file_path }, /return Math\.floor/),
    call(
      'edit',
      { file_path, old_string: ROUNDING, new_string: FIXED_ROUNDING },
      /updated/,
      '`applyRate` rounds down, and every rule goes through it.',
    ),
    bash(`node check.mjs ${name} | tail -n 3`, 'Run the check again', /^all checks passed/m),
    call('read', { file_path, limit: 12 }, /Math\.round/),
    bash(`grep -c '^export function' ${file_path}`, 'Count the exports', /^73$/m),
    bash(`node --check ${file_path} && echo parsed`, 'Check the syntax', /^parsed/m),
    ...(at + 1 < WITHDRAWAL_TURN ? [listDone] : []),
    {
      text:
        `Fixed \`${file_path}\`: \`applyRate\` now rounds to the nearest cent. ` +
        'The check passes, and no exported name changed.',
    },
  ]
}

/** The answer comes from the note that the plugin has put beside the question, with no tool call. */
function fromRecallNote(news) {
  const [, cents] = need(/ok refundsAlpineCampus -> (\d+)/, news, 'The note beside the question')
  return { text: `It gave ${cents} cents. That output is folded away, and the passage came back with your question.` }
}

const RESULT_REF = /dshcs:result:\w+/
const FAILURE = /^FAILED.*/m

/** The answer comes from what the real tools return, so it shows that folded text can be had back. */
const RECALL = [
  call(
    'context_steady_search',
    { query: 'ok invoicesMetroTeam', limit: 1 },
    RESULT_REF,
    "That output is folded away, so I'll look it up.",
  ),
  news => call('context_steady_expand', { ref: RESULT_REF.exec(news)[0] }, FAILURE),
  news => ({ text: `It printed:\n\n> ${FAILURE.exec(news)[0]}\n\nThat line is from the original result of turn 1.` }),
]

/** Each answer is what the request holds. The model has nothing else of the first day. */
export const SECOND_DAY = [
  news => {
    const [, rule] = need(/## Remembered by the user\n- (.*)/, news, "A new conversation's first request")
    return { text: `Yes, in AGENTS.local.md: "${rule}"` }
  },
  news => {
    const recalled = /in the conversation "(.*?)".*\n\| ((?=.*tariffs).*applyRate.*)/
    const [, title, line] = need(recalled, news, 'The note from the first day')
    return { text: `The conversation "${title}" says: ${line}` }
  },
  news => {
    const what = 'What the conversation has taken over'
    const [, task] = need(/from the first request on:\n<user>(.*?\.)/, news, what)
    const [, pin] = need(/Pinned by the user there:\n<user>(.*)<\/user>/, news, what)
    return { text: `You began with "${task}" Your pin still holds: "${pin}"` }
  },
]

function digestOf(turnNumber) {
  const name = MODULES[turnNumber - 1]
  if (!name) return { intent: 'Answer a question about earlier work', rules: [] }
  const leftToDo = module => (module ? [`Fix the rounding of ${module}`] : [])
  return {
    intent: `Fix the rounding in src/${name}.mjs`,
    actions: [`Changed applyRate in ${name}, and its check passes`],
    decisions: turnNumber === 1 ? ['Round to the nearest cent in applyRate, not in each rule'] : [],
    nextSteps: leftToDo(MODULES[turnNumber]),
    rules: turnNumber === 1 ? Object.values(RULES) : [],
    closes: [
      ...leftToDo(name).map(text => ({ text, outcome: 'fixed' })),
      ...(turnNumber === WITHDRAWAL_TURN ? [{ text: RULES.withdrawn, quote: WITHDRAWAL }] : []),
    ],
  }
}

const ENDED = {
  text:
    'This model is scripted, and its script has ended. ' +
    'Try the Context tab above, or click the 🥗 below. `npm start -- --live` uses your own model.',
}

/** A scripted model that works through the demo's prompts. `assertAnswered` throws unless a turn went by the script. */
export function demoModel(script = [...MODULES.flatMap(turn), fromRecallNote, ...RECALL, ...SECOND_DAY]) {
  const replies = [...script]
  let last
  let answers = 0
  let problem

  function nextReply(news) {
    if (last?.gives) need(last.gives, news, `The result of ${last.calls[0].name}`)
    const reply = replies.shift() ?? ENDED
    last = typeof reply === 'function' ? reply(news) : reply
    if (!last.calls) answers++
    return last
  }

  return {
    // A throw would reach DSH as a provider's error, and its retry would take the next reply.
    script(request) {
      try {
        if (!problem) return nextReply(newsIn(request))
      } catch (error) {
        problem = error.message
      }
      return { text: 'The script cannot go on.' }
    },
    digester: request => ({ text: JSON.stringify(wantedRefs(request).map(closingById(request, digestOf))) }),
    assertAnswered(turns) {
      if (problem) throw new Error(problem)
      if (answers !== turns) throw new Error(`The model has given ${answers} answers to ${turns} prompts.`)
    },
  }
}
