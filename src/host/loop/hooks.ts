import { sum } from '../../core/conversation/message.ts'
import { batchAtTurnEnd } from '../../core/planner.ts'
import type { Events, Session } from '../dsh.ts'
import { haltOf } from '../health.ts'
import { decodeMessage } from '../log/decode.ts'
import type { Plugin } from '../plugin.ts'
import { dispatch, OUTDATED } from './dispatch.ts'
import { contained, rewrite, startBatch } from './rewrite.ts'
import { OVERFLOW } from './side-request.ts'
import { rescueIfStopped } from './stop.ts'

/** Each retry aims lower by a fifth, so these reach half of the refused size. */
const OVERFLOW_RETRIES = 3

export function installHooks(plugin: Plugin): void {
  const { conversations } = plugin
  const retries = new WeakMap<Session, number>()

  const noteRoute: Events['system-prompt/assemble'] = async (_assembly, { agent }, next) => {
    const assembly = await next()
    const { provider, model } = assembly.variables
    if (agent && provider && model) conversations.of(agent.session).outlook.choose({ provider, model })
    return assembly
  }

  const beforeStep: Events['agent/pre-step'] = async ({ agent, messages, signal }, next) => {
    const { session } = agent
    retries.delete(session)
    plugin.offerAgain()
    const conversation = conversations.of(session)
    conversation.stepSignal = signal
    conversation.digester?.stepBegins()
    await contained(conversation, () => {
      const incoming = sum(messages, message => decodeMessage('user/message', message, -1, false).tokens)
      return rewrite(plugin, { session, signal, incoming })
    })
    rescueIfStopped(agent, messages, signal)
    return next()
  }

  const asTurnEnds: Events['agent/turn-stopping'] = ({ agent: { session } }) => {
    const conversation = conversations.of(session)
    void contained(conversation, () => {
      const why = haltOf(plugin, conversation) ? undefined : batchAtTurnEnd(conversation.situation())
      if (why) startBatch(conversation, true, why === 'for a fold')
    })
  }

  const afterRefusal: Events['agent/request-error'] = async ({ agent: { session }, failure, signal }, next) => {
    if (failure.code === OUTDATED) return { kind: 'retry' }
    const tries = retries.get(session) ?? 0
    if (failure.code !== OVERFLOW || tries >= OVERFLOW_RETRIES) return next()
    retries.set(session, tries + 1)
    const { outlook, history } = conversations.of(session)
    const before = history.size
    outlook.overflowed()
    outlook.retrying = true
    await rewrite(plugin, { session, signal, incoming: 0 })
    outlook.retrying = false
    return history.size < before && !signal.aborted ? { kind: 'retry' } : next()
  }

  // So we act before the native pruner, and see the route that the host will use.
  plugin.onFirst('system-prompt/assemble', noteRoute)
  plugin.onFirst('agent/pre-step', beforeStep)
  plugin.onFirst('llm/stream', (options, next) => dispatch(plugin, options, next) as ReturnType<typeof next>)
  plugin.onFirst('agent/turn-stopping', asTurnEnds)
  plugin.onFirst('agent/request-error', afterRefusal)
}
