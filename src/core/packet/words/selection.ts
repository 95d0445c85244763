import type { Said } from '../../log/said.ts'
import { lineCost } from '../../text/estimate.ts'
import type { Form } from './quote.ts'

/** A message to show, or to show more of. */
export interface Claim {
  readonly said: Said
  readonly chars: number
  readonly sentences?: readonly string[]
}

interface Shown extends Form {
  readonly line: string
  readonly tokens: number
}

/** The messages chosen so far, each in the fullest form that has been granted. */
export class Selection {
  used = 0
  private readonly shown = new Map<Said, Shown>()
  private readonly budget: number
  private readonly write: (said: Said, form: Form) => string

  constructor(budget: number, write: (said: Said, form: Form) => string) {
    this.budget = budget
    this.write = write
  }

  get left(): number {
    return this.budget - this.used
  }

  lineOf(said: Said): string | undefined {
    return this.shown.get(said)?.line
  }

  /** Grants all of `claims`, or none if they do not fit together. */
  grant(claims: readonly Claim[]): boolean {
    const granted = new Map<Said, Shown>()
    let extra = 0
    for (const [said, own] of Map.groupBy(claims, claim => claim.said)) {
      const before = this.shown.get(said)
      const chars = own.reduce((most, claim) => Math.max(most, claim.chars), before?.chars ?? 0)
      const asked = own.flatMap(claim => claim.sentences ?? []).filter(Boolean)
      const sentences = [...new Set([...(before?.sentences ?? []), ...asked])]
      if (before?.chars === chars && before.sentences.length === sentences.length) continue
      const line = this.write(said, { chars, sentences })
      const tokens = lineCost(line)
      granted.set(said, { chars, sentences, line, tokens })
      extra += tokens - (before?.tokens ?? 0)
      if (extra > this.left) return false
    }
    for (const [said, shown] of granted) this.shown.set(said, shown)
    this.used += extra
    return true
  }
}
