import type { Session } from '../dsh.ts'
import type { Plugin } from '../plugin.ts'
import { contained, rewrite } from './rewrite.ts'

/** Each retry aims lower by a fifth, so these reach half of the refused size. */
const OVERFLOW_RETRIES = 3

type Hook = 'agent/request-error' | 'agent/request-finish'

/** The overflows of one step. */
interface Recovery {
  /** The hook that reported the first. A host may report each on both, and it must count once. */
  readonly hook: Hook
  tries: number
  /** Whether the latest was answered with a retry that the other hook has not repeated yet. */
  retryWanted: boolean
}

/** Shrinks a request that the provider has refused as too large. */
export class Overflows {
  private readonly plugin: Plugin
  private readonly recoveries = new WeakMap<Session, Recovery>()

  constructor(plugin: Plugin) {
    this.plugin = plugin
  }

  stepBegins(session: Session): void {
    this.recoveries.delete(session)
  }

  /** @returns whether the request is now smaller, and worth another try. It never throws. */
  async recover(hook: Hook, session: Session, signal: AbortSignal): Promise<boolean> {
    const recovery = this.recoveries.get(session) ?? { hook, tries: 0, retryWanted: false }
    this.recoveries.set(session, recovery)
    const { retryWanted } = recovery
    recovery.retryWanted = false
    if (signal.aborted) return false
    if (recovery.hook !== hook) return retryWanted
    if (recovery.tries >= OVERFLOW_RETRIES) return false
    recovery.tries++

    const conversation = this.plugin.conversations.of(session)
    const { outlook, history } = conversation
    const before = history.size
    outlook.overflowed()
    outlook.retrying = true
    await contained(conversation, () => rewrite(this.plugin, { session, signal, incoming: 0 }))
    outlook.retrying = false
    recovery.retryWanted = history.size < before && !signal.aborted
    return recovery.retryWanted
  }
}
