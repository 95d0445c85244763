import { holds } from '../support/in-view.ts'
import { extendsRequest, MODELS, o200k } from '../support/provider.ts'
import { replay } from '../support/replay.ts'
import { sum } from './sum.ts'

/** What `Host.start` takes for each arm. */
export const ARMS = {
  native: { plugin: false },
  'native-100k': { plugin: false, native: { thresholdRatio: 0.1, retainTokens: 16_000 } },
  ours: {},
}

/** What DSH's own DeepSeek adapter asks for. From log format 4 on, native compaction starts early to leave it room. */
export const DEEPSEEK_MAX_TOKENS = 256_000

/**
 * Real models read this many tokens again after a compaction, within 20 steps. Each fold is charged with them, once
 * as misses and then as hits. BENCHMARK.md gives the source.
 */
const REREAD_TOKENS = 6400
const REREAD_HITS = 20

/** The bill in dollars, by what it paid for. */
function partsOf(provider, price) {
  const { main, side } = provider
  const again = main.map((request, at) => {
    const before = main[at - 1]
    if (!before || extendsRequest(request, before)) return 0
    // A rewrite is charged with what it missed beyond the step's new messages.
    const fresh = request.messages.length - request.messages.findLastIndex(message => message.role === 'assistant')
    return Math.max(0, request.tokens - request.hit - provider.tokensOf(request.messages.slice(-fresh)))
  })
  const rewrites = (sum(again, tokens => tokens) * price.miss) / 1e6
  return {
    hits: (sum(main, request => request.hit) * price.hit) / 1e6,
    fresh: (sum(main, request => request.tokens - request.hit) * price.miss) / 1e6 - rewrites,
    output: (sum(main, request => request.output) * price.output) / 1e6,
    rewrites,
    side: provider.bill({ requests: side }),
  }
}

/**
 * The folds and native compactions in `chats`. One that forks have inherited counts once. Our markers also replace
 * messages, and are neither.
 */
export function foldsIn(...chats) {
  const isFold = ({ type, data }) => type === 'user/message' && !data.content[0].text?.startsWith('[context-steady')
  const folds = chats.flatMap(chat => chat.replacements).filter(isFold)
  return new Set(folds.map(event => event.data.id)).size
}

/** Which of the user's prompts the last request lacks. */
function promptsOf(turns, request) {
  const prompts = turns.flatMap(turn => turn.prompts).filter(text => text.length >= 20 && text.length <= 2000)
  return { of: prompts.length, missed: prompts.filter(text => !holds(request, text)) }
}

/** Replays one transcript on one arm and route. `replayed` is the bill without the charge for re-reading. */
export async function measure({ records, config, setup, cwd }, arm, route, progress) {
  const { provider: seller, price } = MODELS[route]
  const maxTokens = seller === 'deepseek-official' ? DEEPSEEK_MAX_TOKENS : undefined
  const options = { invariants: false, files: true, cwd, maxTokens, ...setup, ...arm, route, progress }
  if (config && arm.plugin === undefined) options.config = { ...arm.config, ...config }
  // The threshold is a share of the window, and the arm means 100,000 tokens.
  if (arm.native && setup?.window) {
    options.native = setup.window > 125_000 ? { ...arm.native, thresholdRatio: 100_000 / setup.window } : {}
  }
  const { host, chat, provider, turns, waiting } = await replay(records, options)
  const recorded = provider.main.filter(request => !request.reply.extra)
  const folds = foldsIn(chat)
  const rereading = (folds * REREAD_TOKENS * (price.miss + REREAD_HITS * price.hit)) / 1e6
  const result = {
    cost: provider.bill() + rereading,
    replayed: provider.bill(),
    strict: provider.bill({ strict: true }) + rereading,
    parts: { ...partsOf(provider, price), rereading },
    waiting,
    tokens: sum(provider.requests, request => request.tokens),
    peak: Math.max(...provider.requests.map(request => request.tokens)),
    folds,
    packets: chat.packets.map(event => o200k(event.data.content[0].text)),
    extraSteps: provider.main.length - recorded.length,
    sizes: recorded.map(request => request.tokens),
    prompts: promptsOf(turns, provider.last),
  }
  await host.stop()
  return result
}
