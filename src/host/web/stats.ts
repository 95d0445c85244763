import type { Config, Price } from '../../core/config.ts'
import { sum, tokensOf } from '../../core/conversation/message.ts'
import { tariffOf } from '../../core/cost/prices.ts'
import type { Point } from '../../core/cost/saving.ts'
import type { SideUsage } from '../../core/digest/stored.ts'
import type { ToolCount } from '../../core/stub/refetches.ts'
import { footerOf, refetches, waitingTokens } from '../../report/footer.ts'
import type { Conversation } from '../conversation.ts'
import { dialectOf } from '../log/dialect.ts'
import type { Plugin } from '../plugin.ts'
import { problemsOf, standstill } from '../tools/status.ts'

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
  readonly recovery: { readonly refetches: number; readonly tools: readonly ToolCount[] }
  readonly charsPerToken: number
  /** The visible text: the projection's, then `notice`. */
  readonly footer: string
  /** What the footer says that no event in the log shows. */
  readonly notice: string
  readonly problems: readonly string[]
  readonly digesting: boolean
}

export function statsOf(plugin: Plugin, conversation: Conversation): Stats {
  const {
    config,
    digestError,
    header,
    state: { history, ledger, figures },
  } = conversation
  const { saving } = figures
  const { name, price } = tariffOf(history.route, config)
  const cost = saving.cost + ledger.usage.cost
  const logged = footerOf(figures, plugin.config)
  const notice =
    logged === '' ? '' : !dialectOf(header.version) ? ' ⚠ unknown log format' : digestError ? ' ⚠ digests failing' : ''
  const tokens = tokensOf(history.surface) * history.scale
  return {
    session: header.id,
    config,
    stats: {
      removedPerRequest: saving.removed,
      savedTokens: saving.saved,
      waitingTokens: waitingTokens(figures, plugin.config),
      folds: saving.folds,
      passes: saving.passes,
      stubs: saving.stubs,
      cost,
      nativeCost: saving.nativeCost,
      netSaving: saving.nativeCost - cost,
      side: ledger.usage,
      prices: { name, ...price },
      ceiling: conversation.situation().limits.ceiling,
      points: saving.points,
    },
    recovery: { refetches: refetches(figures), tools: figures.refetches.tools },
    charsPerToken: tokens > 0 ? Math.round((100 * sum(history.surface, node => node.chars)) / tokens) / 100 : 4,
    footer: logged + notice,
    notice,
    problems: [
      standstill(plugin, conversation),
      digestError && `digests are failing: ${digestError}`,
      ...problemsOf(plugin, conversation),
    ].filter(problem => typeof problem === 'string'),
    digesting: conversation.digester?.running !== undefined,
  }
}
