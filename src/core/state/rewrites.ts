/** Each fold and stub pass of a conversation: when it was, why, and its share of the cost and the saving. */
import type { Config } from '../config/config.ts'
import { withSettings } from '../log/command.ts'
import type { History } from '../log/history.ts'
import { isStubText, sameRoute, tokensOf } from '../log/message.ts'
import type { Fact } from '../log/message.ts'
import type { FoldReason, PacketRecord } from '../notes/stored.ts'
import { hasNoCache, lifetimeOf } from '../policy/cost/saving.ts'
import { limitsOf } from '../policy/limits.ts'
import { commandDone } from './figures.ts'
import type { Figures } from './figures.ts'

export type Why = FoldReason | 'always' | 'pause' | 'switch' | 'no-cache' | 'unknown'

/** Sizes are in the provider's tokens, and money is in dollars. */
export interface Rewrite {
  /** A `summary` is another compactor's work. It is listed since it ends the savings of those before it. */
  readonly kind: 'fold' | 'stubs' | 'summary'
  /** The id of the first message that it wrote. */
  readonly id: string
  readonly turn: number
  readonly time: number | undefined
  why: Why
  /** The positions in the log of the messages that it took out of view. */
  readonly removed: number[]
  readonly before: number
  after: number
  digestCost: number
  /** What the first request after it cost more than it would have, since the cache no longer matched. */
  missCost: number
  /** What all rewrites had saved when it began to save, and when it ceased to. */
  from?: Progress
  to?: Progress
}

/** Requests so far, and what they have saved for each token that was kept out of them. */
interface Progress {
  readonly requests: number
  readonly perToken: number
}

type Replace = Extract<Fact, { type: 'replace' }>

/** A stub pass records no reason. With no other sign, one above this share of the ceiling was made for the ceiling. */
const NEAR_CEILING_SHARE = 0.75

const gainOf = ({ before, after }: Rewrite): number => Math.max(0, before - after)

function kindOf({ message }: Replace): Rewrite['kind'] | undefined {
  if (message.kind === 'packet' || message.kind === 'marker') return 'fold'
  if (message.kind === 'summary') return 'summary'
  return isStubText(message) ? 'stubs' : undefined
}

export class Rewrites {
  readonly all: Rewrite[] = []
  /** Those that no request has followed yet. */
  private unsent: Rewrite[] = []
  private progress: Progress = { requests: 0, perToken: 0 }
  /** Tokens that the rewrites in force keep out, and what the digests of all folds have cost. */
  private keptOut = 0
  private digestCost = 0
  /** Whether a `now` has succeeded since the last request. */
  private asked = false
  private readonly history: History

  constructor(history: History) {
    this.history = history
  }

  /** What a rewrite has saved so far. Each request's saving is shared out by the tokens that each keeps out. */
  savingOf(rewrite: Rewrite): { readonly requests: number; readonly tokens: number; readonly money: number } {
    const { from = this.progress, to = this.progress } = rewrite
    const requests = to.requests - from.requests
    return { requests, tokens: requests * gainOf(rewrite), money: (to.perToken - from.perToken) * gainOf(rewrite) }
  }

  /** Call it before the history takes in the fact. */
  replacing(fact: Replace, record: PacketRecord | undefined, figures: Figures, profile: Config): void {
    const kind = kindOf(fact)
    if (!kind) return
    const { scale } = this.history
    const nodes = this.history.replacedBy(fact)
    const continues = this.unsent.at(-1)?.kind === kind && (kind === 'stubs' || fact.message.kind === 'marker')
    const rewrite = continues ? this.unsent.at(-1)! : this.begin(kind, fact)
    if (!continues && kind === 'stubs') rewrite.why = this.whyStubs(fact.time, figures, profile)
    for (const node of nodes) if (node.index >= 0) rewrite.removed.push(node.index)
    rewrite.after -= Math.round((tokensOf(nodes) - fact.message.tokens) * scale)
    if (!record) return
    rewrite.why = record.reason ?? 'unknown'
    rewrite.digestCost = Math.max(0, record.usage.cost - this.digestCost)
    this.digestCost += rewrite.digestCost
  }

  /** Call it for every fact, with the figures before and after it. */
  added(fact: Fact, figures: Figures, { saving: after }: Figures): void {
    const before = figures.saving
    this.asked ||= commandDone(figures, fact)?.verb === 'now'
    // The log names a new model only after the stubs that its empty cache allowed.
    if (fact.type === 'header' && before.route && !sameRoute(before.route, fact.route)) {
      for (const rewrite of this.unsent) {
        if (rewrite.kind === 'stubs' && ['unknown', 'ceiling'].includes(rewrite.why)) rewrite.why = 'switch'
      }
    }
    if (fact.type !== 'append' || fact.message.kind !== 'assistant') return
    this.requested(after.nativeCost - before.nativeCost - (after.cost - before.cost))
  }

  private begin(kind: Rewrite['kind'], { message, time }: Replace): Rewrite {
    const { turn, size } = this.history
    const sizes = { removed: [], before: size, after: size }
    const rewrite: Rewrite = { kind, id: message.id, turn, time, why: 'unknown', ...sizes, digestCost: 0, missCost: 0 }
    if (kind === 'summary') {
      for (const earlier of this.all) earlier.to ??= this.progress
      for (const earlier of this.unsent) earlier.from = this.progress
      this.keptOut = 0
      this.unsent = []
    } else {
      this.unsent.push(rewrite)
    }
    this.all.push(rewrite)
    return rewrite
  }

  private whyStubs(time: number | undefined, { saving, settings }: Figures, profile: Config): Why {
    const config = withSettings(profile, settings)
    const { route, traffic, size, window } = this.history
    if (this.asked) return 'asked'
    if (config.mode === 'always') return 'always'
    if (hasNoCache(saving, route, config)) return 'no-cache'
    const pauseMs = (time ?? NaN) - (traffic.latest?.time ?? NaN)
    if (pauseMs > lifetimeOf(saving, route, config)) return 'pause'
    return size > NEAR_CEILING_SHARE * limitsOf(config, window).ceiling ? 'ceiling' : 'unknown'
  }

  private requested(saved: number): void {
    const [first] = this.unsent
    for (const rewrite of this.unsent) {
      rewrite.from = this.progress
      this.keptOut += gainOf(rewrite)
    }
    if (first) first.missCost = Math.max(0, -saved)
    // A loss straight after a rewrite is that rewrite's cost, and is not shared out.
    const shared = first ? Math.max(0, saved) : saved
    const perToken = this.progress.perToken + (this.keptOut > 0 ? shared / this.keptOut : 0)
    this.progress = { requests: this.progress.requests + 1, perToken }
    this.unsent = []
    this.asked = false
  }
}
