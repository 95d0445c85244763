import { z } from 'zod'

/**
 * What a message has brought from another conversation, by `continue` or a mention. It is stored beside that message's
 * text, so it outlasts the other conversation. docs/formats.md describes it.
 */
export const Carried = z.object({
  version: z.literal(1),
  /** Whether it binds as the user's words do. What a mention brings is data. */
  binds: z.boolean(),
  id: z.string(),
  title: z.string(),
  day: z.string(),
  /** The first request, and then what else the user said that no digest stands for. */
  words: z.array(z.object({ text: z.string(), asked: z.string().optional() })),
  pins: z.array(z.object({ text: z.string(), isUsers: z.boolean() })),
  /** `endedBy` holds the words that ended one, and is empty if a command did. */
  rules: z.array(z.object({ text: z.string(), endedBy: z.string().optional() })),
  items: z.array(
    z.object({
      kind: z.enum(['plan', 'todo', 'refusal', 'answer', 'next', 'risk', 'decision', 'finding', 'action']),
      text: z.string(),
      body: z.string().optional(),
    }),
  ),
  /** How many messages and items there was no room for. */
  left: z.number(),
})
export type Carried = z.output<typeof Carried>

/** Another conversation, as text from it names it. */
export interface Elsewhere {
  readonly id: string
  readonly title: string
}
