import { measure } from './measure.ts'

/** What `whole` adds to `start`, a run of its first steps. Peak and prompts describe requests, and stay as they are. */
function after(start, whole) {
  const steps = start.sizes.length
  const added = key => whole[key] - start[key]
  const totals = ['cost', 'replayed', 'strict', 'tokens', 'folds', 'extraSteps', 'waiting']
  const parts = Object.entries(whole.parts).map(([part, dollars]) => [part, dollars - start.parts[part]])
  return {
    ...whole,
    ...Object.fromEntries(totals.map(key => [key, added(key)])),
    parts: Object.fromEntries(parts),
    sizes: whole.sizes.slice(steps),
    packets: whole.packets.slice(start.packets.length),
  }
}

/**
 * Like `measure`, but a fork counts only for its own steps. Those that it inherited are replayed, since they fill
 * its context, but its parent has paid for them.
 */
export async function measureOwnSteps(transcript, arm, route, progress) {
  const whole = await measure(transcript, arm, route, progress)
  const inherited = transcript.records.slice(0, transcript.inherited ?? 0)
  if (!inherited.some(record => record.role === 'assistant')) return whole
  return after(await measure({ ...transcript, records: inherited }, arm, route, progress), whole)
}
