import { z } from 'zod'
import { parseJson } from '../text/text.ts'
import { Notes } from './guessed.ts'

/** The stored formats, described in docs/formats.md. They name messages by id, never by position. */
export const RECORD_VERSION = 2

const amount = z.number().min(0)

/** Version 2 added `wasted` here, and `rules`, `closes` and `keep` to the notes. Version 1 reads as lacking them. */
const SideUsage = z.object({
  calls: amount,
  failures: amount,
  hit: amount,
  miss: amount,
  output: amount,
  cost: amount,
  /** The part of `cost` that failed requests took. */
  wasted: amount.default(0),
})
export type SideUsage = z.output<typeof SideUsage>

export const NO_SIDE_USAGE: SideUsage = { calls: 0, failures: 0, hit: 0, miss: 0, output: 0, cost: 0, wasted: 0 }

const StoredSpan = z.object({ ref: z.string(), first: z.string(), last: z.string(), notes: Notes.optional() })
export type StoredSpan = z.output<typeof StoredSpan>

const Stored = z.object({ version: z.literal([1, RECORD_VERSION]), spans: z.array(StoredSpan), usage: SideUsage })

/**
 * Why a fold was made: the user asked, the request was near the ceiling, or re-sending had cost as much as it would.
 */
const FoldReason = z.enum(['asked', 'ceiling', 'pays'])
export type FoldReason = z.output<typeof FoldReason>

export const PacketRecord = Stored.extend({
  checkpoint: z.object({ spans: amount, through: z.string().nullable() }),
  // It is only shown, so one that we do not know must not cost the record.
  reason: FoldReason.optional().catch(undefined),
})
export type PacketRecord = z.output<typeof PacketRecord>

export const SidecarRow = Stored.extend({ error: z.string().optional() })
export type SidecarRow = z.output<typeof SidecarRow>

/** The record in a packet's source, or undefined if it is damaged or from a later version. */
export function parseRecord(text: string): PacketRecord | undefined {
  return PacketRecord.safeParse(parseJson(text)).data
}
