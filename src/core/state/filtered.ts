import type { History } from '../log/history.ts'
import { resultRef, turnRef } from '../log/refs.ts'
import { describeError } from '../text/text.ts'
import type { Problem } from './problems.ts'

/** Providers have no common code for a filter, so any request that they call invalid may have met one. */
const FILTERED = /INVALID_REQUEST|content|filter|policy|safety|moderat|sensitive/i

/** The problem, if the latest turn failed in a way that hiding something may cure. */
export function refusalOf(history: History): Problem[] {
  const { failure, surface, hidden, credentials } = history
  if (!failure || hidden.inView.size > 0 || !FILTERED.test(`${failure.code} ${failure.message}`)) return []
  // All that the provider has answered was acceptable to it.
  const unanswered = surface.filter(node => !history.seen(node) && !node.rewritten)
  const [largest] = unanswered.filter(node => node.kind === 'result').sort((a, b) => b.chars - a.chars)
  const prompt = unanswered.find(node => node.kind === 'words')
  const suspect = largest ? resultRef(largest.id) : prompt && turnRef(prompt.turn)
  return suspect ? [{ kind: 'refused', message: describeError(credentials.redact(failure.message)), suspect }] : []
}
