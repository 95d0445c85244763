import { turnRef } from '../core/log/refs.ts'
import type { Reason } from '../core/log/refusal.ts'
import type { Phrases } from './phrases/catalog.ts'

const GIVEN_CHARS = 80
const LISTED_LINES = 5

export function describeRefusal({ common, hide, recall, pins }: Phrases, reason: Reason): string {
  switch (reason.kind) {
    case 'empty-query':
      return recall.emptyQuery
    case 'long-query':
      return recall.longQuery(reason.chars, reason.limit)
    case 'bad-turns':
      return recall.badTurns
    case 'bad-speaker':
      return recall.badSpeaker
    case 'not-mentioned':
      return recall.notMentioned
    case 'mentioned-is-gone':
      return recall.mentionedIsGone
    case 'unknown-ref': {
      const { given, turns } = reason
      const valid = turns ? recall.validRefs(turnRef(turns[0]), turnRef(turns[1])) : recall.noMessages
      return common.sentences([recall.unknownRef(JSON.stringify(given.slice(0, GIVEN_CHARS).toWellFormed())), valid])
    }
    case 'past-the-end':
      return recall.pastTheEnd(reason.offset, Math.max(0, reason.length - 1))
    case 'pin-elsewhere':
      return pins.elsewhere
    case 'pin-of-part':
      return pins.ofPart
    case 'pin-without-text':
      return pins.withoutText
    case 'pin-of-nothing':
      return pins.ofNothing
    case 'hide-what':
      return hide.what
    case 'hide-open-turn':
      return hide.openTurn
    case 'hidden-already':
      return hide.already
    case 'not-hidden':
      return hide.notHidden
    case 'no-such-line':
      return pins.noSuchLine
    case 'several-lines': {
      const lines = reason.lines.slice(0, LISTED_LINES).map(({ turn, text }) => `  turn ${turn}: ${text}`)
      return [pins.severalLines(reason.lines.length), ...lines].join('\n')
    }
    case 'pinned-already':
      return `${pins.already(reason.number)}\n${pins.howToUnpin}`
    case 'no-such-pin':
      return `${pins.noSuchPin(reason.number)}\n${pins.howToUnpin}`
    case 'too-many-pins':
      return `${pins.tooMany(reason.limit)}\n${pins.howToUnpin}`
    case 'pin-too-large':
      return pins.tooLarge(reason.tokens, reason.free, reason.limit)
  }
}
