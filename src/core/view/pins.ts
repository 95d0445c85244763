import { citeText } from '../log/transcript.ts'
import { MAX_PINS, pinTokenLimit, textOfPin } from '../notes/pins/check.ts'
import { pinChanges } from '../notes/pins/note.ts'
import { isUsersPin } from '../notes/pins/pins.ts'
import { tokensOfPins } from '../notes/pins/text.ts'
import type { Situation } from '../policy/situation.ts'
import { type Opening, openingsIn } from './opening.ts'

export interface PinView {
  readonly number: number
  readonly text: string
  /** Of a passage. */
  readonly citation: string | null
  readonly source: Opening | null
  readonly corrects: string | null
  /** Whether it is the user's own words, which can be remembered. */
  readonly isUsers: boolean
  /** Whether the model has it in view already. */
  readonly sent: boolean
}

export interface PinsView {
  readonly pins: readonly PinView[]
  readonly maxPins: number
  readonly tokens: number
  readonly maxTokens: number
}

export function pinsView(situation: Situation): PinsView {
  const { history, pins, limits } = situation
  const { added } = pinChanges(situation)
  const sourceOf = openingsIn(history.log)
  return {
    pins: pins.all.map(pin => {
      const [first] = pin.passages
      return {
        number: pin.number,
        text: textOfPin(history, pin),
        citation: first ? citeText(first.node, first.from) : null,
        source: first ? sourceOf(first.node.turn) : null,
        corrects: pin.corrects?.wrong ?? null,
        isUsers: isUsersPin(pin),
        sent: !added.includes(pin),
      }
    }),
    maxPins: MAX_PINS,
    tokens: tokensOfPins(situation, pins.all),
    maxTokens: pinTokenLimit(limits.packet),
  }
}
