import type { Action } from '../log/actions.ts'
import type { Work } from './work.ts'

const WORD = /\/?[A-Za-z_][\w./-]{6,200}\w/g
const NAME_LIKE = /\w[_/.]\w|[a-z][A-Z]/

/** A URL is listed whole elsewhere, and the letter of an escape such as `\n` is no part of the word after it. */
const NOT_NAMES = /:\/\/[^\s"'<>)\]]*|\\[nrt](?=[A-Z])/g
/** The keys of JSON that a tool printed are the fields of someone's API, and few of them are ever needed. */
const JSON_KEY = /"\w{1,80}" ?:/g

/** These bound the time that a fold takes: what is scanned of one text, of all output, and of what was said. */
const SCANNED_CHARS = 60_000
const OUTPUT_CHARS = 800_000
const OUTPUT_STEPS = 150
const TALK_MESSAGES = 300

/** The age in steps at which a name counts half. One that the model used comes back later than one it was shown. */
const HALF_STEPS = { used: 40, shown: 8, heat: 8 }
/** What a name that was just shown counts for, beside one that was just used: it is about to be acted on. */
const SHOWN_WEIGHT = 2.5
/** In an output of more names than this, each counts less by this power: they were only passed, not looked for. */
const CROWD = { names: 30, power: 0.2 }

/** The paths and identifiers in `text`. */
export function namesIn(text: string): string[] {
  const scanned = text.slice(0, SCANNED_CHARS).replace(NOT_NAMES, ' ')
  return (scanned.match(WORD) ?? []).filter(word => NAME_LIKE.test(word))
}

function strings(value: unknown, depth: number = 0): string[] {
  if (typeof value === 'string') return [value]
  if (typeof value !== 'object' || value === null || depth >= 4) return []
  return Object.values(value).flatMap(item => strings(item, depth + 1))
}

export interface Use {
  /** How much the model has lately used the name in what it said and did. */
  heat: number
  /** How likely it is to need the name again. */
  score: number
  /** The latest call that met it, in a file if any did. */
  home: Action
}

/** 1 for what is new, and a half at the age of `halfSteps`. */
export function fading(age: number, halfSteps: number): number {
  return 1 / (1 + age / halfSteps)
}

/** The names that the conversation has met in its tool calls and their output. */
export function namesInUse({ actions, steps, log }: Work): Map<string, Use> {
  const uses = new Map<string, Use>()
  const meet = (name: string, action: Action, heat: number, score: number): void => {
    const use = uses.get(name) ?? { heat: 0, score: 0, home: action }
    use.heat += heat
    use.score += score
    if (action.effect && !use.home.effect) use.home = action
    uses.set(name, use)
  }

  let charsLeft = OUTPUT_CHARS
  for (const action of actions.toReversed()) {
    const age = steps - action.node.step
    const used = new Set(strings(action.args).flatMap(namesIn))
    for (const name of used) meet(name, action, fading(age, HALF_STEPS.heat), fading(age, HALF_STEPS.used))

    charsLeft -= Math.min(SCANNED_CHARS, action.output.length)
    if (age > OUTPUT_STEPS || charsLeft < 0 || action.inProgram) continue
    const output = action.output.slice(0, SCANNED_CHARS)
    const shown = new Set(namesIn(action.effect ? output : output.replace(JSON_KEY, ' ')))
    const prominence = Math.min(1, CROWD.names / shown.size) ** CROWD.power
    for (const name of shown) meet(name, action, 0, SHOWN_WEIGHT * prominence * fading(age, HALF_STEPS.shown))
  }

  const talk = log.slice(-TALK_MESSAGES).filter(node => node.kind === 'assistant' || node.kind === 'words')
  for (const { step, text, reasoning } of talk) {
    const age = steps - step
    for (const name of new Set([...namesIn(text), ...namesIn(reasoning)])) {
      const use = uses.get(name)
      if (use) meet(name, use.home, fading(age, HALF_STEPS.heat), fading(age, HALF_STEPS.used))
    }
  }
  return uses
}
