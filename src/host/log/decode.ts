import { Carried } from '../../core/log/carried.ts'
import { COMMANDS } from '../../core/log/command.ts'
import {
  AGENT_SOURCE,
  type Call,
  type Fact,
  type Image,
  type Kind,
  LATE_ANSWER_SOURCE,
  type Message,
  PIN_NOTE_PREFIX,
  PIN_SOURCE,
  RECALL_SOURCE,
  SYSTEM_SOURCE,
  TOOL_PREFIX,
  type Upload,
  type Usage,
} from '../../core/log/message.ts'
import { shortHash } from '../../core/log/refs.ts'
import { estimate } from '../../core/text/estimate.ts'
import { sum } from '../../core/text/lists.ts'
import { parseJson } from '../../core/text/text.ts'
import {
  type Block,
  CARRIED_SECTION,
  type HostMessage,
  type HostUsage,
  MENTION_KIND,
  PLUGIN,
  RECORD_SECTION,
  type RequestHeader,
  type SessionEvent,
  type Source,
} from '../dsh.ts'
import { isOlderPacket } from '../older-plugins.ts'

const NONE: readonly never[] = []
/** The sources that direct the model. Every other one, known or not, is data. */
const SPEAKERS = new Set(['user', 'im', LATE_ANSWER_SOURCE, 'goal', 'coordinator'])
/** Producers that format 4 renamed. */
const RENAMED = new Map([
  ['@deepseek-ai/dsh-system-prompt', 'runtime-context'],
  ['compact-checkpoint', 'compact'],
])

const MESSAGE_TOKENS = 4
const ATTACHMENT_TOKENS = 1000

/** What a message's meaning depends on, beside the message. */
export interface Surroundings {
  /** The id of the conversation that started this one. */
  readonly parent?: string | undefined
  readonly describeFile?: ((attachment: object) => string | undefined) | undefined
}

function producerOf(source: Source): string {
  // The person, writing from a chat app.
  if (source.kind === 'im') return 'user'
  const name = source.kind === 'plugin' ? (source.plugin ?? 'plugin') : source.kind.replace(/^plugin:/, '')
  if (name === PLUGIN && source.form === 'notice') return RECALL_SOURCE
  return RENAMED.get(name) ?? name
}

function sourceOf(type: string, { source }: HostMessage, text: string): string {
  if (type === 'system/message') return SYSTEM_SOURCE
  const producer = producerOf(source)
  return producer === RECALL_SOURCE && text.startsWith(PIN_NOTE_PREFIX) ? PIN_SOURCE : producer
}

function sectionOf(source: Source, name: string): string | undefined {
  return producerOf(source) === PLUGIN ? source.sections?.find(section => section.name === name)?.text : undefined
}

export function carriedBy({ source }: HostMessage): Carried | undefined {
  const record = sectionOf(source, CARRIED_SECTION)
  return record === undefined ? undefined : Carried.safeParse(parseJson(record)).data
}

function kindOf(type: string, message: HostMessage, replaces: boolean, parent: string | undefined): Kind {
  const { source } = message
  if (type === 'assistant/message') return 'assistant'
  if (type === 'tool/result') return 'result'
  if (type !== 'user/message') return 'fixed'
  // Agents' messages go both ways, and only a parent instructs a child.
  const isFromParent = source.kind === AGENT_SOURCE && parent !== undefined && source.senderSessionId === parent
  if ((SPEAKERS.has(source.kind) || isFromParent) && !replaces) return 'words'
  if (sectionOf(source, RECORD_SECTION) !== undefined) return 'packet'
  if (sectionOf(source, CARRIED_SECTION) !== undefined) return 'context'
  if (producerOf(source) !== PLUGIN) return replaces ? 'summary' : 'context'
  return isOlderPacket(message) ? 'summary' : 'marker'
}

function scopesOf(source: Source): readonly string[] {
  const producer = producerOf(source)
  if (producer === PLUGIN) return NONE
  // Such as the time. Once DSH has no runtime context left, its message has no form.
  if (source.form === 'snapshot' || producer === 'runtime-context' || producer === 'skill-catalog') return [producer]
  if (producer !== 'agent-instructions') return NONE
  const scopes = [
    ...(source.baseline ? ['baseline'] : []),
    ...(source.changes ?? []).map(change => `instructions ${change.scope}`),
  ]
  return scopes.length > 0 ? scopes : [producer]
}

function mentionsOf({ kind, references = NONE }: Source): readonly string[] {
  return kind === MENTION_KIND ? references.flatMap(reference => reference.sessionId ?? []) : NONE
}

function isAttachment({ type }: Block): boolean {
  return type !== 'text' && type !== 'reasoning' && type !== 'tool-call'
}

function textOf(blocks: readonly Block[]): string {
  return blocks
    .flatMap(block => {
      if (!isAttachment(block)) return block.type === 'text' ? [block.text ?? ''] : []
      const { name, mediaType, attachmentId } = block.attachment ?? {}
      return [`[${[block.type, name, mediaType, attachmentId].filter(Boolean).join(' ')}]`]
    })
    .join('\n')
}

function imagesOf(blocks: readonly Block[], text: string): Image[] {
  let from = 0
  return blocks.flatMap(block => {
    const shown = textOf([block])
    const at = text.indexOf(shown, from)
    from = at + shown.length
    const { attachmentId: id = shown, name } = block.attachment ?? {}
    return block.type === 'image' ? [{ id, name, at, block }] : []
  })
}

function uploadsOf(blocks: readonly Block[], { describeFile }: Surroundings): Upload[] {
  return blocks.flatMap(block => {
    const { type, attachment } = block
    if (type !== 'file' || !attachment) return []
    const label = textOf([block])
    return [{ label, describe: () => describeFile?.(attachment) ?? label }]
  })
}

export function decodeMessage(
  type: string,
  host: HostMessage,
  handle: number,
  replaces: boolean,
  around: Surroundings = {},
): Message {
  const wrapper = host.content[0]?.type === 'tool-result' ? host.content[0] : undefined
  const blocks = wrapper?.content ?? host.content
  const kind = kindOf(type, host, replaces, around.parent)
  const text = textOf(blocks)
  const reasoning = blocks
    .filter(block => block.type === 'reasoning')
    .map(block => block.text)
    .join('\n')
  const calls = blocks
    .filter(block => block.type === 'tool-call')
    .map((block): Call => ({ id: block.id ?? '', tool: block.name ?? '', arguments: block.arguments ?? '' }))
  const carried = carriedBy(host)
  const attachments = kind === 'fixed' ? 0 : blocks.filter(isAttachment).length
  return {
    handle,
    id: host.id,
    kind,
    source: sourceOf(type, host, text),
    text,
    reasoning,
    calls: calls.length > 0 ? calls : NONE,
    callId: kind === 'result' ? host.source.callId : undefined,
    isError: (wrapper ?? host).isError === true,
    rich: attachments > 0,
    images: attachments > 0 ? imagesOf(blocks, text) : NONE,
    uploads: attachments > 0 ? uploadsOf(blocks, around) : NONE,
    sender: host.source.senderSessionId,
    scopes: kind === 'context' ? scopesOf(host.source) : NONE,
    mentions: carried ? [carried.id] : mentionsOf(host.source),
    carried,
    chars: text.length + reasoning.length + sum(calls, call => call.arguments.length),
    tokens:
      MESSAGE_TOKENS +
      estimate(text) +
      estimate(reasoning) +
      attachments * ATTACHMENT_TOKENS +
      sum(calls, call => MESSAGE_TOKENS + estimate(call.arguments)),
  }
}

export function hasSignedThinking({ source, content }: HostMessage): boolean {
  // The message that ends DSH 0.2.1's own request for a summary has no source.
  return source?.replayState !== undefined && content.some(block => block.type === 'reasoning')
}

export function decodeUsage(usage: HostUsage): Usage {
  return {
    hit: usage.cacheReadTokens ?? 0,
    miss: usage.inputTokens + (usage.cacheWriteTokens ?? 0),
    output: usage.outputTokens,
  }
}

/** The message of a surface event. One of a type that we do not know is sized by all of its data. */
function messageOf({ type, data }: SessionEvent): HostMessage {
  if (type === 'user/message') return data
  if (/^(?:assistant|system|developer)\/message$|^tool\/result$/.test(type) && data.message) return data.message
  return { id: '', role: '', source: { kind: type }, content: [{ type: 'text', text: JSON.stringify(data) }] }
}

function decodeSurface(event: SessionEvent, op: NonNullable<SessionEvent['surfaceOp']>, around: Surroundings): Fact {
  const { type, seq, data, time } = event
  const host = messageOf(event)
  const message = decodeMessage(type, host, seq, op !== 'append', around)
  if (op === 'append') {
    const usage = message.kind === 'assistant' && data.usage ? decodeUsage(data.usage) : undefined
    return { type: 'append', message, time, usage, signed: hasSignedThinking(host) }
  }
  return {
    type: 'replace',
    message,
    start: op.startSeq ?? op.start ?? -1,
    end: op.endSeq ?? op.end ?? -1,
    record: sectionOf(host.source, RECORD_SECTION),
  }
}

function decodeHeader({ config, system = '', tools = NONE }: RequestHeader, startsSeries: boolean): Fact {
  const schemas = JSON.stringify(tools)
  return {
    type: 'header',
    route: { provider: config.provider, model: config.model },
    chars: system.length + schemas.length,
    tokens: estimate(system) + estimate(schemas),
    preamble: shortHash(system + schemas),
    startsSeries,
    replyTokens: config.maxTokens ?? 0,
    ownTokens: sum(tools, tool => (tool.name.startsWith(TOOL_PREFIX) ? estimate(JSON.stringify(tool)) : 0)),
  }
}

/** What an event means to the core, if anything. */
export function decode(event: SessionEvent, around: Surroundings = {}): Fact | undefined {
  const { type, data, surfaceOp } = event
  if (surfaceOp !== undefined) return decodeSurface(event, surfaceOp, around)
  switch (type) {
    case 'turn/start':
      return { type: 'turn-start', turn: data.turn }
    case 'agent/inbox/spliced': {
      const carried = (data.inserted as readonly HostMessage[] | undefined)?.map(carriedBy).find(Boolean)
      return carried && { type: 'queued', carried }
    }
    case 'session/title':
      return { type: 'title', title: String(data.title ?? '') }
    case 'turn/end':
      if (data.reason?.kind === 'error') return { type: 'turn-end', unfinished: 'failed', failure: data.reason.error }
      return { type: 'turn-end', unfinished: data.reason?.kind === 'completed' ? undefined : 'was stopped' }
    case 'request/header':
      return decodeHeader(data.header, data.reason === 'series' || data.startsSeries === true)
    case 'request/context':
      return { type: 'window', tokens: data.contextWindow, appendsUpdates: data.systemPromptUpdate === 'in-history' }
    case 'job/registered':
      return { type: 'job', id: data.jobId, callId: data.toolCall?.callId }
    case 'job/settled':
      return { type: 'job', id: data.jobId, callId: undefined }
    case 'working-directory/change':
      return { type: 'cwd', path: typeof data.cwd === 'string' ? data.cwd : undefined }
    case 'compaction/summary': {
      const route = { provider: data.provider, model: data.model }
      return data.usage && { type: 'summarised', route, usage: decodeUsage(data.usage), time: event.time }
    }
    case 'compaction/prune':
      return { type: 'shadow-price', tokens: data.shadowedTokenCount }
    // A bracket that is still open where a resumed log ends was abandoned.
    case 'compaction/start':
    case 'compaction/end':
    case 'session/end-seed':
      return { type: 'compaction', live: type === 'compaction/start' }
    case 'tool/code-dispatch':
    case 'tool/ptc-dispatch': {
      const call = { id: data.subCallId, tool: data.name, arguments: JSON.stringify(data.arguments) ?? '' }
      return {
        type: 'inner-call',
        parentId: data.rootCallId,
        inner: { call, text: textOf(data.content ?? NONE), isError: data.isError === true },
      }
    }
    case 'command/run':
      return COMMANDS.includes(data.name) ? { type: 'command', id: data.commandId, input: data.args ?? '' } : undefined
    case 'command/done':
      return { type: 'command-done', id: data.commandId, ok: data.kind === 'success' }
    default:
      return undefined
  }
}
