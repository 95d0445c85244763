import { buildFold } from '../../core/fold/build.ts'
import { planFold, planStubs } from '../../core/planner.ts'
import type { Situation } from '../../core/planner.ts'
import { describeError } from '../../core/text/text.ts'
import type { Conversation } from '../conversation.ts'
import type { Session } from '../dsh.ts'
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
  look: () => Situation | undefined,
  signal: AbortSignal,
): Promise<void> {
  const deadline = performance.now() + conversation.config.digest.llm.timeoutMs
  for (let round = 0, situation = look(); situation; round++, situation = look()) {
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
  const dialect = dialectOf(session.header.version)
  if (!dialect || !conversation.config.enabled) return
  const { history } = conversation.state
  const target = { session, dialect, history, meter: ctx.tokenMeter }
  const look = (): Situation | undefined =>
    signal.aborted || !conversations.holds(session) || conversations.of(session).broken
      ? undefined
      : conversation.situation(incoming)

  const { outlook } = conversation
  if (outlook.switching) {
    await contained(conversation, async () => outlook.declare(await windowOf(ctx.llm, outlook.route)))
  }
  const { steady, diet } = plugin.rivals
  // Beside the 0.1 plugin, `context_steady_expand` may be its tool, which knows none of our refs.
  if (steady) return
  await contained(conversation, () => fold(conversation, target, look, signal))
  await contained(conversation, () => {
    const situation = look()
    if (!situation || diet) return
    conversation.forced = false
    const stubs = planStubs(situation)
    if (stubs.length > 0) writeStubs(target, stubs)
  })
}
