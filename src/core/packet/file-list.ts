import type { Action } from '../conversation/actions.ts'
import { cite, resultRef } from '../conversation/refs.ts'
import { estimate, lineCost } from '../text/estimate.ts'
import { inline } from '../text/text.ts'
import { namesIn } from './names.ts'
import type { Use } from './names.ts'
import type { Work } from './work.ts'

const TITLE = 'Files, latest first, and the names in use that were last met in each:'

/** With less room than this, no further name is worth looking for. */
const MIN_NAME_TOKENS = 5

function fileHeadings(actions: readonly Action[]): Map<string, string> {
  const touched = actions.filter(action => action.effect && !action.failed)
  const changed = new Set(touched.filter(action => action.effect !== 'read').map(action => action.file))
  const headings = new Map<string, string>()
  for (const { path = '', file = '', node } of touched.toReversed()) {
    if (!headings.has(file)) {
      headings.set(file, `- ${changed.has(file) ? 'changed' : 'read'} ${inline(path, 300)} ${cite(resultRef(node.id))}`)
    }
  }
  return headings
}

/** The files changed and read, and the names most in use that `visible` lacks, each beside where it was met. */
export function fileList(
  { actions }: Work,
  uses: ReadonlyMap<string, Use>,
  visible: readonly string[],
  budget: number,
): string[] {
  const files = fileHeadings(actions)
  const lines = new Map<string, string[]>()
  const shown = new Set(visible.flatMap(namesIn))
  let left = budget - lineCost(TITLE)
  const add = (heading: string, name: string | undefined): void => {
    const fresh = !lines.has(heading)
    const cost = (name ? estimate(name) + 0.5 : 0) + (fresh ? lineCost(heading) : 0)
    if (cost > left) return
    left -= cost
    if (fresh) lines.set(heading, [])
    if (name) lines.get(heading)!.push(name)
    for (const part of fresh ? namesIn(heading) : []) shown.add(part)
  }

  for (const heading of files.values()) add(heading, undefined)
  const ranked = [...uses]
    .map(([name, { score, home }]) => ({ name, home, worth: score / (estimate(name) + 1) }))
    .sort((a, b) => b.worth - a.worth)
  for (const { name, home } of ranked) {
    if (left < MIN_NAME_TOKENS) break
    if (!shown.has(name)) add((home.effect && files.get(home.file!)) || `- in ${inline(home.tool, 40)} calls`, name)
  }

  const order = [...new Set([...files.values(), ...lines.keys()])].filter(heading => lines.has(heading))
  return order.length > 0 ? [TITLE, ...order.map(heading => [heading, ...lines.get(heading)!].join(' '))] : []
}
