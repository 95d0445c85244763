/** The items that still bear on what the model does next. */
import { isOpen } from '../notes/items.ts'
import type { Item } from '../notes/items.ts'
import { essential, listOffer } from './material.ts'
import type { Material, Offer } from './material.ts'
import { textsOffer } from './passages.ts'

/** Those of an older span are part of the checkpoint, as far as its switch goes. */
function openOfKind({ items, config, recent }: Material, ...kinds: Item['kind'][]): Item[] {
  const isSwitchedOff = ({ span }: Item): boolean =>
    !config.checkpoint.enabled && span !== undefined && !recent.includes(span)
  return items.filter(item => kinds.includes(item.kind) && isOpen(item) && !isSwitchedOff(item)).reverse()
}

/** A rule stays with the words that ended it. So a digest that was misled cannot make one vanish. */
export function rulesOffer({ items, lineOf }: Material): Offer {
  const rules = items.filter(item => item.kind === 'rule')
  // The first request stays whatever else goes, so what has become of its rules must stay too.
  const opening = rules.filter(rule => rule.node === rules[0]!.node)
  const byClaim = [...opening, ...rules.slice(opening.length).reverse()]
  const about = ({ said, turn }: Item): string =>
    ` (turn ${turn}${said!.speaker === 'user' ? '' : `, by the ${said!.speaker}`})`
  const title = 'Rules among those words. Where later words end or change one, go by those words:'
  return essential(listOffer(title, 'rule', byClaim, rule => lineOf(rule, about(rule))))
}

export function listOfKind(material: Material, kind: Item['kind'], title: string): Offer {
  return listOffer(title, 'item', openOfKind(material, kind), item => {
    return material.lineOf(item, item.span ? ` (turn ${item.turn})` : ` (turn ${item.turn}) ${item.citation}`)
  })
}

export function textsOfKind(material: Material, ...kinds: Item['kind'][]): Offer {
  const { lineOf, history } = material
  return textsOffer(
    openOfKind(material, ...kinds).map(item => ({
      title: lineOf(item, ` (turn ${item.turn}) ${item.citation}`),
      turn: item.turn,
      body: () => history.credentials.redact(item.body!),
    })),
  )
}
