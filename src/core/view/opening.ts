import type { Node } from '../log/node.ts'
import { preview } from '../text/text.ts'

/** Where something is from, as a person can find it in Chat, which has no turn numbers. */
export interface Opening {
  /** The opening words of the message that began its turn, and that message's time. There are none if nobody spoke. */
  readonly start: string
  readonly time: number
}

const START_CHARS = 40

/** Gives the source of any turn of `log`. */
export function openingsIn(log: readonly Node[]): (turn: number) => Opening {
  const openers = new Map<number, Node>()
  // Of each turn, the first message that somebody said, or else the first of all.
  for (const node of [...log.toReversed(), ...log.filter(each => each.kind === 'words').reverse()]) {
    openers.set(node.turn, node)
  }
  return turn => {
    const opener = openers.get(turn)
    return { start: opener?.kind === 'words' ? preview(opener.text, START_CHARS) : '', time: opener?.time ?? 0 }
  }
}
