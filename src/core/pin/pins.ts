import { parseCommand } from '../conversation/command.ts'
import type { PinCommand } from '../conversation/command.ts'
import type { History, Node } from '../conversation/history.ts'
import type { Fact } from '../conversation/message.ts'
import { Refusal } from '../conversation/refusal.ts'
import { pinnedBy } from './passages.ts'
import type { Pinned } from './passages.ts'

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
}

function foldedTo({ log, surface }: History): number {
  const staying = new Set(surface.map(node => node.index))
  return log.findLastIndex(node => !staying.has(node.index)) + 1
}

/** The pins of one conversation. They are stored nowhere but in the host's record of the commands that made them. */
export class Pins {
  /** Those in force, oldest first. */
  all: readonly Pin[] = []
  /** How many there have ever been. */
  made = 0
  /** By the id of each packet and summary, the pins in force when it was written. */
  private readonly snapshots = new Map<string, readonly Pin[]>()
  /** By id, the input of each command that has yet to end. */
  private readonly running = new Map<string, string>()
  private readonly history: History

  constructor(history: History) {
    this.history = history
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

  add(fact: Fact): void {
    if (fact.type === 'command') this.running.set(fact.id, fact.input)
    if (fact.type === 'replace' && ['packet', 'summary'].includes(fact.message.kind)) {
      this.snapshots.set(fact.message.id, this.all)
    }
    if (fact.type !== 'command-done') return
    const input = this.running.get(fact.id)
    this.running.delete(fact.id)
    if (input !== undefined && fact.ok) this.apply(input)
  }

  private apply(input: string): void {
    const command = parseCommand(input)
    if (command.verb === 'unpin') this.all = this.all.filter(pin => pin.number !== command.number)
    if (command.verb !== 'pin' && command.verb !== 'correct') return
    try {
      this.all = [...this.all, this.draft(command)]
    } catch (error) {
      // A log that has lost the cited message must still open, and later pins keep their numbers.
      if (!(error instanceof Refusal)) throw error
    }
    this.made++
  }
}
