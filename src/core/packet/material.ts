import type { Config } from '../config/config.ts'
import type { History, Node } from '../log/history.ts'
import type { Ledger, Span } from '../notes/ledger.ts'
import type { Corrections } from '../notes/pins/corrections.ts'
import { lineCost, within } from '../text/estimate.ts'
import type { Closings } from './closings.ts'
import type { Use } from './names.ts'
import type { Work } from './work.ts'

/** What the layers are made from. */
export interface Material {
  readonly history: History
  readonly ledger: Ledger
  readonly config: Config
  /** The nodes that stay on the surface, and the original messages that do not. */
  readonly kept: readonly Node[]
  readonly gone: readonly Node[]
  /** The spans of `gone`: those that the checkpoint rolls up, and the latest. */
  readonly older: readonly Span[]
  readonly recent: readonly Span[]
  readonly closings: Closings
  readonly corrections: Corrections
  readonly work: Work
  readonly uses: ReadonlyMap<string, Use>
}

/** What one layer has to say. Sizes are in estimated tokens. */
export interface Offer {
  /**
   * All that is worth saying, or as much of it as fits `budget`.
   * @param shown - the lines of the layers that were filled before it.
   */
  lines(budget: number, shown: readonly string[]): string[]
  /** How much of it is cut last, when the whole packet has `budget`. */
  essential?(budget: number): number
}

/** An offer of `items` under a `title`, of which the first ones claim room first. */
export function listOffer(title: string, items: readonly string[]): Offer {
  return {
    lines(budget) {
      const fitting = within(items, budget - lineCost(title), lineCost)
      return fitting.length > 0 ? [title, ...fitting] : []
    },
  }
}
