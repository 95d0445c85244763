import type { History } from '../log/history.ts'

/** Whether the request holds a text, wherever in it and however it is laid out. */

/** A passage is in view if two of its start, middle and end are, each of this many characters. */
const PROBE_CHARS = 40

/** Without what differs between two copies of a text: spacing, escapes, emphasis and line numbers. */
export function squeezed(text: string): string {
  return text.replace(/\\[nrt]|\d{1,7}(?:: |→|\t)|[\s\\*`]+/g, '')
}

export function isRepeated(passage: string, view: string): boolean {
  const text = squeezed(passage)
  const last = Math.max(0, text.length - PROBE_CHARS)
  const probes = [0, last >> 1, last].map(at => text.slice(at, at + PROBE_CHARS))
  return probes.filter(probe => view.includes(probe)).length >= 2
}

export function viewOf({ surface }: History): string {
  return squeezed(surface.flatMap(node => [node.text, ...node.calls.map(call => call.arguments)]).join(''))
}
