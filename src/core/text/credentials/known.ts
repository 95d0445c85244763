import type { Finding } from './finding.ts'

/** Of a longer value, in characters, only the start is kept. */
const MAX_VALUE_CHARS = 8000
/** A value with fewer characters than this may be part of a hash or a name, so it counts only as a whole word. */
const SHORT_CHARS = 12
/** A clipped value gives nothing away while fewer of its characters than this are left. */
const MIN_CLIPPED_CHARS = 4

/** Each character pushes the sixth before it out of the hash. A known value has at least six. */
function rollHash(hash: number, code: number): number {
  return ((hash << 5) ^ code) & 0x3fff_ffff
}

/** The credentials that were recognised once, to be found again where nothing else gives them away. */
export class KnownValues {
  private readonly values = new Set<string>()
  /** The values' lengths, by the hash of their ends. More values do not slow a search, so none is ever forgotten. */
  private readonly lengths = new Map<number, Set<number>>()

  has(value: string): boolean {
    return this.values.has(value)
  }

  add(whole: string): void {
    const value = whole.slice(0, MAX_VALUE_CHARS)
    let hash = 0
    for (let at = 0; at < value.length; at++) hash = rollHash(hash, value.charCodeAt(at))
    this.values.add(value)
    this.lengths.set(hash, (this.lengths.get(hash) ?? new Set<number>()).add(value.length))
  }

  find(text: string): Finding[] {
    if (this.values.size === 0) return []
    const findings = this.findClipped(text)
    for (let to = 1, hash = 0; to <= text.length; to++) {
      hash = rollHash(hash, text.charCodeAt(to - 1))
      const lengths = this.lengths.get(hash)
      if (!lengths) continue
      for (const length of lengths) {
        const from = to - length
        const isPartOfWord = length < SHORT_CHARS && /[a-z\d]/i.test(text.charAt(from - 1) + text.charAt(to))
        if (from >= 0 && !isPartOfWord && this.has(text.slice(from, to))) findings.push({ from, to, distinctive: true })
      }
    }
    return findings
  }

  /** Older releases clipped a digest's lines first, which can leave the start of a value before the closing `…`. */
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
