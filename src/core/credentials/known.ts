import { matchesOf } from './finding.ts'
import type { Finding } from './finding.ts'

/** A search slows with each value, so beyond this many the oldest are forgotten. A large `.env` has about 50. */
const MAX_VALUES = 500
/** Of a longer value, in characters, only the start is kept. */
const MAX_VALUE_CHARS = 2000
/** A value with fewer characters than this may be part of a hash or a name, so it counts only as a whole word. */
const SHORT_CHARS = 12
/** A clipped value gives nothing away while fewer of its characters than this are left. */
const MIN_CLIPPED_CHARS = 4

const WORD_CHAR = /[A-Za-z\d]/

/** The credentials that were recognised once, to be found again where nothing else gives them away. */
export class KnownValues {
  private readonly values = new Set<string>()
  private pattern: RegExp | undefined

  get isEmpty(): boolean {
    return this.values.size === 0
  }

  has(value: string): boolean {
    return this.values.has(value)
  }

  add(whole: string): void {
    const value = whole.slice(0, MAX_VALUE_CHARS)
    if (this.values.has(value)) return
    this.values.add(value)
    if (this.values.size > MAX_VALUES) this.values.delete(this.values.values().next().value!)
    this.pattern = undefined
  }

  find(text: string): Finding[] {
    if (this.isEmpty) return []
    this.pattern ??= this.compile()
    const whole = matchesOf(this.pattern, text)
      .map(({ 0: value, index }) => ({ from: index, to: index + value.length, distinctive: true }))
      .filter(({ from, to }) => to - from >= SHORT_CHARS || !WORD_CHAR.test((text[from - 1] ?? '') + (text[to] ?? '')))
    return [...whole, ...this.findClipped(text)]
  }

  private compile(): RegExp {
    const longestFirst = [...this.values].sort((a, b) => b.length - a.length)
    return new RegExp(longestFirst.map(value => value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g')
  }

  /** A digest's lines are clipped as they are read, which can leave the start of a value before the closing `…`. */
  private findClipped(text: string): Finding[] {
    if (!text.endsWith('…')) return []
    const to = text.length - 1
    return [...this.values].flatMap(value => {
      const start = value.slice(0, MIN_CLIPPED_CHARS)
      let from = text.indexOf(start, to - value.length)
      while (from >= 0 && !value.startsWith(text.slice(from, to))) from = text.indexOf(start, from + 1)
      return from < 0 ? [] : [{ from, to, distinctive: true }]
    })
  }
}
