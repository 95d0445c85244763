import type { Config } from '../config/config.ts'
import { looksLikeRef, readPinned, readRef } from './typed-ref.ts'
import type { TypedCitation } from './typed-ref.ts'

/** Its name, and the one that it had first, which logs hold and people still type. */
export const COMMANDS: readonly string[] = ['context-steady', 'context-diet']
export const MAX_COMMAND_CHARS = 2000

/** What one conversation's commands have changed. */
export type Settings = Partial<Pick<Config, 'keepTurns' | 'cacheTtlMinutes' | 'mode'> & { off: boolean }>

const PLAIN_VERBS = ['status', 'show', 'now', 'doctor', 'help', 'pins'] as const
const VALUE_VERBS = [
  'keep',
  'ttl',
  'mode',
  'args',
  'search',
  'expand',
  'pin',
  'note',
  'unpin',
  'correct',
  'hide',
  'unhide',
  'end',
  'restore',
  'rule',
  'remember',
  'forget',
  'memory',
] as const
const VERBS = [...PLAIN_VERBS, 'on', 'off', 'continue', ...VALUE_VERBS] as const

export type ValueVerb = (typeof VALUE_VERBS)[number]

export type PinCommand =
  | {
      readonly verb: 'pin'
      readonly text: string
      readonly citation: TypedCitation | undefined
      readonly item?: string
    }
  | { readonly verb: 'correct'; readonly text: string; readonly wrong: string; readonly turn: number | undefined }

export interface HideCommand {
  readonly verb: 'hide' | 'unhide'
  readonly citation: TypedCitation
}

export type Command =
  | { readonly verb: (typeof PLAIN_VERBS)[number] }
  | { readonly verb: 'args' }
  | { readonly verb: 'set'; readonly settings: Settings }
  | { readonly verb: 'search' | 'expand' | 'remember' | 'forget' | 'continue'; readonly text: string }
  | { readonly verb: 'end' | 'restore'; readonly text: string }
  | { readonly verb: 'rule'; readonly citation: TypedCitation }
  | { readonly verb: 'memory'; readonly isOn: boolean | undefined }
  | { readonly verb: 'unpin'; readonly number: number }
  | PinCommand
  | HideCommand

/** Input that is no command. */
export type Mistake =
  | { readonly verb: 'too-long'; readonly chars: number }
  | { readonly verb: 'unknown'; readonly given: string }
  | { readonly verb: 'needless-value'; readonly of: string; readonly given: string }
  | { readonly verb: 'bad-value'; readonly of: ValueVerb; readonly given: string }

const MAX_KEEP = 500
const MAX_TTL_MINUTES = 1440

const TIME_UNITS: readonly (readonly [RegExp, minutes: number])[] = [
  [/^(?:s|secs?|seconds?|秒钟?)$/, 1 / 60],
  [/^(?:m|mins?|minutes?|分钟?|)$/, 1],
  [/^(?:h|hrs?|hours?|个?小时)$/, 60],
  [/^(?:d|days?|天)$/, 1440],
]

const IN_TURN = /^(?:turn\s*(\d{1,9})|第\s*(\d{1,9})\s*轮)\s*[:：]/i

function inRange(value: number, max: number): number | undefined {
  return Number.isInteger(value) && value >= 1 && value <= max ? value : undefined
}

/** The minutes in `90`, `10m`, `1.5 hours` or `1h30m`, or NaN. */
function minutesOf(text: string): number {
  let minutes = 0
  const rest = text.replace(/(\d+(?:\.\d+)?)\s*(\p{L}*)\s*/gu, (_, amount: string, unit: string) => {
    const isSecondBareNumber = unit === '' && minutes > 0
    const factor = TIME_UNITS.find(([name]) => name.test(unit))?.[1] ?? NaN
    minutes += isSecondBareNumber ? NaN : Number(amount) * factor
    return ''
  })
  // 4.1 times 60 is not quite 246.
  return rest === '' ? Number(minutes.toFixed(6)) : NaN
}

function setting(settings: Settings): Command | undefined {
  return Object.values<unknown>(settings).includes(undefined) ? undefined : { verb: 'set', settings }
}

/** Code has arrows of its own, so the longest is the divider. With two alike, it could be either. */
function correction(text: string): Command | undefined {
  const [named = '', inEnglish, inChinese] = IN_TURN.exec(text) ?? []
  const turn = named === '' ? undefined : Number(inEnglish ?? inChinese)
  const arrows = text.match(/[=＝]+[>＞]/g) ?? []
  const shaft = Math.max(1, ...arrows.map(arrow => arrow.length - 1))
  const sides = text.slice(named.length).split(new RegExp(`[=＝]{${shaft}}[>＞]`))
  const [wrong, right] = sides.map(side => side.trim())
  return sides.length === 2 && wrong && right ? { verb: 'correct', wrong, turn, text: right } : undefined
}

function withValue(verb: ValueVerb, text: string): Command | undefined {
  const value = text.normalize('NFKC').toLowerCase()
  switch (verb) {
    case 'keep': {
      const amount = /^(\d+)\s*(?:turns?|steps?|messages?|轮|步|条)?$/.exec(value)?.[1]
      return setting({ keepTurns: inRange(Number(amount), MAX_KEEP) })
    }
    case 'ttl':
      return setting({ cacheTtlMinutes: value === 'auto' ? value : inRange(minutesOf(value), MAX_TTL_MINUTES) })
    case 'mode':
      return setting({ mode: (['cold', 'always', 'off'] as const).find(mode => mode === value) })
    case 'args':
      return value === 'on' || value === 'off' ? { verb } : undefined
    case 'memory':
      return value === 'on' || value === 'off' ? { verb, isOn: value === 'on' } : undefined
    case 'end':
    case 'restore':
      return { verb, text: value }
    case 'remember':
    case 'forget':
    case 'search':
    case 'expand':
      return { verb, text }
    case 'pin': {
      // The tab names an item by its key.
      if (/^#[\da-f]{12}$/.test(text)) return { verb, text, citation: undefined, item: text }
      const citation = readPinned(text)
      return citation || !looksLikeRef(text) ? { verb, text, citation } : undefined
    }
    case 'note':
      return { verb: 'pin', text, citation: undefined }
    case 'unpin': {
      const number = /^(?:pin\s*)?#?(\d{1,9})$/.exec(value)?.[1]
      return number === undefined ? undefined : { verb, number: Number(number) }
    }
    case 'correct':
      return correction(text)
    case 'rule':
    case 'hide':
    case 'unhide': {
      const citation = readRef(text)
      return citation && { verb, citation }
    }
  }
}

function takesValue(verb: string): verb is ValueVerb {
  return VALUE_VERBS.some(each => each === verb)
}

/**
 * The command that `input` spells, whatever its case, spacing or character width. Successful commands are read again
 * from the log at each resume, so what one of them means must never change.
 */
export function parseCommand(input: string): Command | Mistake {
  if (input.length > MAX_COMMAND_CHARS) return { verb: 'too-long', chars: input.length }
  const line = input.trim()
  const word = /^\S*/.exec(line)![0]
  const text = line.slice(word.length).trim()
  const typed = word.normalize('NFKC').toLowerCase() || 'status'
  const verb = VERBS.find(each => each === typed)
  if (!verb) return { verb: 'unknown', given: word }
  if (verb === 'continue') return { verb, text }
  if (verb === 'memory' && text === '') return { verb, isOn: undefined }
  if (takesValue(verb)) return (text && withValue(verb, text)) || { verb: 'bad-value', of: verb, given: text }
  if (text !== '' && verb !== 'help') return { verb: 'needless-value', of: verb, given: text }
  return verb === 'on' || verb === 'off' ? { verb: 'set', settings: { off: verb === 'off' } } : { verb }
}

export function withSettings(config: Config, { off, ...settings }: Settings): Config {
  return { ...config, ...settings, enabled: config.enabled && !off }
}
