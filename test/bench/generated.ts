import { filler, prose } from '../support/text.ts'
import { converse } from './made-up/agent.ts'

export { longTranscript } from './long-transcript.ts'

/**
 * Shaped after real DSH logs on DeepSeek: 50 to 120 steps, peaks of 85k to 260k tokens, and by characters 42%
 * reasoning, 45% results and 9% arguments. Each goes on until the turn that reaches `steps` is over.
 * `reasoningChars` is the mean for a step.
 */
const CONVERSATIONS = [
  { name: 'shop', steps: 50, reasoningChars: 1800, functionsPerFile: 15 },
  { name: 'clinic', steps: 56, reasoningChars: 2200, functionsPerFile: 14 },
  { name: 'library', steps: 64, reasoningChars: 1800, functionsPerFile: 14 },
  { name: 'warehouse', steps: 74, reasoningChars: 2200, functionsPerFile: 16 },
  { name: 'campus', steps: 84, reasoningChars: 1900, functionsPerFile: 19 },
  { name: 'travel', steps: 96, reasoningChars: 2200, functionsPerFile: 21 },
  { name: 'factory', steps: 110, reasoningChars: 2900, functionsPerFile: 27 },
]

function eightTurns() {
  return Array.from({ length: 8 }, (_, turn) => [
    { t: Date.UTC(2026, 0, 5, 0, turn), role: 'user', text: prose(22_000, turn) },
    { t: Date.UTC(2026, 0, 5, 0, turn, 20), role: 'assistant', text: filler(40, turn) },
  ]).flat()
}

/** The transcripts used when none is given. The same on every run. */
export function generatedSet() {
  return [
    ...CONVERSATIONS.map((shape, at) => ({ name: shape.name, records: converse({ ...shape, seed: at + 1 }) })),
    { name: 'eight-turns-forced', records: eightTurns(), config: { activationThresholdTokens: 0 } },
  ]
}
