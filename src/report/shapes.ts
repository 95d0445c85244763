/**
 * The data that leaves the plugin as JSON. The fields of `Status` and `Stats` are documented, so they only ever grow.
 */
import type { Config, Price } from '../core/config/config.ts'
import type { History } from '../core/log/history.ts'
import type { Route } from '../core/log/message.ts'
import type { ToolCount } from '../core/log/refetches.ts'
import type { SideUsage } from '../core/notes/stored.ts'
import type { Point } from '../core/policy/cost/series.ts'
import type { Stretch } from '../core/text/stretches.ts'
import type { ItemView } from '../core/view/items.ts'
import type { Opening } from '../core/view/opening.ts'
import type { OriginalView } from '../core/view/original.ts'
import type { PinsView } from '../core/view/pins.ts'
import type { RecalledView } from '../core/view/recalled.ts'
import type { RequestView } from '../core/view/request.ts'
import type { MessageView } from '../core/view/words.ts'
import type { Both } from './phrases/both.ts'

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
  readonly systemUpdates: History['systemUpdates']
  readonly requestTokens: number
  readonly ceilingTokens: number
  /** Set where the provider has twice refused a request that its declared window allows. */
  readonly observedWindow: number | null
  readonly coveredSurfaceNodes: number
  readonly stubs: number
  /** The refs that the user has hidden from the model. */
  readonly hidden: readonly string[]
  readonly problems: readonly string[]
}

/** What `GET /context-diet/stats` returns. Money is in US dollars. */
export interface Stats {
  readonly session: string
  readonly config: Config
  readonly stats: {
    /** The size of a request made now. */
    readonly requestTokens: number
    readonly removedPerRequest: number
    readonly savedTokens: number
    readonly waitingTokens: number
    readonly folds: number
    readonly passes: number
    readonly stubs: number
    /** Of those, the folds since another compactor's summary, and the stubs that no fold has taken since. */
    readonly foldsInForce: number
    readonly stubsInView: number
    /** The turn of such a summary, while the request holds it. */
    readonly compactedInTurn: number | null
    /** Side requests included. All three are null where `noCostBecause` gives a reason. */
    readonly cost: number | null
    readonly nativeCost: number | null
    readonly netSaving: number | null
    readonly noCostBecause: string | null
    readonly side: SideUsage
    /** The current route's. `pricedAt` names those of all routes that the sums cover. */
    readonly prices: Price & { readonly name: string; readonly source: string }
    readonly pricedAt: string
    /** Whether the route is planned for as having no cache. */
    readonly noCache: boolean
    readonly ceiling: number
    readonly activation: number
    readonly points: readonly Point[]
  }
  readonly recovery: { readonly refetches: number; readonly tools: readonly ToolCount[] }
  readonly charsPerToken: number
  /** The visible text: the projection's, then `notice`. */
  readonly footer: string
  /** What the footer says that no event in the log shows. */
  readonly notice: string
  readonly problems: readonly string[]
  readonly account: Account
  readonly digesting: boolean
  /** Stands for what is going on that the log does not show. It is empty when nothing is, and nothing is about to. */
  readonly activity: string
}

/** One conversation's state in plain sentences. Status, `show`, the panel and the tab all say these, and no others. */
export interface Account {
  /** What the model still has, and what it does not. */
  readonly has: readonly string[]
  /** What is under way. */
  readonly doing: readonly string[]
  /** What the person should change. */
  readonly attention: readonly string[]
  /** The saving or the loss, and then what that figure rests on. */
  readonly saving: readonly string[]
  /** Which switch has stopped all shrinking, if any has. `halted` is for any other cause. */
  readonly stoppedBy: 'off' | 'disabled' | 'halted' | null
}

/** What the host pushes to the browser as the log grows. The footer needs nothing else. */
export interface Pushed {
  readonly revision: number
  readonly text: Both<{ readonly footer: string; readonly title: string; readonly notLoaded: string }>
}

export interface SearchView {
  readonly hits: readonly {
    readonly citation: string
    /** For a command's reply, with the turn. The tab shows the next three in its place. */
    readonly origin: string
    readonly speaker: string
    readonly source: Opening
    /** The title of the conversation, if it is another. */
    readonly elsewhere: string | null
    readonly snippet: string
    readonly marks: readonly Stretch[]
    /** Whether it is a tool's call or output, whose layout matters. */
    readonly isCode: boolean
    /** What has since become of what it says, as the model is told. */
    readonly later: readonly string[]
    readonly inView: boolean
    /** Of the passage, if it can be pinned. */
    readonly pinLength: number | null
  }[]
  /** The pinned notes that match. */
  readonly pins: readonly string[]
  readonly remarks: readonly string[]
}

export interface MemoryView {
  readonly remembered: readonly string[]
  /** Why the file could not be read, if so. */
  readonly problem: string | null
  /** The workspace's switch, and how many other conversations it has. */
  readonly isOn: boolean
  readonly others: number
}

/** One of DSH's models, as `GET /context-diet/models` lists them for the settings. */
export type ModelChoice = Route & { readonly name: string }

/** The saving over all conversations. */
export interface Totals {
  readonly conversations: number
  readonly savedTokens: number
  /** In dollars, over all but the `unpriced` ones. */
  readonly cost: number
  readonly nativeCost: number
  readonly unpriced: number
  readonly unread: number
  /** Set while stored conversations are still being read. */
  readonly activity: string
}

/** By name, what `GET /context-diet/view/<name>` returns. Only our own client reads these. */
export interface Views {
  readonly request: RequestView & { readonly ceiling: number; readonly next: readonly string[] }
  readonly words: { readonly messages: readonly MessageView[] }
  readonly items: { readonly items: readonly ItemView[] }
  readonly recalled: { readonly passages: readonly RecalledView[] }
  readonly pins: PinsView
  readonly memory: MemoryView
  readonly search: SearchView | Refused
  readonly original: OriginalView | Refused
}

/** The person's input made no sense. That is an answer, and no failure to be retried. */
export interface Refused {
  readonly refused: string
}
