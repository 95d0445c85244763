/**
 * The parts of DSH that we use, as structural types that hold for every supported log format.
 * Nothing is imported from the host: a linked install would get its own copy of each package.
 * `test/host/host-types.ts` has `tsc` compare them with the types of the installed DSH.
 */
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { ZodType } from 'zod'
import type { Route } from '../core/log/message.ts'

export const PLUGIN = 'dsh-context-steady'

/** The name of the section of a packet's source that holds its record. */
export const RECORD_SECTION = 'dshcs:record'

/** Likewise for what a message has brought from another conversation. */
export const CARRIED_SECTION = 'dshcs:carried'
/** The source kind of the message that the host adds for each prompt that mentions other conversations. */
export const MENTION_KIND = 'session-reference'

export interface Block {
  readonly type: string
  readonly text?: string
  readonly id?: string
  readonly name?: string
  readonly arguments?: string
  readonly content?: readonly Block[]
  readonly isError?: boolean
  readonly attachment?: { readonly attachmentId?: string; readonly name?: string; readonly mediaType?: string }
}

export interface Source {
  readonly kind: string
  readonly plugin?: string
  readonly form?: string
  readonly sections?: readonly { readonly name: string; readonly text: string }[]
  readonly summary?: string
  readonly callId?: string
  readonly senderSessionId?: string
  readonly baseline?: boolean
  /** The adapter's own record of an answer, which holds the signatures of its thinking. */
  readonly replayState?: unknown
  readonly changes?: readonly { readonly scope: string }[]
  readonly references?: readonly { readonly sessionId?: string }[]
}

export interface HostMessage {
  readonly id: string
  readonly role: string
  readonly content: readonly Block[]
  readonly source: Source
  readonly isError?: boolean
}

export interface HostUsage {
  readonly inputTokens: number
  readonly outputTokens: number
  readonly cacheReadTokens?: number
  readonly cacheWriteTokens?: number
}

export interface RequestHeader {
  readonly config: Route & { readonly maxTokens?: number }
  readonly system?: string
  readonly tools?: readonly { readonly name: string }[]
}

export type ReplaceOp = { readonly op: 'replace' } & Partial<
  Readonly<Record<'start' | 'end' | 'startSeq' | 'endSeq', number>>
>

export interface SessionEvent {
  readonly type: string
  readonly seq: number
  readonly time?: number
  /** Its shape depends on the type and the format. Only `decode.ts` and the writer look inside. */
  // oxlint-disable-next-line typescript/no-explicit-any
  readonly data: any
  readonly surfaceOp?: 'append' | ReplaceOp
  readonly sourceEventSeqs?: readonly number[]
}

export interface SessionHeader {
  readonly version: number
  readonly id: string
  readonly createdAt: number
  readonly cwd?: string
  /** Set for a conversation that the person did not open as one: a subagent's, or a `/side` chat. */
  readonly origin?: string
  readonly parentSession?: string
}

/** What the nodes that the next event replaces were worth on the host's meter. */
export interface ShadowPrice {
  readonly shadowedRange: { readonly start: number; readonly end: number }
  readonly shadowedSeqs: readonly number[]
  readonly shadowedTokenCount: number
}

export interface Session {
  readonly id: string
  readonly header: SessionHeader
  readonly seq: number
  readonly surface: { readonly nodes: readonly number[] }
  /** Format 0, up to DSH 0.1.1. */
  readonly events?: readonly SessionEvent[]
  snapshotEvents?(from?: number, to?: number): readonly SessionEvent[]
  /** Format 4. */
  toolHistory?(): unknown
  append(type: 'user/message', data: object, intent: { surfaceOp: 'append' }): SessionEvent
  append(type: 'compaction/prune', data: ShadowPrice): SessionEvent
  append(
    type: 'user/message' | 'tool/result',
    data: object,
    intent: { surfaceOp: ReplaceOp; sourceEventSeqs: number[] },
  ): SessionEvent
  requestHeader(): RequestHeader | undefined
  deriveMessages(): HostMessage[]
  deriveEventMessage(event: SessionEvent): HostMessage | null
}

/** The arguments of one `append`. */
export type Entry =
  | readonly ['compaction/prune', ShadowPrice]
  | readonly ['user/message' | 'tool/result', object, { surfaceOp: ReplaceOp; sourceEventSeqs: number[] }]

/** A session of a later 0.2 host, which can append several events or none of them. */
export interface BatchSession {
  append(entries: readonly Entry[]): unknown
}

export interface StoredLog {
  readonly meta: SessionHeader
  readonly events: readonly SessionEvent[]
}

export interface Agent {
  readonly session: Session
}

export interface Inbox {
  /** Queues a message for the next step, without starting one. */
  inject(message: HostMessage): void
}

export interface Failure {
  readonly message: string
  readonly code: string
  /** The HTTP status, where the adapter gives it. */
  readonly status?: number
}

export type Chunk =
  | { readonly type: 'text-delta'; readonly index: number; readonly text: string }
  | { readonly type: 'reasoning-delta'; readonly index: number; readonly text: string }
  | { readonly type: 'tool-call-delta' | 'block-start' }
  | { readonly type: 'block-end'; readonly index: number; readonly block: Block }
  | { readonly type: 'usage'; readonly usage: HostUsage }
  | { readonly type: 'finish'; readonly reason: { readonly kind: string; readonly failure?: Failure } }

export interface ModelInfo {
  readonly context?: { readonly contextWindow: number }
  readonly defaultMaxTokens?: number
  readonly inputModalities?: readonly string[]
  /** From 0.2 on: how it takes a tool that is added in the middle of a conversation, if it can. */
  readonly toolUpdate?: string
}

/** A request on its way to a provider. */
export interface StreamOptions extends Route {
  readonly messages: readonly HostMessage[]
  readonly sessionId?: string
  readonly purpose?: string
  readonly signal?: AbortSignal
}

export interface Llm {
  stream(options: object): AsyncIterable<Chunk>
  listProviders(): readonly { readonly id: string; readonly name: string }[]
  listModels(provider: string): Promise<readonly { readonly id: string; readonly name: string }[]>
  resolveModelInfo(provider: string, model: string): Promise<ModelInfo>
  /** From 0.1.5 on: what the model gets in place of an uploaded file. */
  fileRequestText?(attachment: object): string
}

export interface TokenMeter {
  measure(session: Session): {
    readonly nodes: readonly { readonly seq: number; readonly tokens: number; readonly heuristicTokens?: number }[]
  }
}

interface FileTarget {
  readonly targetKey: string
  readonly displayPath: string
}

interface FileInfo {
  readonly type: string
  readonly size?: number
  readonly version: string
}

/** A write fails unless the file is as it was when it was read. */
type Expected = { readonly kind: 'createIfAbsent' } | { readonly kind: 'replaceIfVersion'; readonly version: string }

/** What a conversation's sandbox allows. */
interface Policy {
  readonly mode: 'read-only' | 'workspace-write' | 'danger-full-access'
  readonly workspaceRoot: string
}

export interface FileService {
  resolve(path: string, options: { cwd?: string; signal: AbortSignal }): Promise<FileTarget>
  stat(target: FileTarget, signal: AbortSignal): Promise<FileInfo | undefined>
  readText(target: FileTarget, signal: AbortSignal): Promise<string>
  readBytes(target: FileTarget, signal: AbortSignal, maxBytes: number): Promise<Uint8Array>
  writeText(
    target: FileTarget,
    text: string,
    expected: Expected,
    signal: AbortSignal,
    policy?: Policy,
  ): Promise<unknown>
}

export interface Table {
  get(key: string): unknown
  entries(): Iterable<readonly [string, unknown]>
  put(key: string, value: unknown): Promise<void>
  delete(key: string): Promise<unknown>
}

export interface Domain {
  table(name: string): Table
  close(): Promise<void>
}

export interface CommandResult {
  readonly kind: 'success' | 'error'
  readonly text: string
}

interface ToolDefinition {
  readonly name: string
  readonly description: string
  readonly parameters: Readonly<Record<string, unknown>>
  readonly output: { readonly schema: { readonly type: 'string' }; render(args: unknown, text: string): Block[] }
  isConcurrencySafe(): boolean
  presentCall(): { readonly card: 'generic'; readonly title: string }
  execute(args: unknown, context: { readonly agent?: Agent }): Promise<string>
}

export interface Invocation {
  readonly agent: Agent & Inbox
  readonly rawInput: string
  readonly signal: AbortSignal
}

interface CommandDefinition {
  readonly name: string
  readonly description: string
  readonly input: { readonly hint: string }
  handler(invocation: Invocation): Promise<CommandResult>
}

interface ProjectionDefinition<State> {
  readonly key: string
  readonly stateVersion: number
  readonly schema: ZodType
  /** Later hosts also pass the session's header. */
  init(): State
  apply(state: State, event: SessionEvent): State
  view(state: State): unknown
}

interface DomainSpec {
  readonly name: string
  readonly version: number
  readonly tables: Readonly<Record<string, { readonly valueSchema: ZodType }>>
}

export interface Services {
  readonly llm: Llm
  readonly tokenMeter: TokenMeter
  readonly tools: { register(definition: ToolDefinition): unknown }
  readonly fs: FileService
  readonly sandboxPolicy: { resolve(request: { session: Session }): Policy }
  readonly agents: { get(id: string): Agent | undefined }
  readonly agentPresets: { serviceFor(agent: Agent, name: 'fs'): FileService | undefined }
  readonly loader: { await(): Promise<unknown> }
  readonly commands: { register(definition: CommandDefinition): () => unknown }
  readonly sessions: { get(id: string): Session | undefined; flush(session: Session): Promise<unknown> }
  readonly sessionProjections: { register<State>(definition: ProjectionDefinition<State>): unknown }
  readonly sessionPersistence: {
    list(): Promise<readonly unknown[]>
    /** Format 0. Later hosts give the same from `list`. */
    listSnapshots?(): Promise<readonly unknown[]>
    /** The `revision` of one log, as a listing gives it: on format 0, and on later hosts. */
    readStoredRevision?(id: string): Promise<unknown>
    stat?(id: string): Promise<{ readonly revision: unknown } | undefined>
    /** Format 0. */
    inspect?(id: string): Promise<StoredLog>
    open?(
      id: string,
      access: 'read',
    ): Promise<{ readonly header: SessionHeader; read(): Promise<Pick<StoredLog, 'events'>>; close(): Promise<void> }>
  }
  readonly sessionReferenceResolver: {
    readonly config?: { readonly maxReferenceBytes?: number; readonly referenceContextFraction?: number }
  }
  readonly settings: {
    describe(): readonly { readonly ns: string; readonly value: unknown }[]
    /** Up to 0.1.5. */
    register?(
      name: string,
      schema: object,
      options: { base: object },
    ): { get(): unknown; watch(changed: () => void): () => void }
    /** From 0.1.7 on. */
    configure?(page: { auto: boolean }, owner: unknown): () => void
  }
  readonly storageDomain: { open(spec: DomainSpec): Promise<Domain> }
  readonly webServer: {
    register(route: {
      kind: 'exact' | 'prefix'
      path: string
      handler(request: IncomingMessage, response: ServerResponse, peer?: Peer): Promise<void>
    }): () => void
  }
  readonly connection: {
    readonly trustedHosts?: readonly string[]
    admit?(request: IncomingMessage): { readonly peer?: Peer; readonly rejection?: number }
    requestRejection?(request: IncomingMessage): number | undefined
  }
}

/** Whom a web request speaks for. */
export interface Peer {
  readonly principal?: { readonly kind: string }
}

interface Assembly {
  readonly variables: Readonly<Record<string, string | undefined>>
}

/** A listener that gets `next` must give back what `next` gave it: the host reads more of it than we know. */
export interface Events {
  'session/event'(session: Session, event: SessionEvent): void
  'session/created'(session: Session): void
  'session/disposed'(session: Session): void
  'settings/document-updated'(name: string): void
  'system-prompt/assemble'<Whole extends Assembly>(
    assembly: Whole,
    context: { readonly agent?: Agent },
    next: () => Promise<Whole>,
  ): Promise<Whole>
  'agent/pre-step'<Decision>(
    payload: {
      readonly agent: Agent & Inbox
      readonly messages: readonly HostMessage[]
      readonly signal: AbortSignal
      /** The route of the coming request, on later 0.2 hosts. */
      readonly modelSelection?: Route
    },
    next: () => Promise<Decision>,
  ): Promise<Decision>
  'llm/stream'<Part extends Chunk>(options: StreamOptions, next: () => AsyncIterable<Part>): AsyncIterable<Part>
  'agent/turn-stopping'(payload: { readonly agent: Agent }): void
  'agent/request-error'<Action>(
    payload: { readonly agent: Agent; readonly failure: Failure; readonly signal: AbortSignal },
    next: () => Promise<Action>,
  ): Promise<Action | { readonly kind: 'retry' }>
}

/** A cordis context on which the services `Injected` are present. */
export type Context<Injected extends keyof Services = 'llm' | 'tokenMeter' | 'tools'> = Pick<Services, Injected> & {
  /** This loading of the plugin. */
  readonly fiber: unknown
  readonly registry: {
    values(): Iterable<{
      readonly name?: string
      readonly callback: unknown
      readonly fibers: Iterable<
        Partial<Readonly<Record<'config' | 'effectiveConfig', { readonly enabled?: boolean | { get(): boolean } }>>>
      >
    }>
  }
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  on<Name extends keyof Events>(name: Name, listener: Events[Name], options?: { prepend: boolean }): unknown
  effect(start: () => () => unknown): unknown
  inject<Name extends keyof Services>(names: Name[], apply: (ctx: Context<Name>) => void): unknown
}
