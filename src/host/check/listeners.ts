/** All our listeners are registered here, so that a host which calls them in a new way fails no turn. */
import type { Finding } from '../../core/conversation/problems.ts'
import { describeError } from '../../core/text/text.ts'
import type { Context, Events } from '../dsh.ts'

type Listener = (...args: unknown[]) => unknown
type Listening = Pick<Context, 'on'>

/** An event of our own, on which the order of listeners is tried. */
interface Probing {
  on(name: string, listener: (next: () => string) => string, options?: { prepend: boolean }): () => void
  waterfall(name: string, last: () => string): string
}
const PROBE = 'context-steady/check'
export const FIRST = { prepend: true }

/** The events that every answered step brings, and what is lost without each. With nothing named, all is. */
const EACH_STEP: Readonly<Partial<Record<keyof Events, string | undefined>>> = {
  'agent/pre-step': undefined,
  'llm/stream': undefined,
  'session/event': undefined,
  'system-prompt/assemble': 'seeing a change of model a step early',
}

/** Our listeners have to run before native compaction's, and be able to wrap them. */
export function checkOrder(ctx: Context): void {
  const probing = ctx as unknown as Probing
  const stops = [probing.on(PROBE, next => `theirs ${next()}`)]
  try {
    stops.push(probing.on(PROBE, next => `ours ${next()}`, FIRST))
    if (probing.waterfall(PROBE, () => 'end') !== 'ours theirs end') throw new Error('prepend has no effect')
  } finally {
    for (const stop of stops) stop()
  }
}

/** `listener`, such that the event goes on as if it were not there when it throws. The host's own errors pass. */
function shielded(listener: Listener, failed: (error: unknown) => void): Listener {
  return (...args) => {
    const next = args.at(-1)
    if (typeof next !== 'function') {
      try {
        return listener(...args)
      } catch (error) {
        return failed(error)
      }
    }
    let rest: { readonly result: unknown } | 'threw' | undefined
    const goOn = (): unknown => {
      rest = 'threw'
      rest = { result: next() }
      return rest.result
    }
    const recover = (error: unknown): unknown => {
      if (rest === 'threw') throw error
      if (rest?.result instanceof Promise) return rest.result.then((result: unknown) => (failed(error), result))
      failed(error)
      return rest ? rest.result : next()
    }
    try {
      const result = listener(...args.slice(0, -1), goOn)
      return result instanceof Promise ? result.catch(recover) : result
    } catch (error) {
      return recover(error)
    }
  }
}

export class Listeners {
  private readonly heard = new Set<string>()
  private readonly errors = new Map<string, string>()

  /** @param scope - a context that lives as long as the listener should. */
  on<Name extends keyof Events>(scope: Listening, name: Name, listener: Events[Name], options?: typeof FIRST): void {
    const failed = (error: unknown): void => void this.errors.set(name, describeError(error))
    const safe = shielded(listener as Listener, failed)
    const noted: Listener = (...args) => {
      this.heard.add(name)
      return safe(...args)
    }
    try {
      scope.on(name, noted as Events[Name], options)
    } catch (error) {
      failed(error)
    }
  }

  /** What has gone wrong so far. Once a turn has come to its end, an event that never came is taken to be gone. */
  get findings(): Finding[] {
    const failures = [...this.errors].map(([name, difference]) => ({ name: `event ${name}`, difference }))
    if (!this.heard.has('agent/turn-stopping')) return failures
    const silent = Object.entries(EACH_STEP).filter(([name]) => !this.heard.has(name))
    return [
      ...failures,
      ...silent.map(([name, feature]) => ({ name: `event ${name}`, difference: 'it never comes', feature })),
    ]
  }
}
