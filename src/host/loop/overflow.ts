import { withoutImages } from '../../core/policy/replacements.ts'
import { ordinaryStubs } from '../../core/policy/stub/choose.ts'
import type { Failure, Session } from '../dsh.ts'
import { haltOf } from '../health.ts'
import { writeReplacements, writeStubs } from '../log/writer.ts'
import type { Plugin } from '../plugin.ts'
import { contained, rewrite, targetOf } from './rewrite.ts'
import { isTooManyBytes, OVERFLOW } from './side-request.ts'

/** Each retry aims lower by a fifth, so these reach half of the refused size. */
const OVERFLOW_RETRIES = 3

/** Shrinks a request that the provider has refused as too large, in tokens or in bytes. */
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
  async recover(session: Session, failure: Failure, signal: AbortSignal): Promise<boolean> {
    const inBytes = failure.code !== OVERFLOW && isTooManyBytes(failure)
    if (signal.aborted || (failure.code !== OVERFLOW && !inBytes)) return false
    const conversation = this.plugin.conversations.of(session)
    if (inBytes && (await contained(conversation, () => this.removeImages(session)))) return true

    const tries = this.tries.get(session) ?? 0
    if (tries >= OVERFLOW_RETRIES) return false
    this.tries.set(session, tries + 1)
    const { outlook, history } = conversation
    const before = history.size
    await outlook.afterOverflow(() =>
      contained(conversation, () => rewrite(this.plugin, { session, signal, incoming: 0 })),
    )
    return history.size < before && !signal.aborted
  }

  /** Each call removes at least one, so these retries need no limit. */
  private removeImages(session: Session): boolean {
    const conversation = this.plugin.conversations.of(session)
    const replacements = haltOf(this.plugin, conversation) ? [] : withoutImages(conversation.history)
    if (replacements.length === 0) return false
    const target = targetOf(this.plugin, session)
    writeReplacements(target, replacements)
    // That has broken the cache, so stubs cost nothing more.
    const stubs = conversation.config.mode === 'off' ? [] : ordinaryStubs(conversation)
    if (stubs.length > 0 && !this.plugin.olderPlugins.diet) writeStubs(target, stubs)
    return true
  }
}
