/** The stored formats, described in docs/formats.md. They name messages by id, never by position. */
import { z } from 'zod'
import { parseJson } from '../text/text.ts'
import { Lines, Notes } from './notes.ts'

export const RECORD_VERSION = 3

const amount = z.number().min(0)
const strings = z.array(z.string())

const SideUsage = z.object({
  calls: amount,
  failures: amount,
  hit: amount,
  miss: amount,
  output: amount,
  cost: amount,
  /** The part of `cost` that failed requests took. Version 1 lacks it. */
  wasted: amount.default(0),
})
export type SideUsage = z.output<typeof SideUsage>

export const NO_SIDE_USAGE: SideUsage = { calls: 0, failures: 0, hit: 0, miss: 0, output: 0, cost: 0, wasted: 0 }

/** Up to version 2, a digest named things by quoting them. Only `migration.ts` reads this shape. */
const QuotingNotes = Lines.extend({ rules: strings.optional(), closes: strings.optional(), keep: strings.optional() })
export type QuotingNotes = z.output<typeof QuotingNotes>

const Place = z.object({ ref: z.string(), first: z.string(), last: z.string() })
export type SpanPlace = z.output<typeof Place>

const Current = z.object({
  version: z.literal(RECORD_VERSION),
  spans: z.array(Place.extend({ notes: Notes.optional() })),
  /** The number in the id of each item, by its key. */
  ids: z.record(z.string(), z.number().int().positive()),
  usage: SideUsage,
})
export type Stored = z.output<typeof Current>

const Older = z.object({
  version: z.literal([1, 2]),
  spans: z.array(Place.extend({ notes: QuotingNotes.optional() })),
  usage: SideUsage,
})
export type AnyStored = Stored | z.output<typeof Older>

/** What went where in a packet. Messages and items are named by their keys. */
const Manifest = z.object({
  /** One after the other, they are all of its text. */
  sections: z.array(z.object({ name: z.string(), chars: amount })),
  whole: strings,
  clipped: strings,
})
export type Manifest = z.output<typeof Manifest>

const OfPacket = z.object({
  checkpoint: z.object({ spans: amount, through: z.string().nullable() }),
  manifest: Manifest.optional(),
})
export type PacketRecord = AnyStored & z.output<typeof OfPacket>

const AnyVersion = z.discriminatedUnion('version', [Current, Older])

export const SidecarRow = AnyVersion.and(z.object({ error: z.string().optional() }))
export type SidecarRow = z.output<typeof SidecarRow>

/** The record in a packet's source, or undefined if it is damaged or from a later version. */
export function parseRecord(text: string): PacketRecord | undefined {
  return AnyVersion.and(OfPacket).safeParse(parseJson(text)).data
}
