import type { Config } from '../core/config/config.ts'
import { describeError } from '../core/text/text.ts'
import { FIRST } from './check/listeners.ts'
import { SelfCheck } from './check/self-check.ts'
import type { Conversation } from './conversation.ts'
import { Conversations } from './conversations.ts'
import type { Context, Events, HostMessage } from './dsh.ts'
import { PersonsLanguage } from './language.ts'
import { rescueIfStopped } from './loop/stop.ts'
import { findOlderPlugins, type OlderPlugins } from './older-plugins.ts'
import { Workspaces } from './workspace/workspaces.ts'

type Added = readonly HostMessage[]
type MessagesChange = (conversation: Conversation, messages: Added, signal: AbortSignal) => Added | Promise<Added>

/** What the hooks, tools, command and endpoint of one loaded plugin share. */
export class Plugin {
  readonly ctx: Context
  /** The config that we were loaded with, and the one in force, which has the settings page's values too. */
  readonly profile: Config
  config: Config
  /** The keys in our section of DSH's settings that are unknown, or have a bad value. */
  badSettings: readonly string[] = []
  readonly language = new PersonsLanguage()
  readonly check: SelfCheck
  readonly conversations: Conversations
  readonly workspaces: Workspaces
  /** What could not be registered, and why. */
  readonly refused = new Map<string, { readonly why: string; readonly register: () => unknown }>()
  /** Our `apply`, by which the host's registry knows us. */
  readonly identity: unknown

  constructor(ctx: Context, config: Config, identity: unknown) {
    this.ctx = ctx
    this.profile = config
    this.config = config
    this.identity = identity
    this.check = new SelfCheck(ctx)
    this.conversations = new Conversations(ctx, config, this.check)
    this.workspaces = new Workspaces(ctx, this.conversations)
  }

  reconfigure(config: Config): void {
    this.config = config
    this.conversations.reconfigure(config)
  }

  /** Listens ahead of the host's own plugins. */
  onFirst<Name extends keyof Events>(name: Name, listener: Events[Name], scope: Pick<Context, 'on'> = this.ctx): void {
    this.check.listeners.on(scope, name, listener, FIRST)
  }

  /**
   * Lets `change` rewrite the messages that a step is about to add, once the host has settled them. An error shows in
   * status under `name`, and leaves them as they are.
   */
  onMessages(name: string, change: MessagesChange, scope?: Pick<Context, 'on'>): void {
    const listener: Events['agent/pre-step'] = async ({ agent, messages: claimed, signal }, next) => {
      const decision = await next()
      const { messages } = decision as { readonly messages?: readonly HostMessage[] }
      if (!messages) return decision
      const conversation = this.conversations.of(agent.session)
      try {
        return { ...decision, messages: await change(conversation, messages, signal) }
      } catch (error) {
        conversation.report(error, `${name}: `)
        return decision
      } finally {
        rescueIfStopped(agent, claimed, signal)
      }
    }
    this.onFirst('agent/pre-step', listener, scope)
  }

  get olderPlugins(): OlderPlugins {
    return findOlderPlugins(this.ctx, this.identity)
  }

  /** A name that another plugin has taken shows in status, and does not stop DSH from starting. */
  offer(name: string, register: () => unknown): void {
    const refuse = (error: unknown): void => void this.refused.set(name, { why: describeError(error), register })
    this.refused.delete(name)
    try {
      Promise.resolve(register()).catch(refuse)
    } catch (error) {
      refuse(error)
    }
  }

  /** Takes the names that have come free. */
  offerAgain(): void {
    for (const [name, { register }] of Array.from(this.refused)) this.offer(name, register)
  }
}
