import { isAnthropic } from './message.ts'
import type { Route } from './message.ts'

/** Claude's version, as in `claude-opus-4-5-20251101`, `claude-3-7-sonnet` or `anthropic/claude-sonnet-4.6`. */
const VERSION = /(?<!\d)(\d)(?:[-.](\d)(?!\d))?(?!\d)/
const FIRST_BINDING_VERSION = 5.1

/**
 * Whether the provider refuses a signed thinking block once anything before it has changed.
 * A Claude whose version we cannot tell is taken to: leaving a block out is always allowed, and sending one is not.
 */
export function bindsThinking(route: Route): boolean {
  if (!isAnthropic(route)) return false
  const [, major, minor = '0'] = VERSION.exec(route.model) ?? []
  return major === undefined || Number(`${major}.${minor}`) >= FIRST_BINDING_VERSION
}

/** Whether a provider's error says that a thinking block no longer fits what stands before it. */
export function isBindingRefusal(message: string): boolean {
  return /bound to a different conversation|invalid `?signature`? in `?thinking/i.test(message)
}

/**
 * Which signed thinking blocks still stand after the very text that they were written after.
 * It follows from the log alone, so a block that is left out once is left out of every later request too.
 */
export class SignedThinking {
  /** Stands for the system prompt and tools in the request's head. */
  preamble = ''
  /** The same for the latest header. It is what the head holds where a model cannot be given a tool later on. */
  latestPreamble = ''
  /** Whether a provider has refused a block of this conversation, whatever its model is called. */
  refused = false
  /** By message id, the preambles that its thinking was written under, or null once history before it has changed. */
  private readonly blocks = new Map<string, { readonly head: string; readonly latest: string } | null>()

  written(id: string): void {
    this.blocks.set(id, { head: this.preamble, latest: this.latestPreamble })
  }

  /** Notes that something before these messages has been replaced. */
  displaced(ids: Iterable<string>): void {
    for (const id of ids) if (this.blocks.has(id)) this.blocks.set(id, null)
  }

  /** The provider does not say which blocks it would still take, so none of them is sent again. */
  giveUp(sent: readonly string[]): void {
    this.refused = true
    for (const id of [...this.blocks.keys(), ...sent]) this.blocks.set(id, null)
  }

  /** @param appendsTools - whether the model takes a new tool as a later message. The log does not say. */
  isStale(id: string, appendsTools: boolean): boolean {
    const block = this.blocks.get(id)
    if (block === undefined) return false
    return block?.head !== this.preamble || (!appendsTools && block.latest !== this.latestPreamble)
  }
}
