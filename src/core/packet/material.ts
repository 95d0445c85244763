import type { Config } from '../config/config.ts'
import type { Carried } from '../log/carried.ts'
import type { Node } from '../log/node.ts'
import { cite, turnRef } from '../log/refs.ts'
import type { Item, Notebook } from '../notes/items.ts'
import type { Span } from '../notes/ledger.ts'
import { lineCost } from '../text/estimate.ts'
import { count } from '../text/text.ts'

/** What a packet is made from. */
export interface Material extends Notebook {
  readonly config: Config
  /** The nodes that stay on the surface, and the original messages that do not. */
  readonly kept: readonly Node[]
  readonly gone: readonly Node[]
  /** Whether the model will no longer see the message as it was. A stub does not count as seeing it. */
  isOutOfView(node: Node): boolean
  /** The items of the history that goes. */
  readonly items: readonly Item[]
  /** The spans of `gone`: those that the checkpoint rolls up, and the latest. */
  readonly older: readonly Span[]
  readonly recent: readonly Span[]
  /** What files hold now, by resolved path, as far as the host has said. */
  readonly disk: ReadonlyMap<string, string>
  /** The line of an item, with `about` after its text. */
  lineOf(item: Item, about?: string): Line
}

/** A line that the manifest must know of, because it shows the message or the item with this key. */
export interface Line {
  readonly text: string
  readonly key?: string
  readonly clipped?: boolean
  /** For a message, what it shows of that. */
  readonly words?: Carried['words'][number]
}

/** What one part of the packet has to say. Sizes are in estimated tokens. */
export interface Offer {
  /** All of it, or as much as fits `budget` with a line that says how much is missing. */
  lines(budget: number): (Line | string)[]
  /** How much of it is cut last, when the whole packet has `budget`. */
  essential?(budget: number): number
}

/** Room for the line that says what was cut. */
export const CUT_TOKENS = 30

export const textOfLine = (line: Line | string): string => (typeof line === 'string' ? line : line.text)
export const costOfLine = (line: Line | string): number => lineCost(textOfLine(line))

/** The line that says that `amount` things from these turns on are missing, and where they are. */
export function cutLine(amount: number, what: string, nodes: readonly Pick<Node, 'turn'>[]): string {
  const turns = nodes.map(node => node.turn).sort((a, b) => a - b)
  return `(${count(amount, `more ${what}`)} did not fit ${cite(turnRef(turns[0]!, turns.at(-1)!))})`
}

/** The first of `things` that fit `budget`. It stops at one that does not, so none stays while a weightier one goes. */
export function firstThatFit<Thing>(things: readonly Thing[], budget: number, cost: (thing: Thing) => number): Thing[] {
  let used = 0
  let withCutLine = 0
  for (const thing of things) {
    used += cost(thing)
    if (used > budget) return things.slice(0, withCutLine)
    if (used <= budget - CUT_TOKENS) withCutLine++
  }
  return [...things]
}

/** An offer of a line for each of `things` under a `title`. The first ones claim room first. */
export function listOffer<Thing extends Pick<Node, 'turn'>>(
  title: string,
  what: string,
  things: readonly Thing[],
  lineOf: (thing: Thing) => Line | string,
): Offer {
  const written = new Map<Thing, Line | string>()
  const once = (thing: Thing): Line | string => written.get(thing) ?? written.set(thing, lineOf(thing)).get(thing)!
  return {
    lines(budget) {
      const lines = firstThatFit(things, budget - lineCost(title), thing => costOfLine(once(thing))).map(once)
      const left = things.slice(lines.length)
      return [
        ...(lines.length > 0 ? [title, ...lines] : []),
        ...(left.length > 0 ? [cutLine(left.length, what, left)] : []),
      ]
    },
  }
}

/** The same offer, all of which is cut last. */
export const essential = (offer: Offer): Offer => ({ ...offer, essential: budget => budget })
