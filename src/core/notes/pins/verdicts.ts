import type { History } from '../../log/history.ts'
import { Refusal } from '../../log/refusal.ts'
import { saidIn } from '../../log/said.ts'
import type { TypedCitation } from '../../log/typed-ref.ts'
import type { Words } from '../notes.ts'
import { isUsers, pinnedBy } from './passages.ts'

/** The person's own word on items: `end`, `restore` and `rule`. Like pins, it is stored only as logged commands. */
export class Verdicts {
  /** By an item's key, whether the person has ended it or put it in force, and in which turn. */
  readonly states = new Map<string, { readonly ended: boolean; readonly turn: number }>()
  /** What they have marked as a rule. */
  readonly marked: Words[] = []
  /** The keys of the items whose change no note has told the model of yet. */
  readonly untold = new Set<string>()
  /** Whether another compactor has just written a summary, which may lack the rules. The next step repeats them. */
  rulesAreLost = false

  set(key: string, ended: boolean, turn: number): void {
    this.states.set(key, { ended, turn })
    this.untold.add(key)
  }
}

/**
 * The user's own words that `citation` names.
 * @throws a `Refusal` if it names none.
 */
export function wordsToMark(history: History, citation: TypedCitation): Words {
  let passage
  try {
    passage = pinnedBy(history, citation).find(isUsers)
  } catch (error) {
    // Those refusals speak of pinning.
    if (!(error instanceof Refusal)) throw error
  }
  if (!passage) throw new Refusal({ kind: 'not-your-message' })
  return { said: saidIn(passage.node)[0]!.key, from: passage.from, to: passage.to }
}
