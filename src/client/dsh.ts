/** The parts of DSH's web client that the views use, as structural types that hold for every supported host. */
import type { ReactNode } from 'react'

export interface CommandReply {
  readonly kind: 'success' | 'error'
  readonly text?: string
}

type Executed =
  | { readonly ok: true; readonly value?: { readonly result: CommandReply } }
  | { readonly ok: false; readonly error: { readonly message: string } }

export interface LoggedEvent {
  readonly type: string
  readonly seq: number
  readonly data: {
    readonly name?: string
    readonly source?: { readonly sections?: readonly { readonly name: string }[] }
  }
}

/** A definition says how events of the log become a row in Chat. */
interface RowRegistry {
  register(definition: object): unknown
}

interface Store<Value> {
  getSnapshot(): Value
}

/** Our section of DSH's settings. */
export interface SettingsSection<Value> {
  /** `value` is `user`, which is what this page has set, laid over `base`. */
  getSnapshot(): { readonly value?: Value; readonly base: unknown; readonly user: unknown; readonly writable: boolean }
  subscribe(changed: () => void): () => void
  /** These take a key at the top level only. */
  set(key: string, value: unknown): Promise<unknown>
  unset(key: string): Promise<unknown>
  /** Where keys are marked one by one, as from 0.1.7 on, only this can write a nested one. */
  mutate?(edits: readonly { op: 'set' | 'unset'; path: readonly string[]; value?: unknown }[]): Promise<unknown>
}

interface Services {
  readonly remote: { readonly commands: { execute(sessionId: string, line: string, images: []): Promise<Executed> } }
  readonly conversationEvents: RowRegistry
  readonly settingsScope: { bind<Value>(spec: { namespace: string }): SettingsSection<Value> }
  /** What later hosts have in place of those two. */
  readonly uiConversation: { readonly events: RowRegistry }
  readonly configForms: { get<Value>(entryId: string): SettingsSection<Value> }
  readonly workspaces: { list: Store<{ items: readonly { workspaceId: string; sessionIds: readonly string[] }[] }> }
  readonly sessions: {
    readonly list: Store<{ byId: Record<string, { cwd?: string }> }>
    create(where: object): Promise<string>
    /** Later hosts have `openSession` in its place. */
    open?(sessionId: string): void
  }
  readonly uiWorkspace: { openSession(sessionId: string): void }
}

export interface SlotEntry {
  readonly name: string
  readonly key?: string
  readonly id?: string
  readonly order?: number
  label?(): string
}

/** A service is there only inside an `inject` that names it, or through `get`. */
export interface Context extends Services {
  readonly slots: {
    inject(name: string, register: () => unknown): unknown
    register<Props>(entry: SlotEntry, component: (props: Props) => ReactNode): unknown
  }
  get<Name extends keyof Services>(name: Name): Services[Name]
  effect(start: () => () => unknown): unknown
  inject(names: readonly (keyof Services | 'remote.commands')[], apply: (ctx: Context) => void): unknown
}
