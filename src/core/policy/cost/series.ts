export type Mark = 'fold' | 'stubs'

/** One request in the chart of sizes. */
export interface Point {
  readonly step: number
  readonly sent: number
  /** What the request would have been without us. */
  readonly native: number
  readonly mark: Mark | null
}

/** About one for each pixel of the panel's chart. */
const MAX_POINTS = 300
/** More marks than this would crowd out the line between them. */
const MAX_MARKS = MAX_POINTS / 8

/** Halves a full series, keeping its ends, its marks and the peak before each. */
function thinned(points: readonly Point[]): readonly Point[] {
  const spacing = (2 * points.at(-1)!.step) / MAX_POINTS
  const keepMarks = points.filter(point => point.mark).length < MAX_MARKS
  let nextStep = 0
  return points.filter((point, at) => {
    const marked = keepMarks && (point.mark ?? points[at + 1]?.mark)
    if (point.step < nextStep && !marked) return false
    nextStep = point.step + spacing
    return true
  })
}

export function withPoint(points: readonly Point[], point: Point): readonly Point[] {
  return [...(points.length < MAX_POINTS ? points : thinned(points)), point]
}
