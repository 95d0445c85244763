import type { Action } from '../actions.ts'
import { estimate } from '../estimate.ts'
import { inline } from '../text.ts'
import type { Work } from './work-state.ts'

const WORD = /\/?[A-Za-z_][\w./-]{3,200}\w/g
const NAME_LIKE = /\w[_/.]\w|[a-z][A-Z]/
const SCANNED_CHARS = 40_000
const OUTPUT_STEPS = 150

/** The paths and identifiers in `text`. */
export function namesIn(text: string): string[] {
  return (text.slice(0, SCANNED_CHARS).match(WORD) ?? []).filter(word => NAME_LIKE.test(word))
}

function strings(value: unknown, depth: number = 0): string[] {
  if (typeof value === 'string') return [value]
  return typeof value === 'object' && value !== null && depth < 4 ? Object.values(value).flatMap(item => strings(item, depth + 1)) : []
}

function homeOf(action: Action): string {
  return action.effect ? inline(action.path!, 300) : `${inline(action.tool, 40)} calls`
}

export interface Names {
  /** How much the model has lately used each name in what it said and did. */
  readonly heat: ReadonlyMap<string, number>
  readonly scores: ReadonlyMap<string, number>
  readonly homes: ReadonlyMap<string, string>
}

export function namesInUse({ actions, steps, log }: Work): Names {
  const heat = new Map<string, number>()
  const scores = new Map<string, number>()
  const homes = new Map<string, string>()
  const inFile = new Set<string>()
  const bump = (map: Map<string, number>, name: string, by: number): void => void map.set(name, (map.get(name) ?? 0) + by)
  for (const action of actions) {
    const age = steps - action.node.step
    const home = homeOf(action)
    const used = new Set(strings(action.args).flatMap(namesIn))
    const shown = new Set(age <= OUTPUT_STEPS ? namesIn(action.output) : [])
    for (const name of used) bump(heat, name, 1 / (1 + age / 8))
    for (const [names, weight] of [[used, 1], [shown, 0.3]] as const) {
      for (const name of names) {
        bump(scores, name, weight / (1 + age / 60))
        if (action.effect) inFile.add(name)
        if (action.effect || !inFile.has(name)) homes.set(name, home)
      }
    }
  }
  for (const node of log.slice(-200)) {
    if (node.kind !== 'assistant' && node.kind !== 'words') continue
    for (const name of new Set([...namesIn(node.text), ...namesIn(node.reasoning)])) {
      bump(heat, name, 1 / (1 + (steps - node.step) / 8))
      if (homes.has(name)) bump(scores, name, 0.7 / (1 + (steps - node.step) / 60))
    }
  }
  return { heat, scores, homes }
}

/** The paths and symbols most in use that are not in `visible`, each under the file or tool where it was last met. */
export function nameList({ scores, homes }: Names, visible: readonly string[], budget: number): string[] {
  const shown = new Set(visible.flatMap(text => text.match(WORD) ?? []))
  const ranked = [...scores].filter(([name]) => !shown.has(name))
    .map(([name, score]) => ({ name, score, cost: estimate(name) + 1 }))
    .sort((a, b) => b.score / b.cost - a.score / a.cost)
  const groups = new Map<string, string[]>()
  let left = budget - 15
  for (const { name, cost } of ranked) {
    const home = homes.get(name)!
    const total = cost + (groups.has(home) ? 0 : estimate(home) + 3)
    if (total > left) continue
    left -= total
    groups.set(home, [...groups.get(home) ?? [], name])
  }
  const lines = [...groups].map(([home, names]) => `- ${home}: ${names.join(' ')}`)
  return lines.length > 0 ? ['Names in use, by where they were last met:', ...lines] : []
}
