import { tokensOf } from '../../log/message.ts'
import type { Node } from '../../log/node.ts'
import { tokensOfPins } from '../../notes/pins/text.ts'
import type { PacketRecord } from '../../notes/stored.ts'
import { buildPacket } from '../../packet/build.ts'
import type { PacketRequest } from '../../packet/build.ts'
import { sum } from '../../text/lists.ts'
import { MIN_PACKET_TOKENS } from '../limits.ts'
import type { Situation } from '../situation.ts'
import type { Runs } from './region.ts'

export const MARKER_PREFIX = '[context-steady:'
export const MARKER = `${MARKER_PREFIX} earlier history here is folded into the packet below]`

/** A packet takes the old one's room, and at most this share of the raw history that it replaces. */
const RAW_SHARE = 0.5
/** With its markers, it may take this share of all that it replaces. The rest allows for the error of the estimate. */
const SMALLER_SHARE = 0.9
/** A packet that comes out too large is built again, each time in this share of the room that should have fitted. */
const RETRY_SHARES = [0.95, 0.75, 0.55]

/** A packet may always take this many times its pins. */
const PINS_FACTOR = 2

export interface Fold {
  /** The last run becomes the packet, and each other one a marker. */
  readonly runs: Runs
  readonly packet: string
  readonly record: PacketRecord
}

/** The most that a packet may take in place of `nodes`. */
export function packetRoom(nodes: readonly Node[], budget: number): number {
  const earlier = Math.max(0, ...nodes.filter(node => node.kind === 'packet').map(node => node.tokens))
  const room = earlier + RAW_SHARE * tokensOf(nodes.filter(node => node.kind !== 'packet'))
  return Math.min(budget, Math.max(MIN_PACKET_TOKENS, room))
}

/**
 * The fold of `runs`, or undefined if no packet both fits its budget and, with its markers, is smaller than they are.
 * @param countTokens - a real tokenizer.
 * @param forced - whether the packet must be replaced even by one that is no smaller.
 */
export function buildFold(
  situation: Situation,
  runs: Runs,
  countTokens: (text: string) => number,
  { disk, forced = false }: Pick<PacketRequest, 'disk'> & { readonly forced?: boolean },
): Fold | undefined {
  const { history, ledger, pins, config } = situation
  const budget = situation.limits.packet
  const removed = new Set(runs.flat())
  const kept = history.surface.filter(node => !removed.has(node))
  const markers = MARKER.repeat(runs.length - 1)
  // Pins that were made under a larger budget must neither be cut nor stop all folds.
  const pinned = tokensOfPins(situation, pins.all)
  const allowed = Math.max(budget, PINS_FACTOR * pinned + MIN_PACKET_TOKENS)
  const maxTokens = forced ? allowed : Math.min(allowed, SMALLER_SHARE * tokensOf(removed) - countTokens(markers))
  // The host meters by characters, and its gauge must fall too.
  const maxChars = forced ? Infinity : sum(removed, node => node.chars) - markers.length - 1
  let room = forced ? allowed : Math.min(allowed, packetRoom([...removed], budget) + pinned)
  for (let attempt = 0; ; attempt++) {
    const { text, ...about } = buildPacket(situation, config, { kept, budget: room, disk })
    const fit = Math.min(maxTokens / countTokens(text), maxChars / text.length)
    if (fit >= 1) return { runs, packet: text, record: { ...ledger.unrecorded(), ...about } }
    const retryShare = RETRY_SHARES[attempt]
    if (retryShare === undefined) return undefined
    room *= Math.max(0, fit) * retryShare
  }
}
