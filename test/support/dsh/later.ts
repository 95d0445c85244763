/**
 * Thin layers over the real DSH 0.2.1. Each adds one behaviour that was read in the source of a later release,
 * which cannot be had to run.
 */
import { Session } from '@deepseek-ai/dsh-session'

/** `append` also takes a list, of which it logs all or nothing. */
export function appendsLists(session) {
  const append = session.append.bind(session)
  session.currentBatchPublication = undefined
  session.append = (first, ...rest) => {
    if (!Array.isArray(first)) return append(first, ...rest)
    const trial = Session.create(session.id, session.snapshotEvents())
    for (const entry of first) trial.append(...entry)
    return first.map(entry => append(...entry))
  }
}

/** Pre-step's payload names the model of the coming request. Call it once the plugin has loaded. */
export function namesModel(chat) {
  const named = (payload, next) => {
    payload.modelSelection = chat.selection.current
    return next()
  }
  chat.host.ctx.on('agent/pre-step', named, { prepend: true })
}

/** Changes of the system prompt stay where they are after a replace, until native compaction. */
export function keepsSystemUpdates({ agent, host }) {
  let compacted = false
  host.ctx.on('session/event', (_session, { type }) => void (compacted ||= type === 'compaction/summary'))
  const project = agent.systemPrompt.project.bind(agent.systemPrompt)
  agent.systemPrompt.project = (prompt, input) => {
    const startsSeries = compacted
    compacted = false
    return project(prompt, { ...input, startsSeries })
  }
}

/** The session's header has these values, which this release would refuse to store. */
export function withHeader(session, values) {
  Object.defineProperty(session, 'header', { value: { ...session.header, ...values } })
}
