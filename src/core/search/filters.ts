import { argumentsOf, callsOf, locationOf } from '../log/actions.ts'
import type { Call } from '../log/message.ts'
import { Refusal } from '../log/refusal.ts'
import type { Passage } from './passages.ts'

const SPEAKERS = ['user', 'assistant', 'tool'] as const

/** As a model or a person gives them. */
export interface Filters {
  /** One turn, or a range such as `3-9`. */
  readonly turn?: string | undefined
  readonly speaker?: string | undefined
  /** Any part of a path. */
  readonly file?: string | undefined
}

type Test = (passage: Passage) => boolean

const INLINE = /(?<=^|\s)(turn|speaker|file)[:：]("[^"]+"|[^\s"]+)(?=\s|$)/gi
const TURNS = /^(\d{1,9})(?:\s*(?:-|–|~|\.\.)\s*(\d{1,9}))?$/

/** The filters that are written into a query, as in `timeout speaker:tool`, and the rest of it. */
export function splitFilters(input: string): { readonly text: string; readonly filters: Filters } {
  const filters: Record<string, string> = {}
  const text = input.replace(INLINE, (whole, key: string, value: string) => {
    // In `file:///tmp/a` the colon belongs to the text.
    if (value.startsWith('//')) return whole
    filters[key.toLowerCase()] = value.replace(/^"|"$/g, '')
    return ''
  })
  return { text, filters }
}

function inTurns(turn: string): Test {
  const [, first, last = first] = TURNS.exec(turn.normalize('NFKC').trim()) ?? []
  if (!first || Number(last) < Number(first)) throw new Refusal({ kind: 'bad-turns' })
  return ({ node }) => node.turn >= Number(first) && node.turn <= Number(last)
}

function bySpeaker(given: string): Test {
  const speaker = SPEAKERS.find(each => each === given.trim().toLowerCase())
  if (!speaker) throw new Refusal({ kind: 'bad-speaker' })
  const wanted = { user: 'words', assistant: 'assistant', tool: 'result' }[speaker]
  return ({ node, kind }) => kind !== 'digest' && node.kind === wanted
}

const plainPath = (path: string): string => path.toLowerCase().replace(/\\+/g, '/').replace(/^\.\//, '')

/** The calls that name the file, and their results. */
function aboutFile(file: string): Test {
  const wanted = plainPath(file.trim())
  const name = wanted.split('/').findLast(Boolean) ?? ''
  const known = new Map<Call, boolean>()
  const names = (call: Call): boolean => {
    const mayName = (): boolean => call.arguments.toLowerCase().includes(name)
    if (!known.has(call)) known.set(call, mayName() && plainPath(locationOf(argumentsOf(call))).includes(wanted))
    return known.get(call)!
  }
  return ({ node, kind, text }) => {
    if (kind === 'call') return node.calls.some(call => call.arguments === text && names(call))
    return kind === 'text' && callsOf(node).some(names)
  }
}

/** @throws a `Refusal` if one of them makes no sense. */
export function testOf({ turn, speaker, file }: Filters): Test {
  const tests = [turn && inTurns(turn), speaker && bySpeaker(speaker), file && aboutFile(file)]
  const given = tests.filter(test => typeof test === 'function')
  return passage => given.every(test => test(passage))
}
