import { sum } from '../../core/conversation/message.ts'
import { batchIsDue } from '../../core/planner.ts'
import type { Session } from '../dsh.ts'
import { decodeMessage } from '../log/decode.ts'
import type { Plugin } from '../plugin.ts'
import { OVERFLOW } from './digester.ts'
import { contained, rewrite } from './rewrite.ts'

const OVERFLOW_RETRIES = 3

/** Each hook is prepended, so that we act before the native pruner and see the route that the host will use. */
export function installHooks(plugin: Plugin): void {
  const { ctx, conversations } = plugin
  const first = { prepend: true }
  const retries = new WeakMap<Session, number>()

  ctx.on(
    'system-prompt/assemble',
    async (_assembly, { agent }, next) => {
      const assembly = await next()
      const { provider, model } = assembly.variables
      if (agent && provider && model) conversations.of(agent.session).outlook.choose({ provider, model })
      return assembly
    },
    first,
  )

  ctx.on(
    'agent/pre-step',
    async ({ agent: { session }, messages, signal }, next) => {
      retries.delete(session)
      plugin.offerAgain()
      await contained(conversations.of(session), () =>
        rewrite(
          plugin,
          session,
          sum(messages, message => decodeMessage('user/message', message, -1, false).tokens),
          signal,
        ),
      )
      return next()
    },
    first,
  )

  ctx.on(
    'agent/turn-stopping',
    ({ agent: { session } }) => {
      const conversation = conversations.of(session)
      void contained(conversation, () => {
        if (!conversation.broken && batchIsDue(conversation.situation()) && !plugin.rivals.steady) {
          conversation.digester?.start(true)
        }
      })
    },
    first,
  )

  ctx.on(
    'agent/request-error',
    async ({ agent: { session }, failure, signal }, next) => {
      const tries = retries.get(session) ?? 0
      if (failure.code !== OVERFLOW || tries >= OVERFLOW_RETRIES) return next()
      retries.set(session, tries + 1)
      const {
        outlook,
        state: { history },
      } = conversations.of(session)
      const before = history.size
      outlook.overflowed()
      outlook.retrying = true
      await rewrite(plugin, session, 0, signal)
      outlook.retrying = false
      return history.size < before && !signal.aborted ? { kind: 'retry' } : next()
    },
    first,
  )
}
