import { routeKey, sameRoute } from '../../core/log/message.ts'
import type { Route } from '../../core/log/message.ts'
import { batchEnd } from '../../core/notes/asking/request.ts'
import { digestRoute } from '../../core/policy/cost/prices.ts'
import { billSoFar } from '../../core/policy/cost/saving.ts'
import {
  afterFailure,
  isWorthWaitingFor,
  mayRetry,
  mayWaste,
  storedBackoff,
} from '../../core/policy/digests/backoff.ts'
import type { Backoff, Moment, Spending } from '../../core/policy/digests/backoff.ts'
import { limitsOf } from '../../core/policy/limits.ts'
import type { DigesterStatus, Situation } from '../../core/policy/situation.ts'
import { describeError } from '../../core/text/text.ts'
import { DIGEST_FAILURES } from '../../report/problems.ts'
import { habitsOf, runBatch } from './batch.ts'
import type { BatchFailure } from './batch.ts'
import { waitFor } from './deadline.ts'
import type { DigesterParts } from './digest-requests.ts'
import type { Batch } from './slots.ts'

/** When a batch would start: between turns, for a step at the ceiling, or as any other step goes out. */
export type Occasion = 'in a pause' | 'urgent' | 'beside a step'

/** Decides when one conversation's batches start and end. It never throws, and it touches the ledger only. */
export class Digester {
  /** The fields that others read are written only here. */
  batch: Batch | undefined
  /** Whether a step is being held. */
  holding = false
  asked: Situation['asked']
  /** Whether digests were asked for with a fold in mind, and that fold has yet to be made. */
  private foldWanted = false
  /** Whether the user has asked for digests, whatever has failed before, and no batch has run to its end since. */
  private insisted = false
  /** Aborts to end the open batch and any wait. */
  private stopper = new AbortController()
  private disposed = false
  /** By route, so that the failures of one model do not hold back another. */
  private readonly backoffs = new Map<string, Backoff>()
  /** After a reply without entries: what it cost, and whether a transcript has been tried since. */
  private badReply: { readonly route: Route; readonly cost: number; followedUp: boolean } | undefined
  /** What the latest batch had cost when it gave way to a step, if it did. */
  private costOfGivingWay: number | undefined
  /** When the current step's wait runs out. It may be held more than once, and that is one wait. */
  private deadline: number | undefined
  private readonly parts: DigesterParts

  constructor(parts: DigesterParts) {
    this.parts = parts
  }

  /** The batch in flight. */
  get running(): Promise<void> | undefined {
    return this.batch?.done
  }

  /** Whether a step at the ceiling would be held. */
  get mayHold(): boolean {
    return this.awaited.some(batch => !batch.overdue) && isWorthWaitingFor(this.backoff)
  }

  get status(): DigesterStatus {
    const { route, state, byTranscript, oneSlot } = this
    const prepared = this.foldWanted && !this.batch
    const isFallback = byTranscript && sameRoute(route, this.parts.conversation.history.route)
    return { habits: habitsOf(this.parts, route), prepared, state, byTranscript, isFallback, oneSlot }
  }

  /** The route of a batch that starts now. */
  private get route(): Route {
    const { history, outlook, config } = this.parts.conversation
    return digestRoute(history.route ?? outlook.route, config)
  }

  private get oneSlot(): boolean {
    const { slots, conversation } = this.parts
    const { route } = this
    return route.provider === conversation.outlook.route.provider && slots.isSingle(route, conversation.config)
  }

  private get byTranscript(): boolean {
    const { route, badReply } = this
    if (!sameRoute(route, this.parts.conversation.history.route ?? route)) return true
    if (!badReply || !sameRoute(badReply.route, route)) return false
    // The cheaper form gets another chance once we can afford to see it fail again.
    return !badReply.followedUp || !mayWaste(badReply.cost, this.spending)
  }

  /** Our own batch, or else those that keep one from starting. One of a fork's kin may bring the digests wanted. */
  private get awaited(): Batch[] {
    const { slots, kin, conversation } = this.parts
    if (this.batch) return [this.batch]
    const ofKin = kin().flatMap(other => other.digester?.batch ?? [])
    return ofKin.length > 0 ? ofKin : slots.blocking(this.route, conversation.config)
  }

  private get backoff(): Backoff | undefined {
    return this.backoffs.get(routeKey(this.route))
  }

  private get spending(): Spending {
    const { figures, ledger } = this.parts.conversation
    return { bill: billSoFar(figures.saving) + ledger.usage.cost, wasted: ledger.usage.wasted }
  }

  private get state(): DigesterStatus['state'] {
    if (this.batch) return this.batch.overdue ? 'paused' : 'running'
    const { ledger, history, outlook, config, digestError } = this.parts.conversation
    // After a restart, all that is known of earlier failures is what they cost.
    const backoff = this.backoff ?? (this.backoffs.size === 0 && digestError ? storedBackoff(ledger.usage) : undefined)
    const hasAnotherWay = this.badReply?.followedUp === false && backoff?.failures === 1
    if (!backoff || this.insisted || hasAnotherWay) return 'idle'
    const fullness = history.size / limitsOf(config, outlook.window).ceiling
    return mayRetry(backoff, this.now, this.spending, fullness) ? 'idle' : 'paused'
  }

  private get now(): Moment {
    return { step: this.parts.conversation.history.steps, time: Date.now() }
  }

  ask(asked: Situation['asked']): void {
    this.asked = asked
  }

  /** For `now`: the next batch starts whatever has failed before, if `lacksDigests` says so on those terms. */
  insist(lacksDigests: () => boolean): void {
    this.insisted = true
    this.insisted = lacksDigests()
    if (this.insisted) this.foldWanted = this.batch !== undefined
  }

  /** A batch that is still in flight has a fold of its own coming. */
  foldTried(): void {
    this.foldWanted &&= this.batch !== undefined
  }

  folded(): void {
    this.asked = undefined
    this.insisted = false
  }

  /** What is left of `now` after a step is the fold whose digests are on their way. */
  stepPlanned(): void {
    this.asked = this.asked && (this.batch || this.insisted) ? 'fold' : undefined
  }

  /** @returns whether a fork's parent or siblings had digests that this conversation lacked. */
  shareWithKin(): boolean {
    const { kin, conversation } = this.parts
    return kin().filter(other => conversation.ledger.shareFrom(other.ledger)).length > 0
  }

  mayStart(when: Occasion): boolean {
    // A side request repeats the surface, which shows hidden text until the next step.
    if (this.awaited.length > 0 || this.parts.conversation.history.hidden.inView.size > 0) return false
    if (!this.oneSlot) return true
    if (when !== 'in a pause') return when === 'urgent' && isWorthWaitingFor(this.backoff)
    // A user whose pauses are too short for a digest must not pay for an attempt in each.
    return this.insisted || this.costOfGivingWay === undefined || mayWaste(this.costOfGivingWay, this.spending)
  }

  /**
   * Starts a batch for every pending span. Call it between steps only, and only if `mayStart`.
   * @param settling - whether the open turn is about to end.
   */
  start(settling: boolean, forFold: boolean): void {
    const { session, conversation, slots } = this.parts
    const { history, ledger } = conversation
    const header = session.requestHeader()
    if (!header || this.disposed) return
    this.foldWanted ||= forFold
    this.shareWithKin()
    ledger.close(settling, batchEnd(history))
    const wastedBefore = ledger.usage.wasted
    const { route, byTranscript } = this
    const { signal } = this.stopper
    const done = runBatch({ ...this.parts, route, signal }, header, byTranscript)
      .catch((error: unknown): BatchFailure => ({ code: 'ERROR', message: describeError(error) }))
      .then(failure => {
        const cost = ledger.usage.wasted - wastedBefore
        // Otherwise each step at the ceiling would start another, and wait for it as long.
        const wasTooSlow = signal.aborted && this.batch!.overdue && !this.disposed
        const outcome = wasTooSlow ? DIGEST_FAILURES.tooSlow() : failure
        const error = signal.aborted && !wasTooSlow ? this.gaveWay(cost) : this.ended(route, outcome, cost)
        slots.open.delete(this.batch!)
        this.batch = undefined
        // A request that was broken off is billed too.
        conversation.batchEnded(error)
        conversation.changed()
      })
    this.batch = { provider: route.provider, done, held: false, overdue: false, stop: () => this.stop() }
    slots.open.add(this.batch)
    conversation.changed()
  }

  stepBegins(): void {
    this.deadline = undefined
  }

  /**
   * Holds a step until a batch has ended, or the step has waited for `digest.llm.timeoutMs`.
   * @returns whether one has ended.
   */
  async hold(stepSignal: AbortSignal): Promise<boolean> {
    const { batch, awaited } = this
    const { conversation } = this.parts
    const signal = AbortSignal.any([stepSignal, this.stopper.signal])
    this.deadline ??= Date.now() + conversation.config.digest.llm.timeoutMs
    this.holding = true
    if (batch) batch.held = true
    conversation.changed()
    const anyEnds = Promise.race(awaited.map(each => each.done)).then(() => true)
    const ended = (await waitFor(anyEnds, this.deadline - Date.now(), { signal })) === true
    this.holding = false
    if (batch) Object.assign(batch, { held: false, overdue: !ended && !signal.aborted })
    conversation.changed()
    return ended
  }

  /** Ends the open batch, and any wait. */
  stop(): void {
    this.stopper.abort()
    this.stopper = new AbortController()
  }

  dispose(): void {
    this.disposed = true
    this.stop()
  }

  /** @returns the error to show. */
  private ended(route: Route, failure: BatchFailure | undefined, cost: number): string | undefined {
    const { credentials } = this.parts.conversation.history
    const key = routeKey(route)
    this.insisted = false
    this.costOfGivingWay = undefined
    if (this.badReply) this.badReply.followedUp = true
    if (failure?.ignoredTask) {
      this.badReply = { route, cost, followedUp: false }
      this.foldWanted = false
    }
    if (failure) this.backoffs.set(key, afterFailure(this.backoffs.get(key), failure.code, cost, this.now))
    else this.backoffs.delete(key)
    return failure && describeError(credentials.redact(`${failure.code}: ${failure.message}`))
  }

  /** That is no failure, and mends none. */
  private gaveWay(cost: number): string | undefined {
    this.costOfGivingWay = cost
    this.foldWanted = false
    return this.parts.conversation.digestError
  }
}
