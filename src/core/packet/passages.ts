import { estimate, lineCost } from '../text/estimate.ts'
import { count, defang, fence, head } from '../text/text.ts'

/** A text that the packet repeats whole if it can. Its `title` holds its ref. */
export interface Passage {
  readonly title: string
  readonly text: string
}

/** What a fence and the line about a cut take. */
const FRAME_TOKENS = 30
/** Less of a text than this says nothing, and only its title is given. */
const MIN_CHARS = 80
/** A cut aims at this share of the room, since the start of a text may be denser than the whole. */
const CUT_SHARE = 0.9

/** The passage in a fence, or as much of its start as fits `budget` with a line that says what is missing. */
export function passageLines({ title, text }: Passage, budget: number): string[] {
  const room = budget - lineCost(title)
  if (room < 0) return []
  const whole = fence(defang(text))
  if (lineCost(whole) <= room) return [title, whole]
  const chars = Math.floor((CUT_SHARE * text.length * (room - FRAME_TOKENS)) / estimate(text))
  if (chars < MIN_CHARS) return [title]
  return [title, fence(defang(head(text, chars))), `(Its last ${count(text.length - chars, 'character')} did not fit.)`]
}
