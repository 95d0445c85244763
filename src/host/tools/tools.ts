import { z } from 'zod'
import { TOOL_PREFIX } from '../../core/log/message.ts'
import { Refusal } from '../../core/log/refusal.ts'
import { withUploads } from '../../core/log/uploads.ts'
import { expandWithImages, type Page } from '../../core/search/expand.ts'
import { PHRASES } from '../../report/phrases/catalog.ts'
import { describeRefusal } from '../../report/problems.ts'
import type { Conversation } from '../conversation.ts'
import type { Agent, Block } from '../dsh.ts'
import type { Plugin } from '../plugin.ts'
import { originalsFor, searchFrom } from './reach.ts'
import { statusOf } from './status.ts'
import { takesImages } from './vision.ts'

/** Models write numbers as strings, and null for an argument that they leave out. */
const whole = (min: number): z.ZodType<number | undefined> =>
  z.preprocess(
    value => (typeof value === 'string' && value.trim() !== '' ? Number(value) : (value ?? undefined)),
    z.number().int().min(min).optional(),
  )

const word: z.ZodType<string | undefined> = z.preprocess(
  value => (typeof value === 'number' ? String(value) : value || undefined),
  z.string().max(500).optional(),
)

interface Tool<Input> {
  readonly name: string
  /** The phrase that people see on its card. */
  readonly title: 'checked' | 'expanded' | 'searched'
  readonly description: string
  readonly required: Readonly<Record<string, 'string'>>
  readonly optional: Readonly<Record<string, 'integer' | 'string'>>
  readonly input: z.ZodType<Input>
  run(conversation: Conversation, input: Input): Promise<string | Pick<Page, 'text' | 'images'>>
}

function describeIssue({ path, message }: z.core.$ZodIssue): string {
  return `${path.join('.') || 'arguments'}: ${message}`
}

/** The model gets English, whatever the person's language. */
function explain(error: unknown): never {
  throw error instanceof Refusal ? new Error(describeRefusal(PHRASES.en, error.reason)) : error
}

function offerTool<Input>(plugin: Plugin, tool: Tool<Input>): void {
  const name = TOOL_PREFIX + tool.name
  const properties = Object.fromEntries(
    Object.entries({ ...tool.required, ...tool.optional }).map(([key, type]) => [key, { type }]),
  )
  const required = Object.keys(tool.required)
  // A call's value stays a string, which is what a program gets. Its images wait here for `render`, which
  // the host gives the same object of arguments.
  const imagesOfCall = new WeakMap<object, Block[]>()
  plugin.offer(name, () =>
    plugin.ctx.tools.register({
      name,
      description: tool.description,
      parameters: { type: 'object', properties, ...(required.length > 0 && { required }) },
      output: {
        schema: { type: 'string' },
        render: (args: unknown, text: string): Block[] => [
          { type: 'text', text },
          ...(imagesOfCall.get(args as object) ?? []),
        ],
      },
      isConcurrencySafe: () => true,
      presentCall: () => ({ card: 'generic', title: plugin.language.phrases.chat[tool.title] }),
      async execute(args: unknown, { agent }: { readonly agent?: Agent }): Promise<string> {
        const input = tool.input.safeParse(args ?? {})
        if (!input.success) throw new Error(`${name}: ${input.error.issues.map(describeIssue).join('; ')}`)
        if (!agent) throw new Error(`${name}: it reads the calling conversation, and this call has none`)
        await plugin.conversations.sidecar.ready
        const output = await tool.run(plugin.conversations.of(agent.session), input.data).catch(explain)
        if (typeof output === 'string') return output
        imagesOfCall.set(
          args as object,
          output.images.map(image => image.block),
        )
        return output.text
      },
    }),
  )
}

/** The descriptions go out with every request, so they are short. */
export function installTools(plugin: Plugin): void {
  offerTool(plugin, {
    name: 'status',
    title: 'checked',
    description: 'Report context size and what was folded.',
    required: {},
    optional: {},
    input: z.unknown(),
    run: async conversation => JSON.stringify(statusOf(plugin, conversation)),
  })
  offerTool(plugin, {
    name: 'expand',
    title: 'expanded',
    description:
      'Return the exact earlier text behind a dshcs: ref. ' +
      'If a page ends in [more: offset N], call again with that offset. only="talk" gives just prompts and answers.',
    required: { ref: 'string' },
    optional: { maxChars: 'integer', offset: 'integer', only: 'string' },
    input: z.object({
      ref: z.string(),
      maxChars: whole(1),
      offset: whole(0),
      only: word.transform(given => given?.trim().toLowerCase()).pipe(z.literal('talk').optional()),
    }),
    async run(conversation, input) {
      const originals = await originalsFor(plugin, conversation, input.ref, 'model')
      const hasVision = (): Promise<boolean> => takesImages(plugin.ctx.llm, conversation.history.route)
      const page = await expandWithImages(originals, input, plugin.config.toolExpandMaxChars, hasVision)
      return { ...page, text: withUploads(originals.log, page.text) }
    },
  })
  offerTool(plugin, {
    name: 'search',
    title: 'searched',
    description:
      'Search this conversation, even text out of view, and others in its reach, by question or keywords. ' +
      'Filters: turn ("3-9"), speaker (user|assistant|tool), file.',
    required: { query: 'string' },
    optional: { limit: 'integer', turn: 'string', speaker: 'string', file: 'string' },
    input: z.object({ query: z.string(), limit: whole(1), turn: word, speaker: word, file: word }),
    run: (conversation, input) => searchFrom(plugin, conversation, input),
  })
}
