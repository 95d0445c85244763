import type { History } from '../core/log/history.ts'
import { textOfPin } from '../core/notes/pins/check.ts'
import type { Pin } from '../core/notes/pins/pins.ts'
import type { Halt } from '../core/state/problems.ts'
import type { PinsView } from '../core/view/pins.ts'
import type { Phrases } from './phrases/catalog.ts'
import { describeProblem } from './problems.ts'
import { quoted } from './replies.ts'

const SHOWN_CHARS = 200

const unlessHalted = (t: Phrases, halt: Halt | undefined, next: string): string =>
  halt ? t.pins.notSent(describeProblem(t, halt)) : next

export function describePinned(t: Phrases, history: History, pin: Pin, halt: Halt | undefined): string {
  const say = pin.corrects === undefined ? t.pins.pinned : t.pins.corrected
  const next = unlessHalted(t, halt, t.pins.holds(pin.number))
  return `${say(pin.number, quoted(textOfPin(history, pin), SHOWN_CHARS))}\n${next}`
}

export function describeUnpinned(t: Phrases, history: History, pin: Pin, halt: Halt | undefined): string {
  const next = unlessHalted(t, halt, t.pins.toldNext)
  return `${t.pins.unpinned(pin.number, quoted(textOfPin(history, pin), SHOWN_CHARS))}\n${next}`
}

export function describePins(t: Phrases, { pins, maxPins, tokens, maxTokens }: PinsView): string {
  if (pins.length === 0) return `${t.pins.none}\n${t.pins.howToPin}`
  const lines = pins.flatMap(({ number, text, citation, corrects }) => [
    `${number}. ${text.replaceAll('\n', '\n   ')}`,
    ...(citation ? [`   ${citation}`] : []),
    ...(corrects ? [`   ${t.pins.corrects(corrects)}`] : []),
  ])
  return [t.pins.usage(pins.length, maxPins, tokens, maxTokens), ...lines, t.pins.howToUnpin].join('\n')
}

export function describeVerdict(
  t: Phrases,
  verb: 'end' | 'restore' | 'rule',
  text: string,
  halt: Halt | undefined,
): string {
  const next = unlessHalted(t, halt, t.pins.toldOfIt)
  return `${t.pins.verdicts[verb]}${quoted(text, SHOWN_CHARS)}\n${next}`
}
