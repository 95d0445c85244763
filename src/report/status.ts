import type { Unpriced } from '../core/cost/prices.ts'
import { count, inline } from '../core/text/text.ts'
import type { Stats, Status } from './shapes.ts'
import { duration, short } from './units.ts'

/** Each completes "No cost is shown, because". */
export const NO_COST_REASONS: Readonly<Record<Unpriced | 'unreported', string>> = {
  local: 'this conversation has used a local endpoint, which has no price per token',
  subscription: 'this conversation has used a subscription, which has no price per token',
  free: 'this conversation has used a free model',
  unknown: 'this conversation has used a route whose price is not known; `prices` in the config can give it',
  unreported: 'the provider does not report its usage or its cache hits',
}

function describeMoney({ netSaving, noCostBecause, prices }: Stats['stats']): string {
  if (netSaving === null) return `No cost is shown, because ${noCostBecause}.`
  const net = `${netSaving < 0 ? 'extra cost' : 'saving'}: $${Math.abs(netSaving).toFixed(4)}`
  return `Estimated net ${net}, at ${prices.name} prices (${prices.source}).`
}

/** The reply to the bare command. */
export function describeStatus(
  status: Status,
  { stats, recovery, config, problems }: Stats,
  lifetimeMs: number,
): string {
  const { requestTokens, ceilingTokens, observedWindow, foldingPreventedBy } = status
  const size = `The request is ${short(requestTokens)} tokens, and the ceiling is ${short(ceilingTokens)}.`
  const lines = [`${config.enabled ? 'On' : 'Off'}. ${size}`]
  if (observedWindow) {
    const refused = `The provider has refused requests of ${short(observedWindow)} tokens`
    lines.push(`${refused}, so that is taken as the window until DSH restarts.`)
  }

  const rewrites = `${count(stats.folds, 'fold')} and ${count(stats.stubs, 'stub')}`
  const removed = short(stats.removedPerRequest)
  const cache = stats.noCache ? 'no cache, since no hit has been reported' : `cache lifetime ${duration(lifetimeMs)}`
  const settings = `mode ${config.mode}, keep ${config.keepTurns}, ${cache}`
  lines.push(
    `${rewrites} keep ${removed} tokens out of each request: ${short(stats.savedTokens)} so far.`,
    describeMoney(stats),
    `Digests: ${status.authoritativeDigests} by the model, ${status.pendingDigests} pending.`,
    `Stubs: ${settings}. Fetched again: ${recovery.refetches}.`,
  )

  const { messages, tokens } = status.systemUpdates
  if (messages > 0) {
    const held = `Each request holds ${count(messages, 'update')} to the system prompt, of ${short(tokens)} tokens`
    lines.push(`${held}. Folds leave these in place, and /compact merges them.`)
  }

  const guarded = recovery.tools.filter(entry => entry.protected).map(entry => inline(entry.tool, 60))
  if (guarded.length > 0) lines.push(`Protected from stubs: ${guarded.join(', ')}.`)
  if (foldingPreventedBy && !problems.includes(foldingPreventedBy)) {
    lines.push(`Nothing folds, because ${foldingPreventedBy}.`)
  }
  return [...lines, ...problems.map(problem => `Note: ${problem}`)].join('\n')
}
