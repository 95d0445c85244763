import type { Config } from '../config.ts'

/** In the provider's tokens. */
export interface Limits {
  readonly window: number
  readonly ceiling: number
  readonly activation: number
  readonly tail: number
  readonly packet: number
}

const ACTIVATION = 60_000
const TAIL = 4000

/** The tail also reaches this many steps back, since what was just read is about to be used. */
export const TAIL_STEPS = 6

/** Below this, a packet has no room for more than its own frame. */
export const MIN_PACKET_TOKENS = 250

/** The limits for a model whose window is `modelWindow`, if known. */
export function limitsOf(config: Config, modelWindow: number | undefined): Limits {
  const window = modelWindow ?? Infinity
  const ceiling = Math.floor(Math.min(config.qualityWindowTokens, window) * (1 - config.reserveRatio))
  const { activationThresholdTokens: activation, tailTokens: tail } = config
  return {
    window,
    ceiling,
    activation: Math.floor(activation === 'auto' ? Math.min(ACTIVATION, ceiling / 2) : Math.min(activation, ceiling)),
    tail: Math.floor(tail === 'auto' ? Math.min(TAIL, ceiling / 8) : tail),
    packet: Math.floor(Math.min(config.packet.maxTokens, Math.max(MIN_PACKET_TOKENS, ceiling / 4))),
  }
}

/** The setting that prevents folding, if one does. */
export function foldBlocker(config: Config): string | undefined {
  if (!config.enabled) return 'enabled is false'
  for (const key of ['digest', 'packet', 'prune'] as const) {
    if (!config[key].enabled) return `${key}.enabled is false`
  }
  if (config.packet.maxTokens < MIN_PACKET_TOKENS) return `packet.maxTokens is under ${MIN_PACKET_TOKENS}`
  if (!config.digest.llm.enabled && config.prune.requireAuthoritativeDigest) {
    return 'digest.llm.enabled is false while prune.requireAuthoritativeDigest is true'
  }
  return undefined
}
