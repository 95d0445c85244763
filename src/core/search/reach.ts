import type { Node } from '../log/node.ts'
import { type Item, itemsOf } from '../notes/items.ts'
import { laterThan } from './current.ts'
import { withLeads } from './leads.ts'
import { copyTest, hiddenIdsIn, type Other } from './other.ts'
import type { Passage } from './passages.ts'
import type { Ranking, Scope } from './rank.ts'
import type { Searchable } from './shelves.ts'

/** All that one search or one note looks through: a conversation, and the others that it may reach. */
export class Reach {
  readonly own: Searchable
  readonly items: readonly Item[]
  readonly others: ReadonlyMap<string, Other>
  private readonly hiddenIds: Set<string>
  private readonly isCopy: (passage: Passage) => boolean

  /** It reads whatever the indexes still lack. */
  constructor(own: Searchable, others: readonly Other[]) {
    this.own = own
    this.items = itemsOf(own)
    this.others = new Map(others.map(other => [other.id, other]))
    this.hiddenIds = hiddenIdsIn(own.history, others)
    this.isCopy = copyTest(own.history, others, this.hiddenIds)
    own.index.digests.catchUp(this.items)
    for (const { index } of [own, ...others]) index.log.grow(Infinity)
  }

  otherOf({ elsewhere }: Node): Other | undefined {
    return elsewhere && this.others.get(elsewhere.id)
  }

  /** The title of the other conversation that `node` is from. It is empty if a fork or parent has hidden its source. */
  titleOf(node: Node): string | undefined {
    const other = this.otherOf(node)
    const isHidden = other?.titleId && this.hiddenIds.has(other.titleId)
    return isHidden ? '' : other?.title
  }

  /** @param given - how much a passage counts, or 0 to leave it out. */
  rank(rankIn: (scope: Scope) => Ranking, given: Scope['worth']): Ranking {
    const shelves = [this.own, ...this.others.values()].flatMap(({ index }) => [index.log, index.digests])
    const worth = (passage: Passage): number => (this.isCopy(passage) ? 0 : given(passage))
    return withLeads(rankIn({ shelves, worth }), node => (this.otherOf(node) ?? this.own).index, worth)
  }

  /** What has since become of what `passage` says, in its own conversation. */
  laterThan(passage: Passage, question: string): string[] {
    return laterThan(this.own.history, (this.otherOf(passage.node) ?? this).items, passage, question)
  }
}
