import { z } from 'zod'
import type { Catalog } from './listing.ts'

const whole = (min: number, max: number = Number.MAX_SAFE_INTEGER): z.ZodNumber => z.number().int().min(min).max(max)

type Auto = z.ZodDefault<z.ZodUnion<readonly [z.ZodLiteral<'auto'>, z.ZodNumber]>>

const auto = (schema: z.ZodNumber, expected: string): Auto =>
  z.union([z.literal('auto'), schema], `expected "auto" or ${expected}`).default('auto')

const price = z.strictObject({ hit: z.number().min(0), miss: z.number().positive(), output: z.number().min(0) })

/** Turns in a background batch by default. */
export const BATCH_TURNS = 4

export const DEFAULT_SILENCE_MS = 60_000

const schema = z.strictObject({
  enabled: z.boolean().default(true),
  activationThresholdTokens: auto(whole(0), 'a whole number of tokens'),
  qualityWindowTokens: whole(1000).default(240_000),
  reserveRatio: z.number().min(0).max(0.9).default(0.25),
  tailTokens: auto(whole(0), 'a whole number of tokens'),
  digest: z
    .strictObject({
      enabled: z.boolean().default(true),
      everyTurns: whole(1, 100).default(BATCH_TURNS),
      llm: z
        .strictObject({
          enabled: z.boolean().default(true),
          provider: z.string().trim().default(''),
          model: z.string().trim().default(''),
          maxTokens: auto(whole(1), 'a whole number of tokens'),
          timeoutMs: whole(1, 600_000).default(DEFAULT_SILENCE_MS),
          maxTranscriptChars: whole(1000).default(120_000),
        })
        .prefault({}),
    })
    .prefault({}),
  checkpoint: z
    .strictObject({
      enabled: z.boolean().default(true),
      everyTurns: whole(1).default(6),
      maxTokens: auto(whole(1), 'a whole number of tokens'),
    })
    .prefault({}),
  packet: z
    .strictObject({
      enabled: z.boolean().default(true),
      recentDigests: whole(0, 100).default(5),
      maxTokens: whole(0).default(24_000),
    })
    .prefault({}),
  prune: z
    .strictObject({ enabled: z.boolean().default(true), requireAuthoritativeDigest: z.boolean().default(true) })
    .prefault({}),
  recall: z
    .strictObject({
      auto: z.boolean().default(true),
      workspace: z.boolean().default(false),
      maxTokens: whole(0, 20_000).default(600),
    })
    .prefault({}),
  toolExpandMaxChars: whole(100, 100_000).default(8000),
  mode: z.enum(['cold', 'always', 'off']).default('cold'),
  keepTurns: whole(1, 500).default(20),
  minChars: whole(1).default(1500),
  cacheTtlMinutes: auto(z.number().positive(), 'a positive number of minutes'),
  prices: z
    .union(
      [z.literal('auto'), z.record(z.string(), price)],
      'expected "auto" or a map from route to { hit, miss, output }',
    )
    .default('auto'),
  keepErrors: z.boolean().default(true),
  neverElide: z.array(z.string()).default(['skill']),
  stubTailLines: whole(0, 50).default(3),
  stubErrorLines: whole(0, 50).default(3),
  autoProtect: z.boolean().default(true),
  recoveryThreshold: z.number().min(0.05).max(1).default(0.25),
  showStatus: z.boolean().default(true),
})

/** Every key is optional, and so is the block: YAML reads a bare `config:` as null. */
export const Config = z.preprocess(value => value ?? {}, schema)
export type Config = z.output<typeof schema> & {
  /** It is no key. The plugin adds it as it loads, so that whatever has the config can price a route. */
  readonly catalog?: Catalog
}

/** Money per million tokens. */
export type Price = z.output<typeof price>
