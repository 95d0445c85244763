import type { PinCommand } from '../../log/command.ts'
import type { History } from '../../log/history.ts'
import { Refusal } from '../../log/refusal.ts'
import { type Item, itemNamed, itemsOf, type Notebook } from '../items.ts'
import { isDigestLine } from '../ledger.ts'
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

/** Pins are read again from the log, so only a line that the log holds can be one. */
export function mayPin(item: Item): boolean {
  return isDigestLine(item) && item.span?.isLogged === true
}

/**
 * The pin that `command` would make now. A model has written a digest's line, so that is pinned as data.
 * @throws a `Refusal` if it names no text.
 */
export function draftPin(notebook: Notebook, command: PinCommand): Pin {
  const { history, ledger, pins } = notebook
  const pin = pins.draft(command)
  if (command.verb !== 'pin' || command.item === undefined) return pin
  const item = itemNamed(notebook, command.item)
  if (!mayPin(item)) throw new Refusal({ kind: 'no-such-item' })
  const origin = { nodes: ledger.nodesOf(item.span!), isUsers: false, item: item.key }
  return { ...pin, note: history.credentials.redact(item.text), origin }
}

function checkCorrection(notebook: Notebook, correction: Correction): void {
  const named = linesNamed(itemsOf(notebook), correction)
  const lines = named.map(({ turn, text }) => ({ turn, text }))
  const [first] = lines
  if (!first) throw new Refusal({ kind: 'no-such-line' })
  if (lines.some(({ turn, text }) => turn !== first.turn || text !== first.text)) {
    throw new Refusal({ kind: 'several-lines', lines })
  }
  const pinned = notebook.pins.all.find(pin => named.some(({ key }) => key === pin.origin?.item))
  if (pinned) throw new Refusal({ kind: 'pinned-already', number: pinned.number })
}

/** @throws a `Refusal` if `pin` may not be added. */
export function checkPin(notebook: Notebook, pin: Pin, packetTokens: number): void {
  const { history, pins } = notebook
  if (pin.corrects !== undefined) checkCorrection(notebook, pin.corrects)
  const plain = (text: string): string => text.replace(/\s+/g, ' ').replace(/[ .!。！]+$/, '')
  if (pin.corrects && plain(pin.corrects.wrong) === plain(pin.note!)) throw new Refusal({ kind: 'unedited' })
  const text = textOfPin(history, pin)
  const twin = pin.corrects ? undefined : pins.all.find(other => textOfPin(history, other) === text)
  if (twin) throw new Refusal({ kind: 'pinned-already', number: twin.number })
  if (pins.all.length >= MAX_PINS) throw new Refusal({ kind: 'too-many-pins', limit: MAX_PINS })
  const limit = pinTokenLimit(packetTokens)
  const free = Math.max(0, limit - tokensOfPins(notebook, pins.all))
  const tokens = tokensOfPins(notebook, [pin])
  if (tokens > free) throw new Refusal({ kind: 'pin-too-large', tokens, free, limit })
}
