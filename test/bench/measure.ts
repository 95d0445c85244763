import { sum } from '../../src/core/text/lists.ts'
import { extendsRequest, MODELS } from '../support/provider.ts'
import { replay } from '../support/replay.ts'
import { inView, needsOf } from './in-view.ts'

/** What `Host.start` takes for each arm. */
export const ARMS = {
  native: { plugin: false },
  'native-100k': { plugin: false, native: { thresholdRatio: 0.1, retainTokens: 16_000 } },
  ours: {},
  'ours-no-digests': { config: { digest: { llm: { enabled: false } }, prune: { requireAuthoritativeDigest: false } } },
}

/** What DSH's own DeepSeek adapter asks for. From log format 4 on, native compaction starts early to leave it room. */
const DEEPSEEK_MAX_TOKENS = 256_000

/** An edit whose text is out of view is charged one more request of hits, and this many missed tokens. */
const REREAD_TOKENS = 3000

const needs = new WeakMap()

/** The bill in dollars, by what it paid for. */
function partsOf(provider, price, rereads) {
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
    rereads: sum(rereads, ({ step }) => main[step].tokens * price.hit + REREAD_TOKENS * price.miss) / 1e6,
  }
}

/** The bill up to and including each step. */
function spentBy(provider) {
  let spent = 0
  return provider.requests.flatMap(request => {
    spent += provider.bill({ requests: [request] })
    return request.side ? [] : [spent]
  })
}

/** Replays one transcript on one arm and route. */
export async function measure({ records, config, setup }, arm, route, progress) {
  const maxTokens = MODELS[route].provider === 'deepseek-official' ? DEEPSEEK_MAX_TOKENS : undefined
  const options = { invariants: false, maxTokens, ...setup, ...arm, route, progress }
  if (config && arm.plugin === undefined) options.config = { ...arm.config, ...config }
  // The threshold is a share of the window, and the arm means 100,000 tokens.
  if (arm.native && setup?.window) {
    options.native = setup.window > 125_000 ? { ...arm.native, thresholdRatio: 100_000 / setup.window } : {}
  }
  const { host, chat, provider, turns, waiting } = await replay(records, options)
  if (!needs.has(records)) needs.set(records, needsOf(turns))
  const { main } = provider
  const view = inView(main, needs.get(records), turns)
  const parts = partsOf(provider, MODELS[route].price, view.edits.missed)
  const result = {
    cost: provider.bill() + parts.rereads,
    strict: provider.bill({ strict: true }) + parts.rereads,
    parts,
    waiting,
    tokens: sum(provider.requests, request => request.tokens),
    peak: Math.max(...provider.requests.map(request => request.tokens)),
    folds: chat.replacements.filter(
      event => event.type === 'user/message' && !event.data.content[0].text.startsWith('[context-steady'),
    ).length,
    stubs: chat.replacements.filter(event => event.type === 'tool/result').length,
    sideRequests: provider.side.length,
    spent: spentBy(provider),
    sizes: main.map(request => request.tokens),
    ...view,
  }
  await host.stop()
  return result
}
