import { z } from 'zod'

const lines = z.array(z.string())

/** The lists of a digest, and the kind of item that each line of them is. */
export const LINE_KINDS = {
  decisions: 'decision',
  toolEvidence: 'finding',
  actions: 'action',
  risks: 'risk',
  nextSteps: 'next',
} as const
export type LineList = keyof typeof LINE_KINDS
export const LINE_LISTS = Object.keys(LINE_KINDS) as LineList[]

/** What a digest says in its own words. Every string is one line that is safe to put in a packet. */
export const Lines = z.object({
  intent: z.string(),
  actions: lines,
  decisions: lines,
  toolEvidence: lines,
  risks: lines,
  nextSteps: lines,
})
export type Lines = z.output<typeof Lines>

/** A stretch of something that was said, by the key of that. It is no copy, so it can hold no credential. */
const Words = z.object({ said: z.string(), from: z.number(), to: z.number() })
export type Words = z.output<typeof Words>

/** A model's digest, once code has checked it. */
export const Notes = Lines.extend({
  rules: z.array(Words),
  /** Whether all rules of the span are among those. */
  judged: z.boolean(),
  /** Each names an item by its key. A rule is closed by the user's `words`, and any other item with an `outcome`. */
  closes: z.array(z.object({ item: z.string(), outcome: z.string(), words: Words.optional() })),
  /** The ids of the answers to keep whole. */
  keep: lines,
  needs: lines,
  /** Equal for the digests of one batch. */
  batch: z.string(),
})
export type Notes = z.output<typeof Notes>

/** An entry of a reply, as the model wrote it. `rules` is absent where it did not judge. */
export interface Entry extends Lines {
  readonly rules?: readonly { readonly quote: string; readonly withdrawnBy: string }[] | undefined
  readonly closes: readonly { readonly id: number; readonly outcome: string; readonly quote: string }[]
  readonly keep: readonly string[]
  readonly needs: readonly string[]
}
