import type { History } from '../conversation/history.ts'
import type { Limits } from '../conversation/limits.ts'
import { MAX_PINS, pinTokenLimit, textOfPin } from '../pin/check.ts'
import { pinChanges } from '../pin/note.ts'
import { tokensOfPins } from '../pin/text.ts'
import { citeText } from '../recall/transcript.ts'

export interface PinView {
  readonly number: number
  readonly text: string
  /** Of a passage. */
  readonly citation: string | null
  readonly corrects: string | null
  /** Whether the model has it in view already. */
  readonly sent: boolean
}

export interface PinsView {
  readonly pins: readonly PinView[]
  readonly maxPins: number
  readonly tokens: number
  readonly maxTokens: number
}

export function pinsView(history: History, limits: Limits): PinsView {
  const { pins, log } = history
  const { added } = pinChanges(history)
  return {
    pins: pins.all.map(pin => {
      const [first] = pin.passages
      return {
        number: pin.number,
        text: textOfPin(pin),
        citation: first ? citeText(log, first.node, first.from) : null,
        corrects: pin.corrects?.wrong ?? null,
        sent: !added.includes(pin),
      }
    }),
    maxPins: MAX_PINS,
    tokens: tokensOfPins(pins.all, history),
    maxTokens: pinTokenLimit(limits),
  }
}
