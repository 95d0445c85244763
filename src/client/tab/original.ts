/** The original behind a ref, a page at a time, in a dialog over the tab. */
import type { ReactElement } from 'react'
import type { OriginalView } from '../../core/view/original.ts'
import { useCommand } from '../commands.ts'
import { h, react, usePhrases } from '../kit.ts'
import { Button, hint, loaded } from '../parts/controls.ts'
import { moveTo } from '../place.ts'
import { Reply } from './rows.ts'
import { useSessionId, useView } from './session.ts'

interface Stretch {
  readonly from: number
  readonly to: number
}

/** What is selected of the one text that `box` holds. */
function useSelection(box: { readonly current: HTMLElement | null }): Stretch | undefined {
  const [selected, setSelected] = react.useState<Stretch>()
  react.useEffect(() => {
    const read = (): void => {
      const selection = document.getSelection()
      const text = box.current?.firstChild
      const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined
      if (!text || !range || range.collapsed || !range.intersectsNode(text)) return setSelected(undefined)
      const from = range.startContainer === text ? range.startOffset : 0
      setSelected({ from, to: range.endContainer === text ? range.endOffset : text.textContent!.length })
    }
    document.addEventListener('selectionchange', read)
    return () => document.removeEventListener('selectionchange', read)
  }, [])
  return selected
}

interface PageProps {
  readonly page: OriginalView
  goTo(offset: number): void
  readonly goBack: (() => void) | undefined
}

function Page({ page: { ref, text, from, to, length }, goTo, goBack }: PageProps): ReactElement {
  const { tab, recall, common } = usePhrases()
  const command = useCommand(useSessionId())
  const box = react.useRef<HTMLPreElement>(null)
  const selected = useSelection(box)
  react.useEffect(() => box.current?.focus(), [])
  const stretch = selected ?? { from: 0, to: text.length }
  const pin = (): unknown => command.run(`pin ${ref} offset ${from + stretch.from} length ${stretch.to - stretch.from}`)
  return h(
    react.Fragment,
    null,
    hint(common.sentences([recall.position(from, to, length), tab.selectToPin])),
    h('pre', { ref: box, className: 'dshcs-box', tabIndex: 0, role: 'group', 'aria-label': ref }, text),
    h(
      'div',
      { className: 'dshcs-choices' },
      from > 0 && h(Button, { onClick: () => goTo(0) }, tab.toStart),
      goBack && h(Button, { onClick: goBack }, tab.previous),
      to < length && h(Button, { onClick: () => goTo(to) }, tab.next),
      h(Button, { onClick: pin, busy: command.busy }, selected ? tab.pinSelection : tab.pinPage),
    ),
    h(Reply, { command }),
  )
}

export function Original({ citation }: { readonly citation: string }): ReactElement {
  const { tab, common } = usePhrases()
  const dialog = react.useRef<HTMLDialogElement>(null)
  const [visited, setVisited] = react.useState([citation])
  react.useEffect(() => dialog.current?.showModal(), [])
  const body = loaded(useView('original', { ref: visited.at(-1)! }), page => {
    if ('refused' in page) return h('p', { className: 'dshcs-warning', role: 'alert' }, page.refused)
    return h(Page, {
      page,
      goTo: offset => setVisited([...visited, `${page.ref} offset ${offset}`]),
      goBack: visited.length > 1 ? () => setVisited(visited.slice(0, -1)) : undefined,
    })
  })
  const close = h(Button, { onClick: () => dialog.current?.close() }, common.close)
  return h(
    'dialog',
    {
      ref: dialog,
      className: 'dshcs-original',
      'aria-label': tab.originalTitle,
      onClose: () => moveTo({ original: undefined }),
    },
    h(
      'div',
      { className: 'dshcs-about' },
      h('h3', null, tab.originalTitle),
      h('span', { className: 'dshcs-actions' }, close),
    ),
    body,
  )
}
