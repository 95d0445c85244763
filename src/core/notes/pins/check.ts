import type { History } from '../../log/history.ts'
import { Refusal } from '../../log/refusal.ts'
import { itemsOf } from '../items.ts'
import type { Notebook } from '../items.ts'
import { linesNamed } from './corrections.ts'
import type { Correction, Pin } from './pins.ts'
import { textOfPassage, tokensOfPins } from './text.ts'

export const MAX_PINS = 30
/** Nothing cuts a pin, so together they may take only so many tokens, and on a small window only this share. */
const MAX_PIN_TOKENS = 4000
const PACKET_SHARE = 1 / 3

export function pinTokenLimit(packetTokens: number): number {
  return Math.min(MAX_PIN_TOKENS, Math.floor(PACKET_SHARE * packetTokens))
}

export function textOfPin(history: History, pin: Pin): string {
  return pin.note ?? pin.passages.map(passage => textOfPassage(history, passage)).join('\n')
}

function checkCorrection(notebook: Notebook, correction: Correction): void {
  const lines = linesNamed(itemsOf(notebook), correction).map(({ turn, text }) => ({ turn, text }))
  const [first] = lines
  if (!first) throw new Refusal({ kind: 'no-such-line' })
  if (lines.some(({ turn, text }) => turn !== first.turn || text !== first.text)) {
    throw new Refusal({ kind: 'several-lines', lines })
  }
}

/** @throws a `Refusal` if `pin` may not be added. */
export function checkPin(notebook: Notebook, pin: Pin, packetTokens: number): void {
  const { history, pins } = notebook
  if (pin.corrects !== undefined) checkCorrection(notebook, pin.corrects)
  if (pin.corrects && pin.corrects.wrong.replace(/\s+/g, ' ') === pin.note?.replace(/\s+/g, ' ')) {
    throw new Refusal({ kind: 'unedited' })
  }
  const text = textOfPin(history, pin)
  const twin = pin.corrects ? undefined : pins.all.find(other => textOfPin(history, other) === text)
  if (twin) throw new Refusal({ kind: 'pinned-already', number: twin.number })
  if (pins.all.length >= MAX_PINS) throw new Refusal({ kind: 'too-many-pins', limit: MAX_PINS })
  const limit = pinTokenLimit(packetTokens)
  const free = Math.max(0, limit - tokensOfPins(notebook, pins.all))
  const tokens = tokensOfPins(notebook, [pin])
  if (tokens > free) throw new Refusal({ kind: 'pin-too-large', tokens, free, limit })
}
