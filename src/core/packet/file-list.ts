import { cite, resultRef } from '../log/refs.ts'
import { looksRandom } from '../text/credentials/values.ts'
import { estimate, lineCost } from '../text/estimate.ts'
import { inline } from '../text/text.ts'
import { knownFiles } from './files/known.ts'
import type { KnownFile } from './files/known.ts'
import { splitPath } from './files/paths.ts'
import { namesIn } from './names.ts'
import type { Use } from './names.ts'
import type { Work } from './work.ts'

const TITLE = 'Files, latest first, and the names in use that were last met in each:'

/** With less room than this, no further name is worth looking for. */
const MIN_NAME_TOKENS = 5
/** A name that the model has used itself comes back this many times as often as one that it was only shown. */
const USED_WEIGHT = 4
/** A name with less worth for each of its tokens is left to search, as every request would pay for it. */
const MIN_WORTH = 0.125
/** The latest files get a line each, with their whole path. The others share a line with the rest of their folder. */
const OWN_LINES = 12
/** Of the paths among the names, at most this many spell out the same folder. */
const PATHS_PER_FOLDER = 12
/** Earlier files than these are left to search. */
const MAX_FILES = 80

/** Each further use of a name says less than the one before, hence the root. */
function worthOf(name: string, { score, heat }: Use): number {
  return (Math.sqrt(score) * (heat > 0 ? USED_WEIGHT : 1)) / (estimate(name) + 1)
}

/** @param label - the file's path, or only its name. */
function describe({ changed, touched }: KnownFile, label: string): string {
  return `${changed ? 'changed' : 'read'} ${label} ${cite(resultRef(touched.action.node.id))}`
}

/** The heading of each file's line, latest first. */
function fileHeadings(work: Work): Map<string, string> {
  const files = knownFiles(work)
    .filter(known => !known.mayBeGone || work.disk.has(known.file))
    .slice(0, MAX_FILES)
  const pathOf = ({ path, touched }: KnownFile): string => inline(touched.action.node.credentials.redact(path), 300)
  const headings = new Map(files.slice(0, OWN_LINES).map(known => [known.file, `- ${describe(known, pathOf(known))}`]))
  for (const [folder, group] of Map.groupBy(files.slice(OWN_LINES), known => splitPath(pathOf(known))[0])) {
    const entries = group.map(known => describe(known, splitPath(pathOf(known))[1]))
    const heading = `- in ${folder || './'}: ${entries.join(', ')}`
    for (const { file } of group) headings.set(file, heading)
  }
  return headings
}

/**
 * The files changed and read, and the names in use that `visible` lacks, each beside where it was met.
 * It takes only what is worth its price, however large the budget.
 */
export function fileList(
  work: Work,
  uses: ReadonlyMap<string, Use>,
  visible: readonly string[],
  budget: number,
): string[] {
  const files = fileHeadings(work)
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
  // The path of a file that is not listed would pass for one that is there.
  const isPathOfUnlisted = (name: string, { file, path, effect }: Use['home']): boolean =>
    effect !== undefined && name === path && !files.has(file!)
  const ranked = [...uses]
    .map(([name, use]) => ({ name, home: use.home, worth: worthOf(name, use) }))
    .filter(({ name, home, worth }) => worth >= MIN_WORTH && !isPathOfUnlisted(name, home))
    .sort((a, b) => b.worth - a.worth)
  const repeats = new Map<string, number>()
  for (const { name, home } of ranked) {
    if (left < MIN_NAME_TOKENS) break
    // An edit can put in a password without saying that it is one.
    if (shown.has(name) || (/^\w+$/.test(name) && looksRandom(name))) continue
    const [folder] = splitPath(name)
    repeats.set(folder, (repeats.get(folder) ?? 0) + 1)
    if (folder !== '' && repeats.get(folder)! > PATHS_PER_FOLDER) continue
    add((home.effect && files.get(home.file!)) || `- in ${inline(home.tool, 40)} calls`, name)
  }

  const order = [...new Set([...files.values(), ...lines.keys()])].filter(heading => lines.has(heading))
  return order.length > 0 ? [TITLE, ...order.map(heading => [heading, ...lines.get(heading)!].join(' '))] : []
}
