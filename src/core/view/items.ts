/** What is known of the work, for a person. */
import { isOpen, type Item, itemsOf, type Notebook } from '../notes/items.ts'
import { head } from '../text/text.ts'

export interface ItemView extends Pick<Item, 'kind' | 'text' | 'turn' | 'citation'> {
  /** Whether it is a line of a digest, which can be wrong. */
  readonly isNote: boolean
}

const BODY_CHARS = 2000

/** The open items other than rules, latest first. */
export function itemsView(notebook: Notebook): ItemView[] {
  const open = itemsOf(notebook).filter(item => isOpen(item) && item.kind !== 'rule')
  return open.reverse().map(({ kind, text, body, turn, citation, span }) => {
    const safe = notebook.history.credentials.redact(head(body ?? text, BODY_CHARS))
    return { kind, turn, citation, text: safe, isNote: span !== undefined && body === undefined }
  })
}
