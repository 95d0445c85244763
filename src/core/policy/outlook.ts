import type { History } from '../log/history.ts'
import { sameRoute } from '../log/message.ts'
import type { Route } from '../log/message.ts'

/** The retry of a request that overflowed takes the window to be this share of that request. */
const RETRY_SHARE = 0.8
/** A served request must be this many times a refused one to disprove it, since both sizes are estimates. */
const DISPROOF_FACTOR = 1.1

/** The route and window of the coming request, which the log shows only afterwards. */
export class Outlook {
  /** Whether a request that overflowed is being shrunk. */
  private retrying = false
  private chosen: { readonly route: Route; readonly step: number; window?: number | undefined } | undefined
  private overflow:
    | { readonly route: Route; readonly step: number; readonly size: number; readonly repeated: boolean }
    | undefined
  private readonly history: History

  constructor(history: History) {
    this.history = history
  }

  /**
   * Whether the user has chosen another model since the last answer. A choice that has been answered under
   * another name is not one: some plugin reroutes the request, and the logged route is the true one.
   */
  get switching(): boolean {
    const { route, steps } = this.history
    return route !== undefined && this.chosen?.step === steps && !sameRoute(this.chosen.route, route)
  }

  get route(): Route {
    return (this.switching ? undefined : this.history.route) ?? this.chosen?.route ?? { provider: '', model: '' }
  }

  /** A window under the declared one, as two overflows have shown it. One alone may be a provider's slip. */
  get observedWindow(): number | undefined {
    const { overflow, history } = this
    const holds =
      overflow?.repeated && sameRoute(overflow.route, history.route) && overflow.size < (history.window ?? Infinity)
    return holds && history.accepted < overflow.size ? overflow.size : undefined
  }

  get window(): number | undefined {
    return this.switching ? (this.chosen?.window ?? this.history.window) : this.loggedWindow
  }

  /** The window of the route that the last request took. */
  get loggedWindow(): number | undefined {
    const { overflow, history } = this
    if (overflow && this.retrying) return Math.min(history.window ?? Infinity, Math.floor(overflow.size * RETRY_SHARE))
    return this.observedWindow ?? history.window
  }

  choose(route: Route): void {
    if (!sameRoute(route, this.chosen?.route)) this.chosen = { route, step: this.history.steps }
  }

  /** Sets the window of the model that is being switched to. */
  declare(window: number | undefined): void {
    if (this.chosen) this.chosen.window = window
  }

  /** Notes that the provider refused the request as too large, and has `shrink` work with a window under its size. */
  async afterOverflow(shrink: () => Promise<unknown>): Promise<void> {
    const { route = this.route, steps: step, size, accepted } = this.history
    const before = this.overflow
    // A request as large as the earlier refusal has since been served, so that one proved nothing.
    const repeated =
      before !== undefined &&
      sameRoute(before.route, route) &&
      before.step !== step &&
      accepted < DISPROOF_FACTOR * before.size
    this.overflow = { route, step, size, repeated }
    // The request has been logged by now, so its route is known.
    if (this.chosen) this.chosen = { route: this.chosen.route, step: -1 }
    this.retrying = true
    await shrink()
    this.retrying = false
  }
}
