// A plugin that stands in for the person at the browser. It gives the answers that a test has left in a file.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'

const questionsPackage = createRequire(process.argv[1]).resolve('@deepseek-ai/dsh-user-questions')
const { UserQuestionError } = await import(pathToFileURL(questionsPackage).href)

export const inject = ['userQuestions']

/** The file holds an `answer` to any question, which is null to dismiss it, and an `approval`. */
export function apply(ctx, { file }) {
  const decided = () => JSON.parse(readFileSync(file, 'utf8'))
  async function ask({ questions }) {
    const { answer } = decided()
    if (answer === null) throw new UserQuestionError('dismissed', 'ASK_CANCELLED')
    return { answers: questions.map(({ id }) => ({ id, selected: [], ...answer })) }
  }
  ctx.on('approval/request', async () => decided().approval, { prepend: true })
  ctx.on('user-questions/request', ask, { prepend: true })
  // DSH 0.1.0 asks its one provider, which the web UI registers in its own time.
  if (ctx.userQuestions.registerProvider) {
    ctx.on('agent/pre-step', (_step, next) => {
      ctx.userQuestions.provider = { ask }
      return next()
    })
  }
}
