import { withSettings } from '../command.ts'
import type { Config } from '../config.ts'
import { closedGates } from '../gates.ts'
import { sum } from '../message.ts'
import { STUB_TOKENS } from '../stub.ts'
import { short } from '../text.ts'
import { rulesOf } from './tally.ts'
import type { Tally } from './tally.ts'

/** Tokens that the next stub pass would remove. */
export function waitingTokens(tally: Tally, config: Config): number {
  const rules = rulesOf(tally, config)
  const waiting = tally.recovery.results.filter(result => closedGates(result, rules).length === 0)
  return Math.round(sum(waiting, result => Math.max(0, result.tokens - STUB_TOKENS)) * tally.bill.reported / tally.bill.estimated)
}

export function refetches(tally: Tally): number {
  return sum(tally.recovery.tools, entry => entry.refetched)
}

/** The footer as far as the log tells it, or '' when it is hidden. */
export function footerOf(tally: Tally, config: Config): string {
  const { enabled, showStatus, mode } = withSettings(config, tally.settings)
  if (!enabled || !showStatus) return ''
  const { removed, saved } = tally.bill
  const waiting = mode === 'cold' && removed === 0 ? waitingTokens(tally, config) : 0
  const state = removed > 0 ? `−${short(removed)} /req · ${short(saved)} saved` : waiting > 0 ? `−${short(waiting)} at the next pause` : 'on'
  return ['🥗', state, refetches(tally) > 0 && `↺${refetches(tally)}`, mode === 'always' && '⚠ mode always'].filter(Boolean).join(' ')
}
