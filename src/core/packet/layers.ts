import type { Config } from '../config.ts'
import type { History, Node } from '../conversation/history.ts'
import type { Ledger, Span } from '../digest/ledger.ts'
import { render } from '../recall/transcript.ts'
import { carriedSummaries, checkpointLayer } from './checkpoint.ts'
import { fileList } from './file-list.ts'
import { fileText } from './file-text.ts'
import { imageList } from './images.ts'
import type { Use } from './names.ts'
import { recentLayer } from './recent.ts'
import { wordsLayer } from './words.ts'
import { workState } from './work-state.ts'
import type { Work } from './work.ts'

/** What the layers are made from. */
export interface Material {
  readonly history: History
  readonly ledger: Ledger
  readonly config: Config
  /** The nodes that stay on the surface, and the original messages that do not. */
  readonly kept: readonly Node[]
  readonly gone: readonly Node[]
  /** The spans of `gone`: those that the checkpoint rolls up, and the latest. */
  readonly older: readonly Span[]
  readonly recent: readonly Span[]
  readonly work: Work
  readonly uses: ReadonlyMap<string, Use>
}

export interface Room {
  /** The layer's share of the budget, as far as that is left. */
  readonly tokens: number
  /** What is left of the whole budget. */
  readonly left: number
  /** The lines of the layers that were filled before, summaries aside. */
  readonly shown: readonly string[]
}

export interface Layer {
  readonly tag: 'user_words' | 'checkpoint' | 'recent_digests' | 'working_set'
  /** Layers claim room in this order, so the last ones yield. */
  readonly claim: number
  /** The most of the budget that it may take. */
  readonly share: number
  /** Whether its share is only set aside at its turn. It is then filled last, with any room to spare. */
  readonly filledLast?: (material: Material) => boolean
  lines(material: Material, room: Room): string[]
}

const NAMES_SHARE = 0.18
const FILE_TEXT_SHARE = 0.3

/** A digest may be older than our knowledge of a credential, or come from a version that did not look for any. */
function redacted({ credentials }: History, lines: readonly string[]): string[] {
  return lines.map(line => credentials.redact(line))
}

/**
 * In the order shown, which is the most stable first. The user's words get the largest share, since nothing else can
 * stand in for them. The other shares are about what their layers take on the benchmark's longest conversations.
 */
export const LAYERS: readonly Layer[] = [
  {
    tag: 'user_words',
    claim: 1,
    share: 0.6,
    lines: ({ gone, history }, { tokens }) => wordsLayer(gone, history.log, tokens),
  },
  {
    tag: 'checkpoint',
    claim: 2,
    share: 0.25,
    lines: ({ history, kept }, { tokens }) => carriedSummaries(history.summaries, new Set(kept), tokens),
  },
  {
    tag: 'checkpoint',
    claim: 4,
    share: 0.08,
    filledLast: ({ older }) => older.length > 0,
    lines({ history, ledger, older, config }, { tokens }) {
      const { enabled, everyTurns, maxTokens } = config.checkpoint
      return redacted(history, checkpointLayer(ledger, older, everyTurns, enabled ? Math.min(tokens, maxTokens) : 0))
    },
  },
  {
    tag: 'recent_digests',
    claim: 3,
    share: 0.15,
    lines: ({ history, ledger, recent }, { tokens }) => redacted(history, recentLayer(ledger, recent, tokens)),
  },
  { tag: 'working_set', claim: 5, share: 0.07, lines: ({ work }, { tokens }) => workState(work, tokens) },
  {
    tag: 'working_set',
    claim: 5,
    share: 0.08,
    lines: ({ gone, kept, history }, { tokens }) => imageList(gone, kept, history.log, tokens),
  },
  {
    tag: 'working_set',
    claim: 7,
    share: NAMES_SHARE,
    lines: ({ work, uses, kept }, { tokens, shown }) =>
      fileList(work, uses, [...kept.flatMap(render), ...shown], tokens),
  },
  {
    tag: 'working_set',
    claim: 6,
    share: FILE_TEXT_SHARE,
    lines({ work, uses }, { tokens, left }) {
      // Where room is short, the names that claim next keep their proportion of it.
      const fairPart = (left * FILE_TEXT_SHARE) / (FILE_TEXT_SHARE + NAMES_SHARE)
      return fileText(work, uses, Math.min(tokens, fairPart))
    },
  },
]
