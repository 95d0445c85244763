import type { History } from '../core/log/history.ts'
import { turnRef } from '../core/log/refs.ts'
import type { Notebook } from '../core/notes/items.ts'
import type { FoldBlocker } from '../core/policy/limits.ts'
import { inViewOf } from '../core/search/hits.ts'
import type { Halt, Problem } from '../core/state/problems.ts'
import { preview } from '../core/text/text.ts'
import { messagesView } from '../core/view/words.ts'
import type { Phrases } from './phrases/catalog.ts'
import { dollars, shownSaving } from './phrases/dollars.ts'
import { describeProblem } from './problems.ts'
import type { Account, Stats, Status } from './shapes.ts'

/** One conversation's state in plain sentences, and the two replies that are made of them. */

function whatItHas({ account, common }: Phrases, notebook: Notebook, stats: Stats['stats']): string[] {
  const { log, surface, hidden, queued, work } = notebook.history
  const isWhole = inViewOf(notebook.history).size === log.length && hidden.inView.size === 0
  const yours = isWhole ? [] : messagesView(notebook).filter(message => message.speaker === 'user')
  const {
    kept = [],
    clipped = [],
    out = [],
    hidden: withheld = [],
  } = Object.groupBy(yours, message => message.visibility)
  const shortened = surface.filter(node => node.kind === 'result' && node.rewritten).length
  const earlier = work.takenOver[0]?.carried
  const lines = [
    isWhole && account.whole,
    stats.foldsInForce > 0 && account.summarised,
    stats.compactedInTurn !== null && account.compacted,
    !isWhole && account.yourMessages(kept.length, clipped.length, out.length + withheld.length),
    shortened > 0 && account.shortened(shortened),
    !isWhole && account.nothingIsLost,
    hidden.refs.length > 0 && account.hidden(common.list(hidden.refs)),
    queued && account.willContinue(queued.title),
    earlier && account.continues(earlier.title),
  ]
  return lines.filter(line => typeof line === 'string')
}

/** Until something has been done, the only cost is that of our tools' descriptions, which is next to nothing. */
const hasWorked = ({ folds, passes, side }: Stats['stats']): boolean => folds + passes + side.calls > 0

function theSaving({ account, money }: Phrases, stats: Stats['stats']): string[] {
  const { cost, nativeCost, removedPerRequest, savedTokens } = stats
  if (!hasWorked(stats)) return [account.startsAt(stats.requestTokens, stats.activation)]
  const tokens = account.tokens(removedPerRequest, savedTokens)
  if (cost === null || nativeCost === null) return [tokens, money.noCost(stats.noCostBecause!)]
  const net = shownSaving(nativeCost, cost)
  const [amount, ours, native] = [Math.abs(net), cost, nativeCost].map(each =>
    dollars(each, Math.max(nativeCost, cost)),
  )
  const headline = (net < 0 ? account.lost : account.saved)(amount!, ours!, native!)
  return [
    headline,
    ...(net < 0 && removedPerRequest > 0 ? [account.repaying] : []),
    tokens,
    account.estimate(stats.pricedAt),
  ]
}

/** @param doing - what is under way, which no event in the log shows. */
export function accountOf(
  t: Phrases,
  notebook: Notebook,
  stats: Stats['stats'],
  doing: keyof Phrases['account']['doing'] | undefined,
  halt: Halt | undefined,
  problems: readonly (Problem | FoldBlocker)[],
): Account {
  const stoppedBy = halt?.kind === 'off' || halt?.kind === 'disabled' ? halt.kind : 'halted'
  const isIdle = !hasWorked(stats) && (halt ?? doing) !== undefined
  return {
    has: whatItHas(t, notebook, stats),
    doing: doing ? [t.account.doing[doing]] : [],
    attention: [...(halt ? [halt] : []), ...problems].map(problem => t.account.attention(describeProblem(t, problem))),
    saving: isIdle ? [] : theSaving(t, stats),
    stoppedBy: halt ? stoppedBy : null,
  }
}

/** The reply to the bare command: the account, and then what only somebody who tunes the plugin needs. */
export function describeStatus(
  t: Phrases,
  status: Status,
  { account, stats, recovery, config }: Stats,
  lifetimeMs: number,
): string {
  const { observedWindow, systemUpdates } = status
  const cache = stats.noCache ? t.status.noCache : t.status.cacheLifetime(t.common.duration(lifetimeMs))
  const guarded = recovery.tools.filter(entry => entry.protected).map(entry => preview(entry.tool, 60))
  const lines = [
    t.common.sentences([
      config.enabled ? t.status.on : t.status.off,
      t.status.size(stats.requestTokens, stats.ceiling),
    ]),
    t.common.sentences(account.has),
    ...account.doing,
    ...account.attention,
    t.common.sentences(account.saving),
    observedWindow && t.status.observedWindow(observedWindow),
    t.status.digests(status.authoritativeDigests, status.pendingDigests),
    t.status.stubs(config.mode, config.keepTurns, cache, recovery.refetches),
    systemUpdates.messages > 0 && t.status.systemUpdates(systemUpdates.messages, systemUpdates.tokens),
    guarded.length > 0 && t.status.protectedTools(t.common.list(guarded)),
    t.status.next,
  ]
  return lines.filter(Boolean).join('\n')
}

/** The reply to `show`: what the model has, the ref of what it has not, and the `next` lines on what goes next. */
export function describeShow(t: Phrases, { log, surface }: History, account: Account, next: readonly string[]): string {
  const inView = inViewOf({ surface })
  const gone = log.filter(node => !inView.has(node))
  const ref = gone.length > 0 ? [t.show.howToExpand(turnRef(gone[0]!.turn, gone.at(-1)!.turn))] : []
  return [...account.has, ...ref, ...account.doing, ...next, t.show.howToSteer].join('\n')
}
