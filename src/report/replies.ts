/** Replies to settings and to mistakes. Each has two lines or more, since DSH opens a reply only if it has. */
import { MAX_COMMAND_CHARS } from '../core/log/command.ts'
import type { Mistake, Settings } from '../core/log/command.ts'
import { MINUTE } from '../core/policy/cost/prices.ts'
import type { Halt } from '../core/state/problems.ts'
import { preview } from '../core/text/text.ts'
import type { Phrases } from './phrases/catalog.ts'
import { describeProblem } from './problems.ts'

const GIVEN_CHARS = 60

export function quoted(text: string, chars: number = GIVEN_CHARS): string {
  return `"${preview(text, chars)}"`
}

export function describeMistake({ replies }: Phrases, mistake: Mistake): string {
  switch (mistake.verb) {
    case 'too-long':
      return `${replies.tooLong(mistake.chars, MAX_COMMAND_CHARS)}\n${replies.shortenIt}`
    case 'unknown':
      return `${replies.unknownVerb(quoted(mistake.given))}\n${replies.help}`
    case 'needless-value':
      return `${replies.needlessValue(mistake.of, quoted(mistake.given))}\n${replies.forExample(mistake.of)}`
    case 'bad-value': {
      const { of: verb, given } = mistake
      const what = replies.badValue(verb, replies.wanted[verb], given ? quoted(given) : undefined)
      return `${what}\n${replies.forExample(replies.examples[verb])}`
    }
  }
}

function describeStubSetting({ replies, common }: Phrases, settings: Settings): string {
  const { keepTurns, cacheTtlMinutes: minutes, mode } = settings
  if (keepTurns !== undefined) return replies.keep(keepTurns)
  if (minutes === 'auto') return replies.ttlAuto
  return minutes === undefined ? replies.modes[mode!] : replies.ttl(common.duration(minutes * MINUTE))
}

/** @param halt - what stops all rewriting, as things stood before the command. */
export function describeSetting(t: Phrases, settings: Settings, halt: Halt | undefined): string {
  if (settings.off) return t.replies.turnedOff
  const turnsOn = settings.off === false
  const stillHalted = halt && !(turnsOn && halt.kind === 'off')
  const lines = turnsOn
    ? [t.replies.turnedOn, t.replies.seeShow]
    : [describeStubSetting(t, settings), t.replies.notFolds]
  return [...lines, ...(stillHalted ? [t.show.halted(describeProblem(t, halt))] : [])].join('\n')
}
