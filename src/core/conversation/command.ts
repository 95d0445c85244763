import type { Config } from '../config.ts'

export const COMMAND = 'context-diet'
export const MAX_COMMAND_CHARS = 2000

/** What one conversation's commands have changed. */
export type Settings = Partial<Pick<Config, 'keepTurns' | 'cacheTtlMinutes' | 'mode'> & { off: boolean }>

export type Command =
  | { readonly verb: 'status' | 'show' | 'now' | 'args' | 'doctor' }
  | { readonly verb: 'set'; readonly settings: Settings }
  | { readonly verb: 'search' | 'expand'; readonly text: string }

function inRange(text: string, max: number): number | undefined {
  const value = /^\d{1,4}$/.test(text) ? Number(text) : 0
  return value >= 1 && value <= max ? value : undefined
}

/** The command that `input` spells, whatever its case, spacing or character width. */
export function parseCommand(input: string): Command | undefined {
  if (input.length > MAX_COMMAND_CHARS) return undefined
  const line = input.trim()
  const word = /^\S*/.exec(line)![0]
  const text = line.slice(word.length).trim()
  const verb = word.normalize('NFKC').toLowerCase() || 'status'
  const value = text.normalize('NFKC').toLowerCase()
  const set = (settings: Settings): Command | undefined =>
    Object.values<unknown>(settings).includes(undefined) ? undefined : { verb: 'set', settings }
  switch (verb) {
    case 'status':
    case 'show':
    case 'doctor':
    case 'now':
      return value === '' ? { verb } : undefined
    case 'on':
    case 'off':
      return value === '' ? set({ off: verb === 'off' }) : undefined
    case 'keep':
      return set({ keepTurns: inRange(value, 500) })
    case 'ttl':
      return set({ cacheTtlMinutes: inRange(value, 1440) })
    case 'mode':
      return value === 'cold' || value === 'always' ? set({ mode: value }) : undefined
    case 'args':
      return value === 'on' || value === 'off' ? { verb } : undefined
    case 'search':
    case 'expand':
      return text === '' ? undefined : { verb, text }
    default:
      return undefined
  }
}

export function withSettings(config: Config, { off, ...settings }: Settings): Config {
  return { ...config, ...settings, enabled: config.enabled && !off }
}
