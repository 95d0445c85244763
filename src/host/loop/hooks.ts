import { batchAtTurnEnd } from '../../core/policy/planner.ts'
import { sum } from '../../core/text/lists.ts'
import type { Events } from '../dsh.ts'
import { haltOf } from '../health.ts'
import { decodeMessage } from '../log/decode.ts'
import type { Plugin } from '../plugin.ts'
import { awaitRequestOf, dispatch, gaveWayTo, OUTDATED } from './dispatch.ts'
import { Overflows } from './overflow.ts'
import { restorePins } from './pins.ts'
import { contained, rewrite, startBatch } from './rewrite.ts'
import { rescueIfStopped } from './stop.ts'

export function installHooks(plugin: Plugin): void {
  const { conversations } = plugin
  const overflows = new Overflows(plugin)
  /** Whether this host names the coming route at pre-step. The prompt's variables are then no longer asked. */
  let stepNamesRoute = false

  const noteRoute: Events['system-prompt/assemble'] = async (_assembly, { agent }, next) => {
    const assembly = await next()
    if (stepNamesRoute) return assembly
    const { provider, model } = assembly.variables ?? {}
    if (agent && provider && model) conversations.of(agent.session).outlook.choose({ provider, model })
    return assembly
  }

  const beforeStep: Events['agent/pre-step'] = async ({ agent, messages, signal, modelSelection }, next) => {
    const { session } = agent
    overflows.stepBegins(session)
    plugin.offerAgain()
    const conversation = conversations.of(session)
    if (modelSelection?.provider && modelSelection.model) {
      stepNamesRoute = true
      conversation.outlook.choose({ provider: modelSelection.provider, model: modelSelection.model })
    }
    awaitRequestOf(signal)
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
      if (why) startBatch(conversation, 'in a pause', why === 'for a fold')
    })
  }

  const afterRefusal: Events['agent/request-error'] = async ({ agent: { session }, failure, signal }, next) => {
    const conversation = conversations.of(session)
    const isMended =
      failure.code === OUTDATED ||
      (await gaveWayTo(plugin, conversation, failure, signal)) ||
      (await overflows.recover(session, failure, signal))
    const action = isMended ? ({ kind: 'retry' } as const) : await next()
    // Native compaction or `hide` may have taken the pins, and no step begins before a retry.
    if (action && !signal.aborted) await contained(conversation, () => restorePins(plugin, session))
    return action
  }

  // So we act before the native pruner, and see the route that the host will use.
  plugin.onFirst('system-prompt/assemble', noteRoute)
  plugin.onFirst('agent/pre-step', beforeStep)
  plugin.onFirst('llm/stream', (options, next) => dispatch(plugin, options, next) as ReturnType<typeof next>)
  plugin.onFirst('agent/turn-stopping', asTurnEnds)
  plugin.onFirst('agent/request-error', afterRefusal)
}
