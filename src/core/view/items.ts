import { isOpen, type Item, itemsOf, type Notebook } from '../notes/items.ts'
import { isDigestLine } from '../notes/ledger.ts'
import { mayPin } from '../notes/pins/check.ts'
import { foldedTo } from '../notes/pins/pins.ts'
import { head } from '../text/text.ts'
import { type Opening, openingsIn } from './opening.ts'

/** The rules and all that is known of the work, for a person. */
export interface ItemView extends Pick<Item, 'text' | 'turn' | 'citation'> {
  readonly kind: Exclude<Item['kind'], 'aim'>
  /** What `end` and `restore` take. */
  readonly name: string
  readonly source: Opening
  /** What became of it: an outcome, the user's later words, or their correction. Empty if a command ended it. */
  readonly ended: string | null
  readonly mayRestore: boolean
  /** Whether it is a line of a digest that stands in for folded history, which `correct` takes. */
  readonly mayCorrect: boolean
  readonly mayPin: boolean
}

const BODY_CHARS = 2000

/** Latest first. */
export function itemsView(notebook: Notebook): ItemView[] {
  const { history } = notebook
  const safe = (text: string): string => history.credentials.redact(text)
  const [sourceOf, folded] = [openingsIn(history.log), foldedTo(history)]
  const items = itemsOf(notebook).filter(item => item.kind !== 'aim')
  return items.reverse().map(item => {
    const { key, kind, text, body, turn, citation, span, closed, correctedBy } = item
    const ended = correctedBy?.note ?? closed?.outcome
    return {
      name: `#${key}`,
      kind: kind as ItemView['kind'],
      turn,
      citation,
      text: head(safe(body ?? text), BODY_CHARS),
      source: sourceOf(turn),
      ended: ended === undefined ? null : safe(ended),
      mayRestore: closed !== undefined && !correctedBy,
      mayCorrect: isOpen(item) && isDigestLine(item) && span!.from < folded,
      mayPin: isOpen(item) && mayPin(item),
    }
  })
}
