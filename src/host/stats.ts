import type { Config, Price } from '../core/config.ts'
import { sum, tokensOf } from '../core/message.ts'
import type { SideUsage } from '../core/record.ts'
import { tariffOf } from '../core/routes.ts'
import type { Point } from '../core/tally/bill.ts'
import { footerOf, refetches, waitingTokens } from '../core/tally/footer.ts'
import type { ToolCount } from '../core/tally/recovery.ts'
import type { Conversation } from './conversation.ts'
import { dialectOf } from './dialect.ts'
import type { Plugin } from './plugin.ts'
import { problemsOf, standstill } from './status.ts'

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
    /** Side requests included. */
    readonly cost: number
    readonly nativeCost: number
    readonly netSaving: number
    readonly side: SideUsage
    readonly prices: Price & { readonly name: string }
    readonly ceiling: number
    readonly points: readonly Point[]
  }
  readonly recovery: { readonly refetches: number, readonly tools: readonly ToolCount[] }
  readonly charsPerToken: number
  /** The visible text: the projection's, then `notice`. */
  readonly footer: string
  /** What the footer says that no event in the log shows. */
  readonly notice: string
  readonly problems: readonly string[]
  readonly digesting: boolean
}

export function statsOf(plugin: Plugin, conversation: Conversation): Stats {
  const { config, digestError, header, journal: { history, ledger, tally } } = conversation
  const { bill } = tally
  const { name, price } = tariffOf(history.route, config)
  const cost = bill.cost + ledger.usage.cost
  const logged = footerOf(tally, plugin.config)
  const notice = logged === '' ? '' : !dialectOf(header.version) ? ' ⚠ unknown log format' : digestError ? ' ⚠ digests failing' : ''
  const tokens = tokensOf(history.surface) * history.scale
  return {
    session: header.id,
    config,
    stats: {
      removedPerRequest: bill.removed,
      savedTokens: bill.saved,
      waitingTokens: waitingTokens(tally, plugin.config),
      folds: bill.folds,
      passes: bill.passes,
      stubs: bill.stubs,
      cost,
      nativeCost: bill.nativeCost,
      netSaving: bill.nativeCost - cost,
      side: ledger.usage,
      prices: { name, ...price },
      ceiling: conversation.view().limits.ceiling,
      points: bill.points,
    },
    recovery: { refetches: refetches(tally), tools: tally.recovery.tools },
    charsPerToken: tokens > 0 ? Math.round(100 * sum(history.surface, node => node.chars) / tokens) / 100 : 4,
    footer: logged + notice,
    notice,
    problems: [standstill(plugin, conversation), digestError && `digests are failing: ${digestError}`, ...problemsOf(plugin, conversation)]
      .filter(problem => typeof problem === 'string'),
    digesting: conversation.digester?.running !== undefined,
  }
}
