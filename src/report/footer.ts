import type { Config } from '../core/config.ts'
import { withSettings } from '../core/conversation/command.ts'
import { rulesOf } from '../core/conversation/figures.ts'
import type { Figures } from '../core/conversation/figures.ts'
import { sum } from '../core/conversation/message.ts'
import { closedGates } from '../core/stub/gates.ts'
import { STUB_TOKENS } from '../core/stub/text.ts'
import { short } from '../core/text/text.ts'

/** Tokens that the next stub pass would remove. */
export function waitingTokens(figures: Figures, config: Config): number {
  const rules = rulesOf(figures, config)
  const waiting = figures.refetches.results.filter(result => closedGates(result, rules).length === 0)
  return Math.round(
    (sum(waiting, result => Math.max(0, result.tokens - STUB_TOKENS)) * figures.saving.reported) /
      figures.saving.estimated,
  )
}

export function refetches(figures: Figures): number {
  return sum(figures.refetches.tools, entry => entry.refetched)
}

/** The footer as far as the log tells it, or '' when it is hidden. */
export function footerOf(figures: Figures, config: Config): string {
  const { enabled, showStatus, mode } = withSettings(config, figures.settings)
  if (!enabled || !showStatus) return ''
  const { removed, saved } = figures.saving
  const waiting = mode === 'cold' && removed === 0 ? waitingTokens(figures, config) : 0
  const state =
    removed > 0
      ? `−${short(removed)} /req · ${short(saved)} saved`
      : waiting > 0
        ? `−${short(waiting)} at the next pause`
        : 'on'
  return ['🥗', state, refetches(figures) > 0 && `↺${refetches(figures)}`, mode === 'always' && '⚠ mode always']
    .filter(Boolean)
    .join(' ')
}
