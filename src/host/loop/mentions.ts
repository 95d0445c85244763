/**
 * The host makes its snapshot of an @mentioned conversation from the surface, and passes over our packet. So it lacks
 * all that we folded. This rebuilds such a snapshot, in the host's own format.
 */
import { z } from 'zod'
import type { Route } from '../../core/log/message.ts'
import { isFolded, type MentionLine, selectMention } from '../../core/state/mention.ts'
import { parseJson, quote } from '../../core/text/text.ts'
import type { Conversation } from '../conversation.ts'
import { type HostMessage, MENTION_KIND } from '../dsh.ts'
import { haltOf } from '../health.ts'
import { dialectOf } from '../log/dialect.ts'
import { carryingMessage } from '../log/writer.ts'
import type { Plugin } from '../plugin.ts'
import { waitFor } from './deadline.ts'

/** The host's default limit on one snapshot, in bytes. */
const DEFAULT_BYTES = 65_536
/** Newer hosts give a snapshot a share of the window, at this many bytes to a token. */
const HOST_BYTES_PER_TOKEN = 4
/** Milliseconds that a step waits for the mentioned logs. The host has just read them, so more means a fault. */
const READ_MS = 10_000

/** The snapshots are one line of JSON, in which the host escapes every `<`. */
const SNAPSHOTS = /(?<=<referenced-sessions>\n)[^\n]*(?=\n<\/referenced-sessions>)/

const References = z.array(z.looseObject({ sessionId: z.string() }))
const Snapshot = z.object({
  sessionId: z.string(),
  capturedThroughSeq: z.number(),
  conversation: z.array(z.strictObject({ role: z.string(), text: z.string() })),
})
type Snapshot = z.output<typeof Snapshot>

/** It only checks, since parsing would reorder the keys of what must pass through byte for byte. */
function isSnapshot(value: unknown): value is Snapshot {
  return Snapshot.safeParse(value).success
}

function serialise(value: unknown): string {
  return JSON.stringify(value).replaceAll('<', '\\u003c')
}

function bytesOf(value: unknown): number {
  return Buffer.byteLength(serialise(value))
}

/** The host's limit on one snapshot for a request on `route`, in bytes. */
async function limitOf({ ctx }: Plugin, route: Route): Promise<number> {
  const { maxReferenceBytes, referenceContextFraction } = ctx.get('sessionReferenceResolver')?.config ?? {}
  if (maxReferenceBytes !== undefined) return maxReferenceBytes
  if (!referenceContextFraction) return DEFAULT_BYTES
  const info = await ctx.llm.resolveModelInfo(route.provider, route.model).catch(() => undefined)
  const window = info?.context?.contextWindow ?? 0
  return Math.max(DEFAULT_BYTES, Math.floor(window * HOST_BYTES_PER_TOKEN * referenceContextFraction))
}

/** A new snapshot in place of the host's, and the statistics that the message's source keeps about it. */
function rebuild(snapshot: Snapshot, mentioned: Conversation, limit: number): { snapshot: Snapshot; stats: object } {
  // Each line is counted with a comma, and the last has none.
  const bytes = limit - bytesOf({ ...snapshot, conversation: [] }) + 1
  const sizeOf = ({ role, text }: MentionLine): number => bytesOf({ role, text }) + 1
  const mention = selectMention(mentioned.history, snapshot.capturedThroughSeq, { bytes, sizeOf })
  const { lines, compacted, omittedMessages, omittedBytes } = mention
  const rebuilt = { ...snapshot, conversation: [...lines] }
  if (bytesOf(rebuilt) > limit) throw new Error(`it does not fit the host's limit of ${limit} bytes`)
  const stats = {
    compacted,
    originalMessages: lines.length + omittedMessages,
    retainedMessages: lines.length,
    omittedMessages,
    omittedBytes,
    truncated: omittedBytes > 0,
  }
  return { snapshot: rebuilt, stats }
}

async function findWhole(plugin: Plugin, id: string): Promise<Conversation> {
  const conversation = await plugin.conversations.find(id)
  if (!conversation || conversation.broken) throw new Error(`the log of ${quote(id, 100)} could not be read`)
  return conversation
}

/** The host's `message` with the snapshot of each folded conversation rebuilt. If there is none, `message` itself. */
async function unfold(
  plugin: Plugin,
  message: HostMessage,
  mentioned: Conversation[],
  route: Route,
): Promise<HostMessage> {
  const references = References.parse(message.source.references)
  const folded = mentioned.map(each => (isFolded(each.history) ? each : undefined))
  if (!folded.some(Boolean)) return message

  const limit = await limitOf(plugin, route)
  const [block, ...otherBlocks] = message.content
  const text = block?.text ?? ''
  const snapshots = z.array(z.unknown()).safeParse(parseJson(SNAPSHOTS.exec(text)?.[0] ?? '')).data ?? []
  const parts = references.map((reference, at) => {
    const snapshot = snapshots[at]
    const isKnown = isSnapshot(snapshot) && snapshot.sessionId === reference.sessionId
    if (!isKnown) throw new Error('the host wrote it in a format that we do not know')
    const rebuilt = folded[at] && rebuild(snapshot, folded[at], limit)
    const stats = Object.entries(rebuilt?.stats ?? {}).filter(([key]) => key in reference)
    const given = message.source.references![at]
    return { snapshot: rebuilt?.snapshot ?? snapshot, reference: { ...given, ...Object.fromEntries(stats) } }
  })
  const json = serialise(parts.map(part => part.snapshot))
  return {
    ...message,
    content: [{ ...block!, text: text.replace(SNAPSHOTS, () => json) }, ...otherBlocks],
    source: { ...message.source, references: parts.map(part => part.reference) },
  }
}

/** The host's message, whole, and then one of ours for each conversation: its title, pins, rules and items. */
async function completed(plugin: Plugin, from: Conversation, message: HostMessage): Promise<HostMessage[]> {
  const references = References.parse(message.source.references)
  const mentioned = await Promise.all(references.map(({ sessionId }) => findWhole(plugin, sessionId)))
  const dialect = dialectOf(from.header.version)!
  const notes = haltOf(plugin, from) ? [] : mentioned.map(each => carryingMessage(dialect, each.carried(false)))
  return [await unfold(plugin, message, mentioned, from.outlook.route), ...notes]
}

export function installMentions(plugin: Plugin): void {
  const complete = async (from: Conversation, message: HostMessage, signal: AbortSignal): Promise<HostMessage[]> => {
    if (message.source.kind !== MENTION_KIND || !dialectOf(from.header.version) || plugin.check.blocker) {
      return [message]
    }
    const whole = await waitFor(completed(plugin, from, message), READ_MS, { signal })
    if (!whole && !signal.aborted) throw new Error('reading it took too long')
    return whole ?? [message]
  }
  // Registered after the resolver's own listener, and prepended as that is, ours wraps it and sees its message.
  plugin.ctx.inject(['sessionReferenceResolver'], scope => {
    plugin.onMessages(
      'mention: a conversation may lack its folded history',
      async (from, messages, signal) => (await Promise.all(messages.map(each => complete(from, each, signal)))).flat(),
      scope,
    )
  })
}
