import { hash } from 'node:crypto'

const START = Date.UTC(2026, 0, 5, 9)
/** Longer than a scripted side reply takes, so that no arm is judged on a summary that has yet to arrive. */
const STEP_MS = 120_000

/** A scenario as a transcript. It ends with the question, and an answer that says nothing. */
export function recordsOf({ turns, question }) {
  const records = []
  let t = START
  for (const { user, calls, answer, reasoning = '…' } of [...turns, { user: question, calls: [], answer: '…' }]) {
    records.push({ t, role: 'user', text: user })
    // Ids come from the call, so a chore is the same message in every scenario and is counted once.
    const idOf = ({ tool, args }) => `call_${hash('sha1', tool + JSON.stringify(args)).slice(0, 16)}`
    if (calls.length > 0) {
      t += STEP_MS
      const made = calls.map(call => ({ id: idOf(call), name: call.tool, arguments: JSON.stringify(call.args) }))
      records.push({ t, role: 'assistant', reasoning, calls: made })
    }
    for (const call of calls) {
      records.push({ t, role: 'tool', id: idOf(call), text: call.result, isError: call.isError })
    }
    t += STEP_MS
    records.push({ t, role: 'assistant', text: answer })
  }
  return records
}
