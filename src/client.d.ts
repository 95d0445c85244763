/**
 * The types of `client.ts`. DSH serves that file to the browser byte for byte, where one type annotation
 * would take down the whole web UI. So it is plain JavaScript, and every parameter gets its type from here.
 */
declare namespace ContextSteady {
  type Stats = import('./report/shapes.ts').Stats
  type Element = { readonly type: unknown } | null
  type Child = Element | string | number | false | undefined | readonly Child[]

  type Part = (props: { readonly data: Stats }) => Element

  interface Attributes {
    readonly [name: string]: unknown
    onClick?(): void
    onKeyDown?(event: KeyboardEvent): void
  }

  interface FooterProps {
    readonly sessionId: string
    useProjection(key: 'contextSteady'): { readonly footer: string; readonly revision: number } | undefined
  }

  /** What the endpoint last said for a session. */
  interface Answer {
    readonly sessionId: string
    readonly data?: Stats
    readonly error?: string
  }

  /** Each member is typed for the uses that the client has. */
  interface React {
    createElement(tag: string, attributes: Attributes | null, ...children: Child[]): Element
    createElement(part: Part, props: { readonly data: Stats }): Element
    memo(component: Part): Part
    useState(initial: boolean): [boolean, (value: boolean) => void]
    useState(initial: null): [Answer | null, (value: Answer) => void]
    useRef(initial: null): { readonly current: HTMLElement | null }
    useEffect(effect: () => (() => void) | undefined, dependencies: readonly unknown[]): void
  }

  interface Context {
    readonly slots: {
      inject(name: string, register: () => unknown): unknown
      register(
        entry: { name: string; id: string; order: number; priority: number },
        component: (props: FooterProps) => Element,
      ): unknown
    }
  }

  interface Module {
    readonly inject: readonly string[]
    apply(ctx: Context): void
  }
}

interface Window {
  readonly __ModuleLoader__: {
    load(module: { id: string; factory(require: (name: 'react') => ContextSteady.React): ContextSteady.Module }): void
  }
}
