import type { Elsewhere } from './carried.ts'
import type { Call, InnerCall, Message } from './message.ts'

/** A message and its place in the conversation. It shares its strings with the host's log. */
export interface Node extends Message {
  readonly turn: number
  /** When it was logged, or 0 if the log does not say. */
  readonly time: number
  /** Assistant messages logged before it. */
  readonly step: number
  /** Whether it came before its turn's first answer. */
  readonly opening: boolean
  /** Position in `History.log`: of its original for a stub or a message without its images, and -1 if it has none. */
  readonly index: number
  /** Where it starts in the expansion of its turn. */
  readonly start: number
  /** For a result, the call that it answers and the calls made inside that one. */
  readonly call: Call | undefined
  readonly inner: readonly InnerCall[] | undefined
  /** The folder that its relative paths start from. */
  readonly cwd: string
  /** Whether it replaced something. */
  readonly rewritten: boolean
  /** Set while the user has it hidden: the message as it was. This one is then empty. */
  readonly original: Node | undefined
  /** Set on a copy that is made for other conversations: the one that it is from. */
  readonly elsewhere?: Elsewhere
}

/** Laid over a node, it leaves nothing of what the message said. */
export const NO_CONTENT = {
  text: '',
  reasoning: '',
  calls: [],
  call: undefined,
  inner: undefined,
  images: [],
  uploads: [],
}

/** Swedish dates are ISO dates. They are in the host's time zone, which is the person's as a rule. */
const DAY = new Intl.DateTimeFormat('sv-SE')

export const dayOf = ({ time }: Pick<Node, 'time'>): string => (time > 0 ? DAY.format(time) : '')

export interface Messages {
  /** Every original message of the conversation. */
  readonly log: readonly Node[]
  /** What the model sees, in order. */
  readonly surface: readonly Node[]
  /** What other compactors wrote, oldest first. */
  readonly summaries: readonly Node[]
}
