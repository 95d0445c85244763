import { estimate, lineCost } from '../text/estimate.ts'
import { sum } from '../text/lists.ts'
import { count, defang, fence, head } from '../text/text.ts'
import { costOfLine, cutLine, firstThatFit } from './material.ts'
import type { Line, Offer } from './material.ts'

/** What a fence and the line about a cut take. */
const FRAME_TOKENS = 30
/** A cut aims at this share of the room, since the start of a text may be denser than the whole. */
const CUT_SHARE = 0.9

/** `text` in a fence, or as much of its start as fits `room` with a line that says what is missing. */
function fencedLines(text: string, room: number): string[] {
  const whole = estimate(text) <= room && fence(defang(text))
  if (whole && lineCost(whole) <= room) return [whole]
  const chars = Math.max(0, Math.floor((CUT_SHARE * text.length * (room - FRAME_TOKENS)) / Math.max(1, estimate(text))))
  const start = chars > 0 ? [fence(defang(head(text, chars)))] : []
  return [...start, `(Its last ${count(text.length - chars, 'character')} did not fit: expand its ref.)`]
}

/** An offer of whole texts, each under a title that holds its ref. The first ones claim room first. */
export function textsOffer(texts: readonly { readonly title: Line; readonly turn: number; body(): string }[]): Offer {
  return {
    lines(budget) {
      const titled = firstThatFit(texts, budget, ({ title }) => costOfLine(title) + FRAME_TOKENS)
      let left = budget - sum(titled, ({ title }) => costOfLine(title) + FRAME_TOKENS)
      const lines = titled.flatMap(({ title, body }) => {
        const text = fencedLines(body(), left + FRAME_TOKENS)
        left -= sum(text, lineCost) - FRAME_TOKENS
        return [title, ...text]
      })
      const untitled = texts.slice(titled.length)
      return untitled.length > 0 ? [...lines, cutLine(untitled.length, 'text', untitled)] : lines
    },
  }
}
