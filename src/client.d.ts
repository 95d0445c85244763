/**
 * The types of `client.ts`. DSH serves that file to the browser byte for byte, where one type annotation
 * would take down the whole web UI. So it is plain JavaScript, and every parameter gets its type from here.
 */
declare namespace ContextSteady {
  type Language = import('./report/phrases/both.ts').Language
  type Pushed = import('./report/shapes.ts').Pushed
  type Stats = import('./report/shapes.ts').Stats
  type Views = typeof import('./client/main.ts')
  type Element = import('react').ReactElement | null

  /** What a route last said. After a failure, `data` is the answer before it. */
  interface Answer<Data> {
    readonly url: string
    readonly data?: Data | undefined
    readonly error?: string
  }

  /** What `client.ts` hands to the views. */
  interface Kit {
    readonly react: typeof import('react')
    /** Have every live answer asked for again by dispatching `change` on it. */
    readonly outdated: EventTarget
    language(): Language
    useLanguage(): Language
    useLive(url: string, revision?: number): Answer<unknown> | null
  }

  /** What DSH gives to every component that it shows for a conversation. */
  interface SessionProps {
    readonly sessionId: string
    useSession<Value>(select: (session: { readonly openState: string }) => Value): Value
    useProjection(key: 'contextSteady'): Pushed | undefined
  }

  interface PanelProps {
    readonly answer: Answer<Stats> | null
    readonly anchor: { readonly current: HTMLElement | null }
    close(): void
  }

  type Opened = false | Partial<Pick<Views, 'Panel'>>

  /** The state that the footer keeps, which it cannot give as type arguments. */
  interface FooterHooks {
    useState(initial: false): [Opened, (value: Opened) => void]
    useState(initial: null): [Answer<Stats> | null, (next: (last: Answer<Stats> | null) => Answer<Stats>) => void]
    useRef(initial: null): { readonly current: HTMLElement | null }
  }

  interface Context {
    readonly slots: {
      inject(name: string, register: () => unknown): unknown
      register(entry: { name: string; id: string }, component: (props: SessionProps) => Element): unknown
    }
    readonly locale: { getSnapshot(): { readonly active: string }; subscribe(changed: () => void): () => void }
    plugin(views: Views, kit: Kit): unknown
  }

  interface Module {
    readonly inject: readonly string[]
    apply(ctx: Context): void
  }
}

interface Window {
  readonly __ModuleLoader__: {
    load(module: {
      id: string
      factory(require: (name: 'react') => ContextSteady.FooterHooks & typeof import('react')): ContextSteady.Module
    }): void
  }
}
