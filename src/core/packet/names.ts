import type { Action } from '../conversation/actions.ts'
import type { Work } from './work-state.ts'

const WORD = /\/?[A-Za-z_][\w./-]{6,200}\w/g
const NAME_LIKE = /\w[_/.]\w|[a-z][A-Z]/
const SCANNED_CHARS = 60_000
/** Names are taken from the output of this many steps, and from no more text than this. */
const OUTPUT_STEPS = 150
const OUTPUT_CHARS = 800_000

/** The paths and identifiers in `text`. */
export function namesIn(text: string): string[] {
  return (text.slice(0, SCANNED_CHARS).match(WORD) ?? []).filter(word => NAME_LIKE.test(word))
}

function strings(value: unknown, depth: number = 0): string[] {
  if (typeof value === 'string') return [value]
  return typeof value === 'object' && value !== null && depth < 4
    ? Object.values(value).flatMap(item => strings(item, depth + 1))
    : []
}

export interface Use {
  /** How much the model has lately used the name in what it said and did. */
  heat: number
  /** How likely it is to need the name again. */
  score: number
  /** The latest call that met it, in a file if any did. */
  home: Action
}

/**
 * The names that the conversation has met in its tool calls and their output. One that the model used fades
 * slowly; one that it was only shown counts most for a few steps, and then fades fast. The weights are from the benchmark.
 */
export function namesInUse({ actions, steps, log }: Work): Map<string, Use> {
  const uses = new Map<string, Use>()
  const meet = (name: string, action: Action, heat: number, score: number): void => {
    const use = uses.get(name) ?? { heat: 0, score: 0, home: action }
    use.heat += heat
    use.score += score
    if (action.effect && !use.home.effect) use.home = action
    uses.set(name, use)
  }
  let chars = OUTPUT_CHARS
  for (const action of actions.toReversed()) {
    const age = steps - action.node.step
    const recency = 1 / (1 + age / 40)
    for (const name of new Set(strings(action.args).flatMap(namesIn))) meet(name, action, 1 / (1 + age / 8), recency)
    chars -= Math.min(SCANNED_CHARS, action.output.length)
    if (age > OUTPUT_STEPS || chars < 0) continue
    const shown = new Set(namesIn(action.output))
    // A name in a short output was looked for. One in a long output was only passed.
    const weight = (2.5 * Math.min(1, 30 / shown.size) ** 0.2) / (1 + age / 8)
    for (const name of shown) meet(name, action, 0, weight)
  }
  for (const node of log.slice(-300)) {
    if (node.kind !== 'assistant' && node.kind !== 'words') continue
    const age = steps - node.step
    for (const name of new Set([...namesIn(node.text), ...namesIn(node.reasoning)])) {
      const use = uses.get(name)
      if (use) meet(name, use.home, 1 / (1 + age / 8), 0.7 / (1 + age / 40))
    }
  }
  return uses
}
