/** All our listeners are registered here, so that a host which calls them in a new way fails no turn. */
import type { Finding } from '../../core/state/problems.ts'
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

/** What is lost with each event that writing can do without. */
const FEATURES: Readonly<Partial<Record<keyof Events, string>>> = {
  'system-prompt/assemble': 'seeing a change of model a step early',
  'agent/turn-stopping': 'starting digests as a turn ends',
  'session/created': "seeing another process's digests",
  'settings/document-updated': 'following a change of language',
  'session/disposed': 'freeing the memory of closed conversations',
}
/** The events that every answered step brings. */
const EACH_STEP: readonly (keyof Events)[] = ['system-prompt/assemble', 'agent/pre-step', 'llm/stream', 'session/event']
/** The others go on only when a listener calls its last argument. */
const ANNOUNCEMENT = /^session\/|^settings\/|turn-stopping$/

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

/** Calls `listener`, and tells `failed` of an error of its own. The event then goes on as if it were not there. */
function shielded(listener: Listener, args: unknown[], next: () => unknown, failed: (error: unknown) => void): unknown {
  let rest: { readonly result: unknown } | 'threw' | undefined
  const goOn = (): unknown => {
    rest = 'threw'
    rest = { result: next() }
    return rest.result
  }
  const recover = (error: unknown): unknown => {
    if (rest === 'threw') throw error
    if (rest?.result instanceof Promise) return rest.result.then(noting(error))
    failed(error)
    return rest ? rest.result : next()
  }
  // If the rest of the event rejects, the error was the host's, and passes.
  const noting = (error: unknown) => (result: unknown) => {
    failed(error)
    return result
  }
  try {
    const result = listener(...args, goOn)
    return result instanceof Promise ? result.catch(recover) : result
  } catch (error) {
    return recover(error)
  }
}

export class Listeners {
  private readonly heard = new Set<string>()
  private turnsEnded = 0
  /** By listener, what went wrong when it was registered or last called. */
  private readonly failures = new Map<unknown, Finding>()
  /** The listeners that have not failed since they were last called. */
  private readonly recovering = new Set<unknown>()

  /** @param scope - a context that lives as long as the listener should. */
  on<Name extends keyof Events>(scope: Listening, name: Name, listener: Events[Name], options?: typeof FIRST): void {
    const failed = (error: unknown): void => {
      this.recovering.delete(listener)
      this.failures.set(listener, { name: `event ${name}`, feature: FEATURES[name], difference: describeError(error) })
    }
    const safe: Listener = (...args) => {
      this.heard.add(name)
      if (name === 'agent/turn-stopping') this.turnsEnded++
      // One error must not stop every conversation until a restart.
      if (this.recovering.has(listener)) this.failures.delete(listener)
      this.recovering.add(listener)
      if (ANNOUNCEMENT.test(name)) return shielded(listener as Listener, args, () => undefined, failed)
      const next = args.at(-1)
      if (typeof next !== 'function') return failed(new Error('it comes without next'))
      return shielded(listener as Listener, args.slice(0, -1), next as () => unknown, failed)
    }
    try {
      scope.on(name, safe as Events[Name], options)
    } catch (error) {
      failed(error)
    }
  }

  /** What has gone wrong. An event that has not come by the end of a whole turn is taken to be gone. */
  get findings(): Finding[] {
    // We may have been loaded during the last reply of the first turn that we saw end.
    const silent = this.turnsEnded > 1 ? EACH_STEP.filter(name => !this.heard.has(name)) : []
    const gone = silent.map(name => ({ name: `event ${name}`, feature: FEATURES[name], difference: 'it never comes' }))
    return [...this.failures.values(), ...gone]
  }
}
