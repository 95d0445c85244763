import type { Situation } from '../../core/conversation/situation.ts'
import { buildFold } from '../../core/fold/build.ts'
import { planFold, planStubs } from '../../core/planner.ts'
import { describeError } from '../../core/text/text.ts'
import type { Conversation } from '../conversation.ts'
import type { Session } from '../dsh.ts'
import { haltOf } from '../health.ts'
import { dialectOf } from '../log/dialect.ts'
import { writeFold, writeStubs } from '../log/writer.ts'
import type { Target } from '../log/writer.ts'
import type { Plugin } from '../plugin.ts'
import { windowOf } from './side-request.ts'
import { countTokens, loadTokenizer } from './tokenizer.ts'

/** One for a batch that was already in flight, and one for what it lacked. */
const DIGEST_ROUNDS = 2

/** Runs `work`, and keeps an error of ours for status instead of failing the turn. */
export async function contained(conversation: Conversation, work: () => unknown): Promise<void> {
  try {
    await work()
  } catch (error) {
    conversation.error = describeError(error)
  }
}

async function fold(
  conversation: Conversation,
  target: Target,
  current: () => Situation | undefined,
  signal: AbortSignal,
): Promise<void> {
  const deadline = performance.now() + conversation.config.digest.llm.timeoutMs
  for (let round = 0, situation = current(); situation; round++, situation = current()) {
    const plan = planFold(round < DIGEST_ROUNDS ? situation : { ...situation, digestsPaused: true })
    if (plan.action === 'wait') return
    const { history, ledger, config, limits } = situation
    if (plan.action === 'fold') {
      if (!config.prune.requireAuthoritativeDigest) ledger.close(false)
      const built = buildFold(history, ledger, config, plan.runs, limits.packet, countTokens)
      if (!built) return
      writeFold(target, built)
      conversation.error = undefined
      return conversation.save(true)
    }
    conversation.digester!.start(false)
    // The tokenizer loads while the provider works.
    setImmediate(() => void contained(conversation, loadTokenizer)).unref()
    await conversation.digester!.wait(plan.urgent, deadline - performance.now(), signal)
  }
}

/**
 * Carries out the planner's two actions before a request. It never throws, and yields to `signal`.
 * @param incoming - estimated tokens that the step will add.
 */
export async function rewrite(plugin: Plugin, session: Session, incoming: number, signal: AbortSignal): Promise<void> {
  const { ctx, conversations } = plugin
  await conversations.sidecar.ready
  const conversation = conversations.of(session)
  if (haltOf(plugin, conversation)) return
  const { history, outlook } = conversation
  const target = { session, dialect: dialectOf(session.header.version)!, history, meter: ctx.tokenMeter }
  // Much can change during an await, so each step asks again.
  const current = (): Situation | undefined => {
    const stopped = signal.aborted || !conversations.holds(session) || haltOf(plugin, conversations.of(session))
    return stopped ? undefined : conversation.situation(incoming)
  }

  if (outlook.switching) {
    await contained(conversation, async () => outlook.declare(await windowOf(ctx.llm, outlook.route)))
  }
  await contained(conversation, () => fold(conversation, target, current, signal))
  await contained(conversation, () => {
    const situation = current()
    if (!situation || plugin.olderPlugins.diet) return
    conversation.forced = false
    const stubs = planStubs(situation)
    if (stubs.length > 0) writeStubs(target, stubs)
  })
}
