import { formatLive, formatScripted } from './report.ts'
import { scenarios } from './scenarios.ts'
import { runScripted } from './scripted.ts'

/** The output of `npm run bench -- --continuity`. */
export async function continuity({ live, yes, limit, json }, progress) {
  const chosen = scenarios().slice(0, limit)
  if (!live) {
    const results = await runScripted(chosen, progress)
    return json ? JSON.stringify(results, null, 2) : formatScripted(results)
  }
  // Only a live run needs DSH's real adapters, which are slow to load.
  const { runAllLive } = await import('./live.ts')
  const results = await runAllLive(chosen, { yes }, progress)
  return json ? JSON.stringify(results, null, 2) : formatLive(results)
}
