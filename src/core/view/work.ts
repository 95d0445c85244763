/** The work that is open. */
import { isOpen, itemsOf } from '../notes/items.ts'
import type { Item, Notebook } from '../notes/items.ts'
import { head } from '../text/text.ts'

/** In the order shown. */
const KINDS = ['plan', 'todo', 'refusal', 'job', 'next', 'risk'] as const

export interface WorkItem extends Pick<Item, 'text' | 'turn' | 'citation'> {
  readonly kind: (typeof KINDS)[number]
}

const BODY_CHARS = 2000

/** By kind, and latest first. */
export function workView(notebook: Notebook): WorkItem[] {
  const open = itemsOf(notebook).filter(isOpen).reverse()
  return KINDS.flatMap(kind => {
    return open
      .filter(item => item.kind === kind)
      .map(({ text, body, turn, citation }) => {
        return { kind, turn, citation, text: notebook.history.credentials.redact(head(body ?? text, BODY_CHARS)) }
      })
  })
}
