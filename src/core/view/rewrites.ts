/** The folds and stub passes of a conversation, and what stands in for the history that each removed. */
import { describeCall } from '../log/actions.ts'
import { cite, resultRef } from '../log/refs.ts'
import { itemsOf } from '../notes/items.ts'
import type { LineKind } from '../notes/items.ts'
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
  readonly kind: LineKind
  readonly text: string
  /** What became of it, if a later digest has closed it. */
  readonly outcome: string | null
  /** The number of the pin that takes its place. */
  readonly correctedBy: number | null
}

export interface DigestView {
  readonly turns: readonly [first: number, last: number]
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

function digestsOf(state: ConversationState, { removed }: Rewrite): DigestView[] {
  const { history, ledger } = state
  const lines = itemsOf(state).filter(({ kind }) => kind !== 'rule' && kind !== 'answer')
  const bySpan = Map.groupBy(lines, item => item.span)
  const spans = new Set(removed.flatMap(index => ledger.spanOf(history.log[index]!) ?? []))
  return [...spans]
    .sort((a, b) => a.from - b.from)
    .map(span => ({
      turns: [span.turn, span.lastTurn],
      citation: cite(span.ref),
      byModel: span.notes !== undefined,
      lines: (bySpan.get(span) ?? []).map(({ kind, text, closed, correctedBy }) => ({
        kind: kind as LineKind,
        // A correction starts from this text, and a digest may be older than our knowledge of a credential.
        text: history.credentials.redact(text),
        outcome: closed?.outcome ?? null,
        correctedBy: correctedBy?.number ?? null,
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
