import { wantedRefs } from '../support/provider.ts'
import { FIXED_ROUNDING, MODULES, ROUNDING, RULES, WITHDRAWAL_TURN } from './project.ts'

const call = (name, args, text) => ({ text, calls: [{ name, args }] })

function turn(name, at) {
  const file_path = `src/${name}.mjs`
  const bash = (command, description) => call('bash', { command, description })
  return [
    call('read', { file_path }, `I'll read ${file_path} first.`),
    bash(`node check.mjs ${name}`, 'Reproduce the failure'),
    call('grep', { pattern: 'Math\\.(floor|ceil|trunc)', path: file_path }),
    call(
      'edit',
      { file_path, old_string: ROUNDING, new_string: FIXED_ROUNDING },
      '`applyRate` rounds down, and every rule goes through it.',
    ),
    bash(`node check.mjs ${name} | tail -n 3`, 'Run the check again'),
    call('read', { file_path, limit: 12 }),
    bash(`grep -c '^export function' ${file_path}`, 'Count the exports'),
    bash(`node --check ${file_path} && echo parsed`, 'Check the syntax'),
    ...(at + 1 < WITHDRAWAL_TURN ? [bash('grep -L Math.floor src/*.mjs', 'List the modules that are done')] : []),
    {
      text:
        `Fixed \`${file_path}\`: \`applyRate\` now rounds to the nearest cent. ` +
        'The check passes, and no exported name changed.',
    },
  ]
}

/** The answer comes from the note that the plugin has put beside the question, with no tool call. */
function fromRecallNote(request) {
  const [, cents] = /ok refundsAlpineCampus -> (\d+)/.exec(request.messages.at(-1).content)
  return { text: `It gave ${cents} cents. That output is folded away, and the passage came back with your question.` }
}

const lastResult = request => request.messages.findLast(message => message.role === 'tool').content

/** The answer comes from what the real tools return, so it shows that folded text can be had back. */
const RECALL = [
  call(
    'context_steady_search',
    { query: 'ok invoicesMetroTeam', limit: 1 },
    "That output is folded away, so I'll look it up.",
  ),
  request => call('context_steady_expand', { ref: /dshcs:result:\w+/.exec(lastResult(request))[0] }),
  request => ({
    text:
      `It printed:\n\n> ${/^FAILED.*/m.exec(lastResult(request))[0]}\n\n` +
      `That line is from the original result of turn 1.`,
  }),
]

function digestOf(ref) {
  const turnNumber = Number.parseInt(ref.split(':')[2])
  const name = MODULES[turnNumber - 1]
  if (!name) return { ref, intent: 'Answer a question about earlier work', rules: [] }
  const leftToDo = module => (module ? [`Fix the rounding of ${module}`] : [])
  return {
    ref,
    intent: `Fix the rounding in src/${name}.mjs`,
    actions: [`Changed applyRate in ${name}, and its check passes`],
    decisions: turnNumber === 1 ? ['Round to the nearest cent in applyRate, not in each rule'] : [],
    nextSteps: leftToDo(MODULES[turnNumber]),
    rules: turnNumber === 1 ? Object.values(RULES) : [],
    closes: [...(turnNumber > 1 ? leftToDo(name) : []), ...(turnNumber === WITHDRAWAL_TURN ? [RULES.withdrawn] : [])],
  }
}

/** A scripted model that works through the demo's prompts. */
export function demoModel() {
  const replies = [...MODULES.flatMap(turn), fromRecallNote, ...RECALL]
  return {
    script(request) {
      const reply = replies.shift() ?? {
        text:
          'This model is scripted, and its script has ended. ' +
          'Try the Context tab above, or click the 🥗 below. `npm start -- --live` uses your own model.',
      }
      return typeof reply === 'function' ? reply(request) : reply
    },
    digester: request => ({ text: JSON.stringify(wantedRefs(request).map(digestOf)) }),
  }
}
