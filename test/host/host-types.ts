/**
 * Has `tsc` compare the types in `src/host/dsh.ts` with those of the installed DSH. Nothing here runs.
 * In a path, `(0)` is a function's first argument, `()` its result, and `[]` what a list or a promise holds.
 */
import type * as Cordis from '@deepseek-ai/cordis'
// These add their services, events and message sources to the host's types.
import type {} from '@deepseek-ai/cordis-plugin-loader'
import type {} from '@deepseek-ai/dsh-agent'
import type {} from '@deepseek-ai/dsh-agent-instructions'
import type {} from '@deepseek-ai/dsh-agent-presets'
import type { HostConnectionService } from '@deepseek-ai/dsh-client-connection'
import type {} from '@deepseek-ai/dsh-commands'
import type {} from '@deepseek-ai/dsh-compaction'
import type {} from '@deepseek-ai/dsh-fs'
import type {} from '@deepseek-ai/dsh-host-webserver'
import type { ContentBlock, Message } from '@deepseek-ai/dsh-llm'
import type {} from '@deepseek-ai/dsh-sandbox-policy'
import type { Session, SessionEvent, SessionEventMap } from '@deepseek-ai/dsh-session'
import type {} from '@deepseek-ai/dsh-session-persistence'
import type {} from '@deepseek-ai/dsh-session-projection'
import type { SessionReferenceResolver } from '@deepseek-ai/dsh-session-reference'
import type {} from '@deepseek-ai/dsh-settings'
import type {} from '@deepseek-ai/dsh-storage-domain'
import type {} from '@deepseek-ai/dsh-system-prompt'
import type {} from '@deepseek-ai/dsh-token-meter'
import type {} from '@deepseek-ai/dsh-tools'
import type * as Ours from '../../src/host/dsh.ts'
import type { Callable, Misfits, MisfitsWithin } from '../support/type-fit.ts'

type InServices = {
  [Name in keyof Ours.Services]: Misfits<Cordis.Context[Name], Ours.Services[Name], Name>
}[keyof Ours.Services]

type ArgumentsOnly<Listener extends Callable> = (...args: Parameters<Listener>) => void

type KeepNext<List extends unknown[]> = { [At in keyof List]: Extract<List[At], Callable> }
type NextAndResultOnly<Listener extends Callable> = (...args: KeepNext<Parameters<Listener>>) => ReturnType<Listener>

/** The walk compares the arguments. It cannot follow a type parameter from `next` to the result, but `extends` can. */
type InListeners = {
  [Name in keyof Ours.Events]:
    | Misfits<ArgumentsOnly<Cordis.Events[Name]>, ArgumentsOnly<Ours.Events[Name]>, Name, 'to the host'>
    | (Ours.Events[Name] extends NextAndResultOnly<Cordis.Events[Name]> ? never : `${Name}() does not fit`)
}[keyof Ours.Events]

type Found =
  | MisfitsWithin<Session, Ours.Session, 'session'>
  | MisfitsWithin<SessionEvent, Ours.SessionEvent, 'event'>
  | MisfitsWithin<Message, Ours.HostMessage, 'message'>
  | MisfitsWithin<ContentBlock, Ours.Block, 'block'>
  // The walk sees only the last overload of `append`.
  | Misfits<SessionEventMap['compaction/prune'], Ours.ShadowPrice, 'shadow price', 'to the host'>
  | Misfits<Cordis.Context['registry'], Ours.Context['registry'], 'registry'>
  | Misfits<Cordis.EventOptions, NonNullable<Parameters<Ours.Context['on']>[2]>, 'on(2)', 'to the host'>
  | InServices
  | InListeners

/** What only newer hosts have. */
type Newer =
  | 'session.snapshotEvents'
  | 'session.toolHistory'
  | 'llm.resolveModelInfo()[].toolUpdate'
  | `${'event' | 'session.append(2)'}.surfaceOp.${'startSeq' | 'endSeq'}`
  | 'message.isError'
  | 'message.source.senderSessionId'
  | 'agent/pre-step(0).modelSelection'
  | 'tokenMeter.measure().nodes[].heuristicTokens'
  | `sessionPersistence.${'open' | 'stat'}`
  | 'settings.configure'
  | 'llm.fileRequestText'
  | 'registry.values()[].fibers[].effectiveConfig'
  | `connection.${'admit' | 'requestRejection'}`
  | 'webServer.register(0).handler(2).principal'

/** What types cannot settle. Only the tests on the real host cover these. */
type Unchecked =
  | 'event.data is any'
  | 'registry.values()[].fibers[].config is any'
  // Their shape depends on the log format, so ours is wider than that of any one host.
  | 'llm.stream(0) does not fit'
  | 'session.append(1) does not fit'
  | `session.append(2).surfaceOp${'' | '.start' | '.end'} does not fit`
  // The host's types list the projections of its own packages only.
  | `sessionProjections.register(0).${'key' | 'schema'} does not fit`
  // It is the same library as the host's fork of it, whose types are declared apart.
  | 'settings.register(1) does not fit'
  // The host renders any JSON, but has checked it against our schema. The result is declared as any block.
  | `tools.register(0).output.render${'(1)' | '()[]'} does not fit`
  // A message's shape depends on the log format.
  | `${'agent/pre-step(0)' | 'commands.register(0).handler(0)'}.agent.inject(0) does not fit`
  // We only hand back a session that the host gave us.
  | 'sandboxPolicy.resolve(0).session does not fit'
  // The store of JSON lines has it, and the type of the service does not say so.
  | 'sessionPersistence.readStoredRevision is not in the host'
  // Its result depends on the name of the service, which the walk cannot follow. `fs` itself is compared.
  | Extract<Found, `agentPresets.serviceFor${string}`>
  // The one member that this host has is private: see `TrustedHostsExists`.
  | 'connection does not fit'
  | 'connection.trustedHosts is not in the host'
  // Likewise: see `ReferenceConfigExists`.
  | 'sessionReferenceResolver does not fit'
  | 'sessionReferenceResolver.config is not in the host'

type Expected = `${Newer} is not in the host` | Unchecked
type None<Sentences extends never> = Sentences

export type NothingElseMisfits = None<Exclude<Found, Expected>>
export type NoExceptionIsStale = None<Exclude<Expected, Found>>

/** The guard reads this private field, which the type of the service does not show. */
export type TrustedHostsExists = HostConnectionService['trustedHosts']

/** Mentions read the host's size limit from this private field. */
export type ReferenceConfigExists = SessionReferenceResolver['config']
