/** The original behind a ref, a page at a time, in a dialog over the tab. */
import type { ReactElement } from 'react'
import type { OriginalView } from '../../core/view/original.ts'
import { h, react, usePhrases } from '../kit.ts'
import { Button, hint, loaded } from '../parts/controls.ts'
import { moveTo } from '../place.ts'
import { Reply } from './rows.ts'
import { useCommand, useView } from './session.ts'

interface Stretch {
  readonly from: number
  readonly to: number
}

/** What is selected of the text in `box`. */
function useSelection(box: { readonly current: HTMLElement | null }): Stretch | undefined {
  const [selected, setSelected] = react.useState<Stretch>()
  react.useEffect(() => {
    const charsBefore = (node: Node, offset: number): number => {
      const before = document.createRange()
      before.selectNodeContents(box.current!)
      const side = before.comparePoint(node, offset)
      if (side === 0) before.setEnd(node, offset)
      return side < 0 ? 0 : before.toString().length
    }
    const read = (): void => {
      const selection = document.getSelection()
      const range = box.current && selection?.rangeCount ? selection.getRangeAt(0) : undefined
      const from = range ? charsBefore(range.startContainer, range.startOffset) : 0
      const to = range ? charsBefore(range.endContainer, range.endOffset) : 0
      setSelected(from < to ? { from, to } : undefined)
    }
    document.addEventListener('selectionchange', read)
    return () => document.removeEventListener('selectionchange', read)
  }, [])
  return selected
}

/** The text, with a mark on the cited passage if the page begins before it. */
function marked({ text, from, cited }: OriginalView): (string | ReactElement)[] {
  const start = cited[0] - from
  if (start <= 0) return [text]
  // To the end of the word, which also keeps a surrogate pair whole.
  const reach = cited[1] - from
  const end = reach + /^\S{0,40}/u.exec(text.slice(reach))![0].length
  return [text.slice(0, start), h('mark', null, text.slice(start, end)), text.slice(end)]
}

function Page({ page, goTo }: { readonly page: OriginalView; goTo(offset: number): void }): ReactElement {
  const { ref, turns, call, text, from, to, length, previous } = page
  // The page is not loaded again after a command.
  const [hidden, setHidden] = react.useState(page.hidden)
  const { hide, tab, recall, common } = usePhrases()
  const command = useCommand()
  const box = react.useRef<HTMLPreElement>(null)
  const selected = useSelection(box)
  react.useEffect(() => {
    box.current?.focus()
    box.current?.querySelector('mark')?.scrollIntoView()
  }, [])
  const stretch = selected ?? { from: 0, to: text.length }
  const pin = (): unknown => command.run(`pin ${ref} offset ${from + stretch.from} length ${stretch.to - stretch.from}`)
  const toggleHidden = async (): Promise<void> => {
    if (await command.run(`${hidden ? 'unhide' : 'hide'} ${ref}`)) setHidden(!hidden)
  }
  const position = from > 0 || to < length ? [recall.position(from, to, length)] : []
  return h(
    react.Fragment,
    null,
    h('p', null, [common.turns(...turns), call].filter(Boolean).join(' · ')),
    hint(common.sentences([...position, tab.selectToPin])),
    h('pre', { ref: box, className: 'dshcs-box', tabIndex: 0, role: 'group', 'aria-label': ref }, ...marked(page)),
    h(
      'div',
      { className: 'dshcs-choices' },
      from > 0 && h(Button, { onClick: () => goTo(previous) }, tab.previous),
      to < length && h(Button, { onClick: () => goTo(to) }, tab.next),
      !hidden && h(Button, { onClick: pin, busy: command.busy }, selected ? tab.pinSelection : tab.pinPage),
      !ref.includes('@') &&
        h(Button, { onClick: toggleHidden, busy: command.busy }, hidden ? hide.undoButton : hide.button),
    ),
    h(Reply, { command }),
  )
}

export function Original({ citation }: { readonly citation: string }): ReactElement {
  const { tab, common } = usePhrases()
  const dialog = react.useRef<HTMLDialogElement>(null)
  const [query, setQuery] = react.useState<Record<string, string>>({ ref: citation, around: '' })
  react.useEffect(() => dialog.current?.showModal(), [])
  const body = loaded(useView('original', query), page => {
    if ('refused' in page) return h('p', { className: 'dshcs-warning', role: 'alert' }, page.refused)
    return h(Page, { page, goTo: offset => setQuery({ ref: `${page.ref} offset ${offset}` }) })
  })
  const close = h(Button, { onClick: () => dialog.current?.close() }, common.close)
  const closing = { closedby: 'any', onClose: () => moveTo({ original: undefined }) }
  return h(
    'dialog',
    { ref: dialog, className: 'dshcs-original', 'aria-label': tab.originalTitle, ...closing },
    h(
      'div',
      { className: 'dshcs-about' },
      h('h3', null, tab.originalTitle),
      h('span', { className: 'dshcs-actions' }, close),
    ),
    body,
  )
}
