import { Refusal } from '../../log/refusal.ts'
import type { Limits } from '../../policy/limits.ts'
import type { Situation } from '../../policy/situation.ts'
import { linesNamed } from './corrections.ts'
import type { Correction, Pin } from './pins.ts'
import { textOfPassage, tokensOfPins } from './text.ts'

export const MAX_PINS = 30
/** Nothing cuts a pin, so together they may take only so many tokens, and on a small window only this share. */
const MAX_PIN_TOKENS = 4000
const PACKET_SHARE = 1 / 3

export function pinTokenLimit(limits: Limits): number {
  return Math.min(MAX_PIN_TOKENS, Math.floor(PACKET_SHARE * limits.packet))
}

export function textOfPin(pin: Pin): string {
  return pin.note ?? pin.passages.map(textOfPassage).join('\n')
}

function checkCorrection({ ledger }: Situation, correction: Correction): void {
  const lines = linesNamed(ledger, correction).map(({ span, text }) => ({ turn: span.turn, text }))
  const [first] = lines
  if (!first) throw new Refusal({ kind: 'no-such-line' })
  if (lines.some(({ turn, text }) => turn !== first.turn || text !== first.text)) {
    throw new Refusal({ kind: 'several-lines', lines })
  }
}

/** @throws a `Refusal` if `pin` may not be added. */
export function checkPin(situation: Situation, pin: Pin): void {
  const { history } = situation
  const { pins } = history
  if (pin.corrects !== undefined) checkCorrection(situation, pin.corrects)
  const text = textOfPin(pin)
  const twin = pin.corrects ? undefined : pins.all.find(other => textOfPin(other) === text)
  if (twin) throw new Refusal({ kind: 'pinned-already', number: twin.number })
  if (pins.all.length >= MAX_PINS) throw new Refusal({ kind: 'too-many-pins', limit: MAX_PINS })
  const limit = pinTokenLimit(situation.limits)
  const free = Math.max(0, limit - tokensOfPins(pins.all, history))
  const tokens = tokensOfPins([pin], history)
  if (tokens > free) throw new Refusal({ kind: 'pin-too-large', tokens, free, limit })
}
