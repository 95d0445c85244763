import type { Config, Price } from '../core/config.ts'
import type { SystemUpdates } from '../core/conversation/system-updates.ts'
import type { Point } from '../core/cost/series.ts'
import type { SideUsage } from '../core/digest/stored.ts'
/** The data that leaves the plugin as JSON. Its fields are documented, so they only ever grow. */
import type { ToolCount } from '../core/stub/refetches.ts'

/** What `context_steady_status` returns. */
export interface Status {
  readonly activated: boolean
  /** Why nothing can be folded, naming the config key if one is the cause. */
  readonly foldingPreventedBy: string | null
  readonly digests: number
  readonly authoritativeDigests: number
  readonly pendingDigests: number
  readonly restoredDigests: number
  readonly lastDigestError: string | null
  readonly sidecarAvailable: boolean
  readonly checkpoint: { readonly spans: number; readonly through: string | null }
  readonly packetOnSurface: boolean
  readonly packetTokens: number
  readonly packetBudget: number
  readonly surfaceNodes: number
  readonly surfaceTokens: number
  /** System messages after the first, which no fold removes. They are part of `requestTokens`. */
  readonly systemUpdates: SystemUpdates
  readonly requestTokens: number
  readonly ceilingTokens: number
  /** Set where the provider has twice refused a request that its declared window allows. */
  readonly observedWindow: number | null
  readonly coveredSurfaceNodes: number
  readonly stubs: number
  readonly problems: readonly string[]
}

/** What `GET /context-diet/stats` returns. Money is in US dollars. */
export interface Stats {
  readonly session: string
  readonly config: Config
  readonly stats: {
    readonly removedPerRequest: number
    readonly savedTokens: number
    readonly waitingTokens: number
    readonly folds: number
    readonly passes: number
    readonly stubs: number
    /** Side requests included. All three are null where `noCostBecause` gives a reason. */
    readonly cost: number | null
    readonly nativeCost: number | null
    readonly netSaving: number | null
    readonly noCostBecause: string | null
    readonly side: SideUsage
    readonly prices: Price & { readonly name: string; readonly source: string }
    /** Whether the route is planned for as having no cache. */
    readonly noCache: boolean
    readonly ceiling: number
    readonly points: readonly Point[]
  }
  readonly recovery: { readonly refetches: number; readonly tools: readonly ToolCount[] }
  readonly charsPerToken: number
  /** The visible text: the projection's, then `notice`. */
  readonly footer: string
  /** What the footer says that no event in the log shows. */
  readonly notice: string
  readonly problems: readonly string[]
  readonly digesting: boolean
  /** Stands for what is going on that the log does not show. It is empty when nothing is, and nothing is about to. */
  readonly activity: string
}
