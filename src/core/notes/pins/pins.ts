import type { Command, Mistake, PinCommand } from '../../log/command.ts'
import type { History } from '../../log/history.ts'
import type { Message } from '../../log/message.ts'
import type { Node } from '../../log/node.ts'
import { Refusal } from '../../log/refusal.ts'
import { isUsers, type Pinned, pinnedBy } from './passages.ts'
import { Verdicts } from './verdicts.ts'

/** Names the digest line that a pin takes the place of. */
export interface Correction {
  readonly wrong: string
  readonly turn: number | undefined
  /** How much of the log had been folded. Those digests never change, so the words go on naming the same line. */
  readonly foldedTo: number
}

/** What the user wants the model to keep in view: a note of their own, or passages of the conversation. */
export interface Pin {
  /** It is never used again, so `unpin` cannot hit another pin than the one that was listed. */
  readonly number: number
  /** The latest turn when it was made. */
  readonly turn: number
  readonly note: string | undefined
  readonly passages: readonly Pinned[]
  readonly corrects: Correction | undefined
  /**
   * For a note that the user has not typed here: the messages that it stands for, and whether it is the user's words.
   * `continue` has taken it over, or it is the line of a digest with the key `item`.
   */
  readonly origin?: { readonly nodes: readonly Node[]; readonly isUsers: boolean; readonly item?: string }
}

export function foldedTo({ log, surface }: History): number {
  const staying = new Set(surface.map(node => node.index))
  return log.findLastIndex(node => !staying.has(node.index)) + 1
}

/** The pins of one conversation. They are stored nowhere but in the host's record of the commands that made them. */
export class Pins {
  /** How many there have ever been. */
  made = 0
  readonly verdicts = new Verdicts()
  /** By the id of each packet and summary, the pins in force when it was written. */
  private readonly snapshots = new Map<string, readonly Pin[]>()
  private pinned: readonly Pin[] = []
  private readonly history: History

  constructor(history: History) {
    this.history = history
  }

  /** Those in force, oldest first. A pin of hidden text rests for as long as that is hidden. */
  get all(): readonly Pin[] {
    const nodesOf = (pin: Pin): readonly Node[] => pin.origin?.nodes ?? pin.passages.map(({ node }) => node)
    return this.pinned.filter(pin => !nodesOf(pin).some(node => node.original))
  }

  /**
   * The pin that `command` would make now.
   * @throws a `Refusal` if it cites no text.
   */
  draft(command: PinCommand): Pin {
    const citation = command.verb === 'pin' ? command.citation : undefined
    return {
      number: this.made + 1,
      turn: this.history.turn,
      note: citation ? undefined : command.text,
      passages: citation ? pinnedBy(this.history, citation) : [],
      corrects:
        command.verb === 'correct'
          ? { wrong: command.wrong, turn: command.turn, foldedTo: foldedTo(this.history) }
          : undefined,
    }
  }

  /** A packet holds all of these, and another compactor's summary may repeat any. */
  inForceAt({ id }: Node): readonly Pin[] {
    return this.snapshots.get(id) ?? []
  }

  /** Notes that a packet or a summary has been written. */
  wroteInto({ id }: Message): void {
    this.snapshots.set(id, this.all)
  }

  /** Takes in the pins of the message `by`, which shows them. */
  takeOver(by: Node): void {
    const pins = by.carried!.pins.map(({ text: note, isUsers }): Pin => {
      return {
        number: ++this.made,
        turn: by.turn,
        note,
        passages: [],
        corrects: undefined,
        origin: { nodes: [by], isUsers },
      }
    })
    this.pinned = [...this.pinned, ...pins]
    this.snapshots.set(by.id, pins)
  }

  /** Takes in a command that has succeeded. */
  apply(command: Command | Mistake, draft: (command: PinCommand) => Pin): void {
    if (command.verb === 'unpin') this.pinned = this.pinned.filter(pin => pin.number !== command.number)
    if (command.verb !== 'pin' && command.verb !== 'correct') return
    try {
      this.pinned = [...this.pinned, draft(command)]
    } catch (error) {
      // A log that has lost the cited message must still open, and later pins keep their numbers.
      if (!(error instanceof Refusal)) throw error
    }
    this.made++
  }
}

export const isUsersPin = (pin: Pin): boolean => pin.origin?.isUsers ?? pin.passages.every(isUsers)
