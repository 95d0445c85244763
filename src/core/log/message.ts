/** The log in the core's own words. `src/host/log/decode.ts` produces these from any host format. */
import { sum } from '../text/lists.ts'
import type { Carried } from './carried.ts'

export interface Call {
  readonly id: string
  readonly tool: string
  /** JSON text as the model wrote it, which may be malformed. */
  readonly arguments: string
}

export interface Image {
  /** Equal for the same picture. */
  readonly id: string
  readonly name: string | undefined
  /** Where the message's text names it. */
  readonly at: number
  /** The host's own block, to be given back unchanged. */
  readonly block: { readonly type: string }
}

/** A file that came with a message. */
export interface Upload {
  /** What stands for it in the message's text. */
  readonly label: string
  /** What the host tells the model of it, which holds its only path. */
  describe(): string
}

export type Kind =
  /** The person, a goal, or a subagent's parent speaking. */
  | 'words'
  | 'assistant'
  | 'result'
  /** Any other user-role message. */
  | 'context'
  /** What another compactor left in place of history. */
  | 'summary'
  | 'packet'
  | 'marker'
  /** System and developer nodes, and event types that we do not know. */
  | 'fixed'

export interface Message {
  /** How the host addresses the message today. Host upgrades change it, so it is never stored. */
  readonly handle: number
  readonly id: string
  readonly kind: Kind
  /** The source kind, or the name of the plugin that wrote it. */
  readonly source: string
  /** Text blocks, with a name in place of each other block. */
  readonly text: string
  readonly reasoning: string
  readonly calls: readonly Call[]
  /** For a result, the call that it answers. */
  readonly callId: string | undefined
  readonly isError: boolean
  /** Whether it holds anything but text. */
  readonly rich: boolean
  readonly images: readonly Image[]
  readonly uploads: readonly Upload[]
  /** The id of the conversation that sent it, if another agent did. */
  readonly sender: string | undefined
  /** The subjects on which it supersedes earlier messages, such as one AGENTS.md. */
  readonly scopes: readonly string[]
  /** The ids of the conversations that it brings in because the person mentioned or continued them. */
  readonly mentions: readonly string[]
  readonly carried?: Carried | undefined
  readonly chars: number
  /** Uncalibrated estimate. */
  readonly tokens: number
}

export interface Usage {
  readonly hit: number
  readonly miss: number
  readonly output: number
}

export interface Route {
  readonly provider: string
  readonly model: string
}

/** A call that a program made inside one `run_code` call. */
export interface InnerCall {
  readonly call: Call
  readonly text: string
  readonly isError: boolean
  /** The working directory when it ended, which a program can change between its calls. The history sets it. */
  readonly cwd?: string
}

export type Unfinished = 'failed' | 'was stopped'

export interface TurnFailure {
  readonly code: string
  readonly message: string
}

export type Fact =
  | { readonly type: 'turn-start'; readonly turn: number }
  /** `continue` has put what it takes over into the inbox. */
  | { readonly type: 'queued'; readonly carried: Carried }
  | { readonly type: 'title'; readonly title: string }
  | {
      readonly type: 'turn-end'
      readonly unfinished?: Unfinished | undefined
      readonly failure?: TurnFailure | undefined
    }
  | {
      readonly type: 'append'
      readonly message: Message
      readonly time: number | undefined
      readonly usage: Usage | undefined
      /** Whether it holds thinking that its provider has signed. */
      readonly signed: boolean
    }
  | {
      readonly type: 'replace'
      readonly message: Message
      readonly start: number
      readonly end: number
      /** A packet's stored record. */
      readonly record: string | undefined
    }
  /** What another compactor's request for a summary has used. */
  | { readonly type: 'summarised'; readonly route: Route; readonly usage: Usage; readonly time: number | undefined }
  | { readonly type: 'shadow-price'; readonly tokens: number }
  | {
      readonly type: 'header'
      readonly route: Route
      readonly chars: number
      readonly tokens: number
      readonly ownTokens: number
      readonly replyTokens: number
      /** Equal for headers with the same system prompt and tools. */
      readonly preamble: string
      /** Whether the host has written the request's head afresh, as it does after any replace. */
      readonly startsSeries?: boolean
    }
  | {
      readonly type: 'window'
      readonly tokens: number | undefined
      /** Whether the route gets a changed prompt or a new tool as a later message, which leaves the head as it is. */
      readonly appendsUpdates?: boolean
    }
  /** A background job has started, with the call that started it, or has ended. */
  | { readonly type: 'job'; readonly id: string; readonly callId: string | undefined }
  /** The working directory has changed. Without a path it is the one that the conversation began in. */
  | { readonly type: 'cwd'; readonly path: string | undefined }
  | { readonly type: 'compaction'; readonly live: boolean }
  | { readonly type: 'inner-call'; readonly parentId: string; readonly inner: InnerCall }
  | { readonly type: 'command'; readonly id: string; readonly input: string }
  | { readonly type: 'command-done'; readonly id: string; readonly ok: boolean }

export const TOOL_PREFIX = 'context_steady_'

/** The source that the log's reader gives to our own recall notes. */
export const RECALL_SOURCE = 'context-steady recall'

/** Likewise for our notes about pins, which it knows by how they start. */
export const PIN_SOURCE = 'context-steady pins'
export const PIN_NOTE_PREFIX = '[context-steady pins:'

/** The source of a person's answer to a question that had timed out. Its text is JSON, and holds the questions too. */
export const LATE_ANSWER_SOURCE = 'user-question-reply'

/** The source that the log's reader gives to the system prompt and to each later change of it. */
export const SYSTEM_SOURCE = 'system'

/** The source of a message from another agent, be it the parent's instruction or a subagent's report. */
export const AGENT_SOURCE = 'agent-message'

/** Whether a transcript gives the message as speech. Stored refs and pins rest on this, so it never changes. */
export function isSpeech({ kind, source }: Message): boolean {
  return kind === 'words' || source === AGENT_SOURCE
}

export const STUB_PREFIX = '[context-steady stub:'

/** How a marker starts that repeats one message without its images. */
export const WITHOUT_IMAGES_PREFIX = "[context-steady: this message's images"

/** Whether a message that replaced another is one of our stubs. */
export function isStubText({ kind, text }: Message): boolean {
  return kind === 'result' && text.startsWith(STUB_PREFIX)
}

export function isOwnReplacement(message: Message): boolean {
  return message.kind === 'packet' || message.kind === 'marker' || isStubText(message)
}

export function isOwnNote({ kind, source }: Message): boolean {
  return kind === 'context' && (source === RECALL_SOURCE || source === PIN_SOURCE)
}

export function routeKey({ provider, model }: Route): string {
  return `${provider}/${model}`
}

export function isAnthropic(route: Route): boolean {
  return /claude|anthropic/i.test(routeKey(route)) && !/deepseek/i.test(route.model)
}

export function sameRoute(a: Route | undefined, b: Route | undefined): boolean {
  return a?.provider === b?.provider && a?.model === b?.model
}

export function tokensOf(messages: Iterable<Message>): number {
  return sum(messages, message => message.tokens)
}
