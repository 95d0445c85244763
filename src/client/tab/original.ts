/** The original behind a ref, a page at a time, in a dialog over the tab. */
import type { KeyboardEvent, ReactElement } from 'react'
import type { Stretch } from '../../core/text/stretches.ts'
import type { OriginalView } from '../../core/view/original.ts'
import { h, react, usePhrases } from '../kit.ts'
import { button, choices, fragment, hint, loaded, warning } from '../parts/controls.ts'
import { marked } from '../parts/text.ts'
import { moveTo } from '../place.ts'
import { describeSource } from './rows.ts'
import { Reply, useSession, useView, withoutTurn } from './session.ts'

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

/** The cited passage, if the page begins before it. */
function citedIn({ text, from, cited }: OriginalView): Stretch[] {
  // To the end of the word, which also keeps a surrogate pair whole.
  const reach = cited[1] - from
  const to = reach + /^\S{0,40}/u.exec(text.slice(reach))![0].length
  return cited[0] > from ? [{ from: cited[0] - from, to }] : []
}

function Page({ page, goTo }: { readonly page: OriginalView; goTo(offset: number): void }): ReactElement {
  const { ref, source, call, hidden, text, from, to, length, previous } = page
  const t = usePhrases()
  const { run } = useSession()
  const box = react.useRef<HTMLPreElement>(null)
  const selected = useSelection(box)
  react.useEffect(() => {
    box.current?.focus()
    box.current?.querySelector('mark')?.scrollIntoView()
  }, [])
  const stretch = selected ?? { from: 0, to: text.length }
  const pin = (): unknown => run(`pin ${ref} offset ${from + stretch.from} length ${stretch.to - stretch.from}`)
  const hide = (): unknown => run(`${hidden ? 'unhide' : 'hide'} ${ref}`, withoutTurn)
  const hideLabel = ref.startsWith('dshcs:digest') ? t.tab.actions.hide : t.hide.button
  const isOwn = !ref.includes('@')
  const position = from > 0 || to < length ? t.recall.position(from, to, length) : ''
  const advice = hidden ? t.tab.isHidden : t.tab.selectToPin
  const attributes = { ref: box, className: 'dshcs-box', tabIndex: 0, role: 'group', 'aria-label': t.tab.original }
  return fragment(
    h('p', null, [describeSource(t, source), call].filter(Boolean).join(' · ')),
    hint(t.common.sentences([position, isOwn ? advice : ''])),
    h('pre', attributes, marked(text, citedIn(page))),
    choices(
      from > 0 && button(t.tab.previous, () => goTo(previous)),
      to < length && button(t.tab.next, () => goTo(to)),
      isOwn && !hidden && button(selected ? t.tab.pinSelection : t.tab.pinPage, pin),
      isOwn && button(hidden ? t.tab.actions.unhide : hideLabel, hide),
    ),
  )
}

export function Original({ citation }: { readonly citation: string }): ReactElement {
  const t = usePhrases()
  const dialog = react.useRef<HTMLDialogElement>(null)
  const [query, setQuery] = react.useState<Record<string, string>>({ ref: citation, around: '' })
  react.useEffect(() => dialog.current?.showModal(), [])
  const body = loaded(t, useView('original', query), page => {
    if ('refused' in page) return warning(page.refused)
    return h(Page, { page, goTo: offset => setQuery({ ref: `${page.ref} offset ${offset}` }) })
  })
  const close = button(t.common.close, () => dialog.current?.close())
  // DSH has its own use for Escape, and can keep it from closing the dialog.
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape') return
    event.stopPropagation()
    dialog.current?.close()
  }
  const closing = { closedby: 'any', onKeyDown, onClose: () => moveTo({ original: undefined }) }
  const attributes = { ref: dialog, className: 'dshcs-original', 'aria-label': t.tab.original, ...closing }
  return h('dialog', attributes, choices(h('h3', { className: 'dshcs-title' }, t.tab.original), close), body, h(Reply))
}
