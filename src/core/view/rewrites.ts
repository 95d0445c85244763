/** The folds and stub passes of a conversation, and what stands in for the history that each removed. */
import { describeCall } from '../log/actions.ts'
import { cite, resultRef } from '../log/refs.ts'
import { Corrections, digestLines } from '../notes/pins/corrections.ts'
import { Closings } from '../packet/closings.ts'
import { CLOSABLE } from '../packet/notes.ts'
import type { Field } from '../packet/notes.ts'
import { whyNoCost } from '../policy/cost/saving.ts'
import type { Rewrite } from '../state/rewrites.ts'
import type { ConversationState } from '../state/state.ts'

export interface RewriteView extends Pick<Rewrite, 'kind' | 'id' | 'turn' | 'why' | 'before' | 'after'> {
  readonly time: number | null
  /** How many messages it took out of view, and their first and last turn. */
  readonly messages: number
  readonly turns: readonly [number, number] | null
  readonly requests: number
  readonly savedTokens: number
  /** In dollars, where the conversation's cost is known. */
  readonly money: { readonly digests: number; readonly misses: number; readonly saved: number } | null
}

export interface LineView {
  readonly field: Field
  readonly text: string
  /** Whether a later digest has ended it. */
  readonly closed: boolean
  /** The number of the pin that takes its place. */
  readonly correctedBy: number | null
}

export interface DigestView {
  readonly turn: number
  readonly citation: string
  readonly byModel: boolean
  readonly lines: readonly LineView[]
}

export interface StandIns {
  readonly digests: readonly DigestView[]
  readonly results: readonly { readonly turn: number; readonly call: string; readonly citation: string }[]
}

/** Latest first. */
export function rewritesView({ rewrites, history, figures }: ConversationState): RewriteView[] {
  const priced = whyNoCost(figures.saving, figures.steps) === null
  return rewrites.all.toReversed().map(rewrite => {
    const { kind, id, turn, time = null, why, before, after, removed, digestCost, missCost } = rewrite
    const { requests, tokens, money } = rewrites.savingOf(rewrite)
    const turns = removed.map(index => history.log[index]!.turn).sort((a, b) => a - b)
    return {
      kind,
      id,
      turn,
      time,
      why,
      before,
      after,
      requests,
      messages: removed.length,
      turns: turns.length > 0 ? [turns[0]!, turns.at(-1)!] : null,
      savedTokens: tokens,
      money: priced ? { digests: digestCost, misses: missCost, saved: money } : null,
    }
  })
}

function digestsOf({ history, ledger }: ConversationState, { removed }: Rewrite): DigestView[] {
  const closings = new Closings(ledger.spans)
  const corrections = new Corrections(ledger, history.pins.all)
  const spans = new Set(removed.flatMap(index => ledger.spanOf(history.log[index]!) ?? []))
  const inOrder = [...spans].sort((a, b) => a.from - b.from)
  return inOrder.map(span => ({
    turn: span.turn,
    citation: cite(span.ref),
    byModel: span.notes !== undefined,
    lines: digestLines(ledger, span).map(({ field, text }) => ({
      field,
      // A correction starts from this text, and a digest may be older than our knowledge of a credential.
      text: history.credentials.redact(text),
      closed: CLOSABLE.has(field) && closings.isClosed(text, span.to - 1),
      correctedBy: corrections.of(span, text)?.number ?? null,
    })),
  }))
}

export function standInsOf(state: ConversationState, id: string): StandIns {
  const rewrite = state.rewrites.all.findLast(each => each.id === id)
  const stubbed = rewrite?.kind === 'stubs' ? rewrite.removed.map(index => state.history.log[index]!) : []
  return {
    digests: rewrite?.kind === 'fold' ? digestsOf(state, rewrite) : [],
    results: stubbed.map(node => {
      return { turn: node.turn, call: node.call ? describeCall(node.call) : '', citation: cite(resultRef(node.id)) }
    }),
  }
}
