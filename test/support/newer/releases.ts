/** How the releases that the doubles play differ, beyond their log format. */
export interface Release {
  /**
   * What becomes of a changed system prompt. It is appended whole and `collapsed` into the head after any replace,
   * or only its changed sections are appended, as `deltas` that stay until native compaction.
   */
  readonly system: 'collapsed' | 'deltas'
  /** Whether `append` has its all-or-nothing array form. */
  readonly batches: boolean
  /** Whether pre-step's payload has `modelSelection`. */
  readonly namesRoute: boolean
  /** The events on which a failed request may be retried. `agent/request-finish` fires for every other request too. */
  readonly retryEvents: readonly string[]
  /** What `ctx.on` does with its options. */
  readonly listenerOptions: 'any' | 'strict' | 'ignored'
}

const V0_1: Release = {
  system: 'collapsed',
  batches: false,
  namesRoute: false,
  retryEvents: ['agent/request-error'],
  listenerOptions: 'any',
}

/** From the latest source that can be read. */
const V0_2: Release = { ...V0_1, system: 'deltas', batches: true, namesRoute: true }

/** As reported. The event's payload and answer are not, so they are guessed from those of 0.2's events. */
const V0_3: Release = { ...V0_2, retryEvents: ['agent/request-finish'] }

/** The options of `ctx.on` are reported to have changed, but not how. The guess is that only an object is taken. */
const V0_4: Release = { ...V0_3, listenerOptions: 'strict' }

const RELEASES: Readonly<Record<string, Release>> = { '0.1': V0_1, '0.2': V0_2, '0.3': V0_3, '0.4': V0_4 }

/** @param asked - a release's name, or changes to the usual one: 0.1 on format 3, and else `HOST_RELEASE` or 0.2. */
export function releaseOf(format: number, asked?: string | Partial<Release>): Release {
  const usual = format === 3 ? '0.1' : (process.env.HOST_RELEASE ?? '0.2')
  const name = typeof asked === 'string' ? asked : usual
  const release = RELEASES[name]
  if (!release) throw new Error(`doubles: there is none of release ${name}`)
  return typeof asked === 'object' ? { ...release, ...asked } : release
}
