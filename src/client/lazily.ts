import type { ComponentType, ReactElement, ReactNode } from 'react'
import { h, react, usePhrases } from './kit.ts'

function NotLoaded(): ReactElement {
  return h('p', { className: 'dshcs dshcs-warning', role: 'alert' }, usePhrases().common.notLoaded)
}

/** React catches an error only in a class, which cannot be declared before React has been handed over. */
function makeBoundary(): ComponentType<{ readonly children?: ReactNode }> {
  return class extends react.Component<{ readonly children?: ReactNode }, { readonly failed: boolean }> {
    override state = { failed: false }

    static getDerivedStateFromError(): { readonly failed: boolean } {
      return { failed: true }
    }

    override render(): ReactNode {
      return this.state.failed ? h(NotLoaded) : this.props.children
    }
  }
}

/** A view that is fetched when it is first shown. If it fails to load or to render, a line says so in its place. */
export function lazily<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): (props: Props) => ReactElement {
  let Boundary: ReturnType<typeof makeBoundary> | undefined
  let View: ComponentType<Props> | undefined
  return props => {
    Boundary ??= makeBoundary()
    View ??= react.lazy(async () => ({ default: await load().catch(() => NotLoaded) })) as ComponentType<Props>
    return h(Boundary, null, h(react.Suspense, null, h(View, props)))
  }
}
