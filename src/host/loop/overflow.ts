import type { Session } from '../dsh.ts'
import type { Plugin } from '../plugin.ts'
import { contained, rewrite } from './rewrite.ts'

/** Each retry aims lower by a fifth, so these reach half of the refused size. */
const OVERFLOW_RETRIES = 3

/** Shrinks a request that the provider has refused as too large. */
export class Overflows {
  private readonly plugin: Plugin
  /** How often the current step's request has been shrunk. */
  private readonly tries = new WeakMap<Session, number>()

  constructor(plugin: Plugin) {
    this.plugin = plugin
  }

  stepBegins(session: Session): void {
    this.tries.delete(session)
  }

  /** @returns whether the request is now smaller, and worth another try. It never throws. */
  async recover(session: Session, signal: AbortSignal): Promise<boolean> {
    const tries = this.tries.get(session) ?? 0
    if (signal.aborted || tries >= OVERFLOW_RETRIES) return false
    this.tries.set(session, tries + 1)

    const conversation = this.plugin.conversations.of(session)
    const { outlook, history } = conversation
    const before = history.size
    outlook.overflowed()
    outlook.retrying = true
    await contained(conversation, () => rewrite(this.plugin, { session, signal, incoming: 0 }))
    outlook.retrying = false
    return history.size < before && !signal.aborted
  }
}
