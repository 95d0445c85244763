/** Where a credential stands in a text. It never holds a line break, so hiding it keeps every line in its place. */
export interface Finding {
  readonly from: number
  readonly to: number
  /** Whether the same characters are a credential wherever else they stand. `admin` is one only after `password=`. */
  readonly distinctive: boolean
}

/** What stands in a credential's place. */
export const HIDDEN = '[credential]'

/** `text` with `HIDDEN` in place of each finding. Findings may overlap, and come in any order. */
export function hide(text: string, findings: readonly Finding[]): string {
  let hidden = ''
  let done = 0
  for (const { from, to } of findings.toSorted((a, b) => a.from - b.from)) {
    if (from >= done) hidden += text.slice(done, from) + HIDDEN
    done = Math.max(done, to)
  }
  return hidden + text.slice(done)
}

/** The stretch of `text` from `from` to `to`, less whatever the findings cover of it. */
export function hideInPart(text: string, findings: readonly Finding[], from: number, to: number): string {
  const within = findings.filter(finding => finding.to > from && finding.from < to)
  const moved = within.map(finding => ({ ...finding, from: Math.max(0, finding.from - from), to: finding.to - from }))
  return hide(text.slice(from, to), moved)
}

/** The finding for `value`, which is the last thing that `match` holds. */
export function endOf(match: RegExpExecArray, value: string, distinctive: boolean): Finding {
  const from = match.index + match[0].lastIndexOf(value)
  return { from, to: from + value.length, distinctive }
}

/** Like `matchAll`, which copies its pattern at each call: on a short text that takes longer than the search. */
export function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = []
  pattern.lastIndex = 0
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match)
  return matches
}
