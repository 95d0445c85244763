import { routeKey } from './message.ts'
import type { Route } from './message.ts'

/** The latest answer on one route, whose cache holds the conversation as it was then. */
export interface Visit {
  readonly route: Route
  readonly time: number | undefined
  readonly turn: number
  /** Assistant messages up to and including that answer. */
  readonly step: number
  /** Answers on this route since the last fold. */
  answers: number
  /** Whether history has been rewritten since. */
  outdated: boolean
}

/** How much of each new step's measure goes into the running mean. About the last ten steps count. */
const NEW_STEP_SHARE = 0.15
/** A step's time is kept within these. A faster one was not a model's, and in a slower one the user was away. */
const STEP_MS = { least: 2000, most: 60_000 }

/** The requests of one conversation: which routes they took, and how fast they come and grow. */
export class Traffic {
  readonly visits = new Map<string, Visit>()
  /** The route of the latest answer. */
  latest: Visit | undefined
  /** Running means within turns, which start from those of an ordinary coding conversation. */
  stepMs = 8000
  stepTokens = 1000

  /** @param grown - estimated tokens that have been added since the answer before. */
  answered(route: Route, turn: number, step: number, time: number | undefined, grown: number): void {
    const before = this.latest
    if (before?.turn === turn && before.time !== undefined && time !== undefined) {
      const ms = Math.min(STEP_MS.most, Math.max(STEP_MS.least, time - before.time))
      this.stepMs += NEW_STEP_SHARE * (ms - this.stepMs)
    }
    this.stepTokens += NEW_STEP_SHARE * (grown - this.stepTokens)
    const answers = (this.visits.get(routeKey(route))?.answers ?? 0) + 1
    this.latest = { route, time, turn, step, answers, outdated: false }
    this.visits.set(routeKey(route), this.latest)
  }

  rewritten(folded: boolean): void {
    for (const visit of this.visits.values()) {
      visit.outdated = true
      if (folded) visit.answers = 0
    }
  }
}
