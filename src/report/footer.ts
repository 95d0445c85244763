import type { Config } from '../core/config/config.ts'
import { withSettings } from '../core/log/command.ts'
import { MINUTE } from '../core/policy/cost/prices.ts'
import { lifetimeOf } from '../core/policy/cost/saving.ts'
import type { Figures } from '../core/state/figures.ts'
import type { Halt, Problem } from '../core/state/problems.ts'
import type { Phrases } from './phrases/catalog.ts'

/** Nobody would call a longer wait "the next pause". */
const LONGEST_PAUSE_MS = 60 * MINUTE

/** What only the whole conversation tells. The host's projection of the figures goes without it. */
interface Details {
  readonly waitingTokens: number
  readonly refetches: number
  readonly isDearer: boolean
}

function headline(t: Phrases, { saving }: Figures, config: Config, details: Details | undefined): string {
  // The figures lack what digests have cost, so without the details nothing is called a saving.
  const sum = details && (details.isDearer ? t.footer.dearer : t.footer.saved(saving.saved))
  if (saving.removed > 0) return [t.footer.smaller(saving.removed), sum].filter(Boolean).join(' · ')
  const expiresSoon = lifetimeOf(saving, saving.route ?? undefined, config) <= LONGEST_PAUSE_MS
  const waiting = config.mode === 'cold' && expiresSoon ? (details?.waitingTokens ?? 0) : 0
  return waiting > 0 ? t.footer.atNextPause(waiting) : t.footer.on
}

/** The footer as far as the log tells it, or '' when it is hidden. */
export function footerOf(t: Phrases, figures: Figures, profile: Config, details?: Details): string {
  if (!profile.enabled || !profile.showStatus) return ''
  if (figures.settings.off) return `🥗 ${t.footer.off}`
  const config = withSettings(profile, figures.settings)
  const refetches = details?.refetches ?? 0
  const signs = [refetches > 0 && `↺${refetches}`, config.mode === 'always' && t.footer.modeAlways]
  return ['🥗', headline(t, figures, config, details), ...signs.filter(Boolean)].join(' ')
}

/** The warning after the footer, for problems that the log does not record. */
export function noticeOf(t: Phrases, problems: readonly (Halt | Problem)[], holding: boolean): string {
  if (holding) return ` ${t.footer.holding}`
  if (problems.some(problem => problem.kind === 'unknown-format')) return ` ${t.footer.unknownFormat}`
  const differs = problems.find(problem => problem.kind === 'host-differs')
  if (differs) return ` ${t.footer.paused(differs.finding.name)}`
  if (problems.some(problem => problem.kind === 'digests')) return ` ${t.footer.digestsFailing}`
  return problems.length > 0 ? ` ${t.footer.attention}` : ''
}
