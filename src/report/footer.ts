import type { Config } from '../core/config.ts'
import { withSettings } from '../core/conversation/command.ts'
import { waitingTokens } from '../core/conversation/figures.ts'
import type { Figures } from '../core/conversation/figures.ts'
import type { Halt, Problem } from '../core/conversation/problems.ts'
import { countRefetches } from '../core/stub/refetches.ts'
import { short } from './units.ts'

function headline(figures: Figures, config: Config): string {
  const { removed, saved } = figures.saving
  if (removed > 0) return `−${short(removed)} /req · ${short(saved)} saved`
  const waiting = config.mode === 'cold' ? waitingTokens(figures, config) : 0
  return waiting > 0 ? `−${short(waiting)} at the next pause` : 'on'
}

/** The footer as far as the log tells it, or '' when it is hidden. */
export function footerOf(figures: Figures, profile: Config): string {
  const config = withSettings(profile, figures.settings)
  if (!config.enabled || !config.showStatus) return ''
  const refetches = countRefetches(figures.refetches)
  const signs = [refetches > 0 && `↺${refetches}`, config.mode === 'always' && '⚠ mode always']
  return ['🥗', headline(figures, config), ...signs.filter(Boolean)].join(' ')
}

/** The warning after the footer, for problems that the log does not record. */
export function noticeOf(problems: readonly (Halt | Problem)[], holding: boolean): string {
  if (holding) return ' ⏳ at the size limit, so waiting for a digest'
  if (problems.some(problem => problem.kind === 'unknown-format')) return ' ⚠ unknown log format'
  const differs = problems.find(problem => problem.kind === 'host-differs')
  if (differs) return ` ⚠ paused: self-check failed on ${differs.finding.name}`
  return problems.some(problem => problem.kind === 'digests') ? ' ⚠ digests failing' : ''
}
