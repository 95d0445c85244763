import type { Config } from '../config/config.ts'
import type { History } from '../log/history.ts'
import type { Refetches } from '../log/refetches.ts'
import { sum } from '../text/lists.ts'

/** In the provider's tokens. */
export interface Limits {
  readonly window: number
  readonly ceiling: number
  readonly activation: number
  readonly tail: number
  readonly packet: number
}

/** Few conversations go on for long enough to repay the fold of a smaller request. */
const ACTIVATION_TOKENS = 64_000
/** The tail is paid for again at each fold, so it is short. */
const TAIL_TOKENS = 2000
/** On a small window, the shares of the ceiling that these and the packet take at most. */
const MAX_SHARE = { activation: 1 / 2, tail: 1 / 8, packet: 1 / 4 }

/** The tail also reaches this many steps back, since what was just read is about to be used. */
export const TAIL_STEPS = 3

/** Below this, a packet has no room for more than its own frame. */
export const MIN_PACKET_TOKENS = 250

/** The limits for a model whose window is `modelWindow`, if known. */
export function limitsOf(config: Config, modelWindow: number | undefined): Limits {
  const window = modelWindow ?? Infinity
  const ceiling = Math.floor(Math.min(config.qualityWindowTokens, window) * (1 - config.reserveRatio))
  const { activationThresholdTokens: activation, tailTokens: tail } = config
  const autoActivation = Math.min(ACTIVATION_TOKENS, MAX_SHARE.activation * ceiling)
  const autoTail = Math.min(TAIL_TOKENS, MAX_SHARE.tail * ceiling)
  return {
    window,
    ceiling,
    activation: Math.floor(activation === 'auto' ? autoActivation : Math.min(activation, ceiling)),
    tail: Math.floor(tail === 'auto' ? autoTail : tail),
    packet: Math.floor(Math.min(config.packet.maxTokens, Math.max(MIN_PACKET_TOKENS, MAX_SHARE.packet * ceiling))),
  }
}

/** Where more than this share of what was removed comes back, the work needs it all in view at once. */
const NEEDS_ALL_SHARE = 1 / 2
/** Where that is more than this share of the ceiling, the ceiling rises until it is not. */
const NEEDED_SHARE = 1 / 2

/** `limits`, with a ceiling that makes room for such work. Under the usual one it would read in circles for ever. */
export function withRoomForWork(limits: Limits, history: History, refetches: Refetches, config: Config): Limits {
  if (refetches.share <= NEEDS_ALL_SHARE) return limits
  const needed = sum(history.surface, node => (refetches.cameBack(node) ? node.tokens : 0)) * history.scale
  const wanted = Math.min(needed / NEEDED_SHARE, limits.window * (1 - config.reserveRatio))
  return { ...limits, ceiling: Math.max(limits.ceiling, Math.floor(wanted)) }
}

export type FoldBlocker =
  | { readonly kind: 'key-is-false'; readonly key: string }
  | { readonly kind: 'packet-too-small'; readonly least: number }
  | { readonly kind: 'no-model-digests' }

/** What in the config prevents folding, if anything does. */
export function foldBlocker(config: Config): FoldBlocker | undefined {
  for (const key of ['digest', 'packet', 'prune'] as const) {
    if (!config[key].enabled) return { kind: 'key-is-false', key: `${key}.enabled` }
  }
  if (config.packet.maxTokens < MIN_PACKET_TOKENS) return { kind: 'packet-too-small', least: MIN_PACKET_TOKENS }
  if (!config.digest.llm.enabled && config.prune.requireAuthoritativeDigest) return { kind: 'no-model-digests' }
  return undefined
}
