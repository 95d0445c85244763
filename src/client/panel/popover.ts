import type { ReactElement, ReactNode } from 'react'
import { h, react } from '../kit.ts'

/** Pixels that stay free at the window's edges, and above the footer. */
const MARGIN = 8

type PopoverProps = Pick<ContextSteady.PanelProps, 'anchor' | 'close'> & {
  readonly label: string
  readonly children?: ReactNode
}

/** Above the anchor, and as near its middle as the window allows. */
function position(box: HTMLElement, anchor: HTMLElement): void {
  const { left, width, top } = anchor.getBoundingClientRect()
  const { clientWidth, clientHeight } = document.documentElement
  const centred = left + (width - box.offsetWidth) / 2
  const bottom = Math.min(top, clientHeight) - MARGIN
  box.style.left = `${Math.max(MARGIN, Math.min(centred, clientWidth - box.offsetWidth - MARGIN))}px`
  box.style.bottom = `${clientHeight - bottom}px`
  box.style.maxHeight = `${bottom - MARGIN}px`
}

/**
 * It is in the browser's top layer, where nothing of DSH's can cover or clip it. It takes the focus, so keys scroll it.
 */
export function Popover({ anchor, close, label, children }: PopoverProps): ReactElement {
  const ref = react.useRef<HTMLDivElement>(null)
  react.useLayoutEffect(() => {
    const [box, button] = [ref.current!, anchor.current!]
    const listening = new AbortController()
    const { signal } = listening
    const closeIfOutside = ({ target }: Event): void => {
      if (target instanceof Node && !box.contains(target) && !button.contains(target)) close()
    }
    const closeOnEscape = (event: KeyboardEvent): void => {
      if (event.key !== 'Escape') return
      event.stopPropagation()
      button.focus()
      close()
    }
    document.addEventListener('pointerdown', closeIfOutside, { signal })
    document.addEventListener('focusin', closeIfOutside, { signal })
    for (const each of [box, button]) each.addEventListener('keydown', closeOnEscape, { signal })

    // The footer also moves when the sidebar does, which changes the size of its row.
    const follow = (): void => position(box, button)
    const observer = new ResizeObserver(follow)
    observer.observe(button.parentElement!)
    window.addEventListener('resize', follow, { signal })
    box.popover = 'manual'
    box.showPopover()
    follow()
    box.focus({ preventScroll: true })
    return () => {
      listening.abort()
      observer.disconnect()
    }
  }, [])
  return h('div', { ref, className: 'dshcs dshcs-panel', role: 'dialog', 'aria-label': label, tabIndex: 0 }, children)
}
