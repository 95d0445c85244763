import { filesToRead } from '../../core/packet/file-text.ts'
import { buildFold } from '../../core/policy/fold/build.ts'
import type { Runs } from '../../core/policy/fold/region.ts'
import { planFold, planStubs } from '../../core/policy/planner.ts'
import { nativeIsDue, pressure, type Situation } from '../../core/policy/situation.ts'
import type { Conversation } from '../conversation.ts'
import type { FileService, Session } from '../dsh.ts'
import { haltOf } from '../health.ts'
import { dialectOf } from '../log/dialect.ts'
import { type Target, writeFold, writeStubs } from '../log/writer.ts'
import type { Plugin } from '../plugin.ts'
import type { Occasion } from './digester.ts'
import { fileServiceOf, readDisk } from './files.ts'
import { writeHiding } from './hiding.ts'
import { modelInfoOf } from './side-request.ts'
import { countTokens, loadTokenizer } from './tokenizer.ts'

/** The request that is about to be made. */
export interface Step {
  readonly session: Session
  readonly signal: AbortSignal
  /** Estimated tokens of the messages that it adds and that are not in the log yet. */
  readonly incoming: number
}

/** A step at the ceiling may wait, check files and fold more than once: for others' batches, and then its own. */
const ROUNDS = 12

/** Runs `work`, and keeps an error of ours for status instead of failing the turn. */
export async function contained<Result>(
  conversation: Conversation,
  work: () => Result,
): Promise<Awaited<Result> | undefined> {
  try {
    return await work()
  } catch (error) {
    conversation.report(error)
    return undefined
  }
}

export function targetOf({ ctx, conversations }: Plugin, session: Session): Target {
  const { history } = conversations.of(session)
  return { session, dialect: dialectOf(session.header.version)!, history, meter: ctx.tokenMeter }
}

/** The user's wish to hide something outranks their `off`. */
export function mayHide(plugin: Plugin, conversation: Conversation): boolean {
  return (haltOf(plugin, conversation)?.kind ?? 'off') === 'off'
}

export async function hideFromView(plugin: Plugin, session: Session): Promise<void> {
  const conversation = plugin.conversations.of(session)
  if (conversation.history.hidden.inView.size === 0 || !mayHide(plugin, conversation)) return
  await contained(conversation, () => writeHiding(conversation, targetOf(plugin, session)))
}

/** Starts a batch, if one may start. The tokenizer that its fold will need loads while the provider writes. */
export function startBatch(conversation: Conversation, when: Occasion, forFold: boolean): void {
  const { digester, history } = conversation
  if (!digester?.mayStart(when)) return
  digester.start(when === 'in a pause' && history.turnOpen, forFold)
  setImmediate(() => void contained(conversation, loadTokenizer)).unref()
}

/** @returns whether a packet that fits could be made. */
function fold(
  conversation: Conversation,
  target: Target,
  situation: Situation,
  runs: Runs,
  disk?: ReadonlyMap<string, string>,
): boolean {
  const { ledger, config } = situation
  if (!config.prune.requireAuthoritativeDigest) ledger.close(false)
  conversation.digester!.foldTried()
  const built = buildFold(situation, runs, countTokens, { disk })
  if (!built) return false
  writeFold(target, built)
  conversation.folded()
  return true
}

/** @returns whether the step has to wait, but not yet. */
async function foldOrDigest(
  conversation: Conversation,
  target: Target,
  step: Step,
  current: () => Situation | undefined,
  fs: FileService | undefined,
): Promise<boolean> {
  const digester = conversation.digester!
  let disk: ReadonlyMap<string, string> | undefined
  for (let round = 0, situation = current(); situation && round < ROUNDS; round++, situation = current()) {
    const plan = planFold(situation)
    if (plan.action === 'wait') return false
    if (plan.action === 'fold' && fs && !disk) {
      // It blocks the process as it loads, and would use up the time that the files are given.
      loadTokenizer()
      // The next round plans again, since the plan may not outlast the wait.
      disk = await readDisk(fs, filesToRead(situation), step.signal)
      continue
    }
    if (plan.action === 'fold') {
      const folded = fold(conversation, target, situation, plan.runs, disk)
      if (!folded || pressure(conversation.situation(step.incoming)) < 1) return false
      continue
    }
    if (digester.shareWithKin()) continue
    startBatch(conversation, plan.urgent ? 'urgent' : 'beside a step', true)
    if (!plan.urgent || !digester.mayHold) return false
    // Until its messages are in the log nobody sees them, so such a step waits later.
    if (step.incoming > 0) return true
    const ended = await digester.hold(step.signal)
    if (!ended && !digester.running) return false
    disk = undefined
  }
  return false
}

/**
 * Carries out the planner's two actions before a request. It never throws, and yields to the step's signal.
 * A step with incoming messages is not held here. It waits as its request goes out, in `dispatch.ts`.
 */
export async function rewrite(plugin: Plugin, step: Step): Promise<void> {
  const { ctx, conversations } = plugin
  const { session, signal, incoming } = step
  await conversations.sidecar.ready
  const conversation = conversations.of(session)
  await hideFromView(plugin, session)
  if (haltOf(plugin, conversation)) return conversation.digester?.ask(undefined)
  const { outlook } = conversation
  const target = targetOf(plugin, session)
  // Much can change during an await, so each step asks again.
  const current = (): Situation | undefined => {
    const stopped = signal.aborted || !conversations.holds(session) || haltOf(plugin, conversations.of(session))
    return stopped ? undefined : conversation.situation(incoming)
  }

  if (outlook.switching) {
    await contained(conversation, async () => {
      outlook.declare((await modelInfoOf(ctx.llm, outlook.route))?.context?.contextWindow)
    })
  }
  const waitsLater = await contained(conversation, () =>
    foldOrDigest(conversation, target, step, current, fileServiceOf(ctx, session)),
  )
  await contained(conversation, () => {
    const situation = current()
    if (!situation) return
    conversation.digester!.stepPlanned()
    if (plugin.olderPlugins.diet) return
    // The fold that is waited for makes stubs needless, unless native compaction would get there first.
    if (waitsLater && !nativeIsDue({ ...situation, incoming: 0 })) return
    const stubs = planStubs(situation)
    if (stubs.length > 0) writeStubs(target, stubs)
  })
}
