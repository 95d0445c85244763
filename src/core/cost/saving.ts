import type { Config } from '../config.ts'
import { sameRoute } from '../conversation/message.ts'
import type { Fact, Message, Route, Usage } from '../conversation/message.ts'
import { isStubText } from '../stub/text.ts'
import { lifetimeMs, NO_EVIDENCE, observe } from './lifetime.ts'
import type { Evidence } from './lifetime.ts'
import { costOf, tariffOf } from './prices.ts'

export type Mark = 'fold' | 'stubs'

export interface Point {
  readonly step: number
  readonly sent: number
  /** What the request would have been without us. */
  readonly native: number
  readonly mark: Mark | null
}

/** What the requests cost, beside what they would have cost without us. Sizes are in the provider's tokens. */
export interface Saving {
  readonly route: Route | null
  readonly window: number | null
  /** The system prompt and tools, and our tools among them. */
  readonly header: number
  readonly ownTools: number
  /** The system prompt, on hosts where it is a message and not in the header. */
  readonly system: number
  /** The previous request. */
  readonly last: { readonly sent: number; readonly native: number; readonly time: number | null } | null
  /** Since then: estimated tokens appended, what rewrote the surface, and whether the header changed. */
  readonly grown: number
  readonly rewrite: Mark | 'foreign' | null
  readonly reheaded: boolean
  readonly shadowPrice: number
  /** Growth as reported and as estimated, over the steps that rewrote nothing. */
  readonly reported: number
  readonly estimated: number
  /** Tokens out of each request now, and out of all so far. */
  readonly removed: number
  readonly saved: number
  readonly cost: number
  readonly nativeCost: number
  readonly folds: number
  readonly passes: number
  readonly stubs: number
  readonly evidence: Evidence
  readonly points: readonly Point[]
}

export const NO_SAVING: Saving = {
  route: null,
  window: null,
  header: 0,
  ownTools: 0,
  system: 0,
  last: null,
  grown: 0,
  rewrite: null,
  reheaded: false,
  shadowPrice: 0,
  reported: 1000,
  estimated: 1000,
  removed: 0,
  saved: 0,
  cost: 0,
  nativeCost: 0,
  folds: 0,
  passes: 0,
  stubs: 0,
  evidence: NO_EVIDENCE,
  points: [],
}

const MAX_POINTS = 300

/** Without us, native compaction would start at this share of the window, keep that share, and write such a summary. */
const NATIVE = { start: 0.8, keep: 0.16, summaryTokens: 2000 }

/** Halves a full series, keeping its ends, its marks and the peak before each. */
function thinned(points: readonly Point[]): readonly Point[] {
  if (points.length < MAX_POINTS) return points
  const spacing = (2 * points.at(-1)!.step) / MAX_POINTS
  const keepMarks = points.filter(point => point.mark).length < MAX_POINTS / 8
  let next = 0
  return points.filter((point, at) => {
    if (point.step < next && !(keepMarks && (point.mark ?? points[at + 1]?.mark))) return false
    next = point.step + spacing
    return true
  })
}

function rewritten(saving: Saving, message: Message): Saving {
  const stub = isStubText(message)
  if (!stub && message.kind !== 'packet' && message.kind !== 'marker') {
    if (message.kind === 'fixed') return saving
    return { ...saving, rewrite: 'foreign', removed: message.kind === 'summary' ? 0 : saving.removed }
  }
  return {
    ...saving,
    // The host's estimate stands in until the next request reports its size.
    removed: Math.max(0, saving.removed + saving.shadowPrice - Math.ceil(message.chars / 4)),
    shadowPrice: 0,
    rewrite: stub ? (saving.rewrite ?? 'stubs') : saving.rewrite === 'foreign' ? 'foreign' : 'fold',
    folds: saving.folds + Number(message.kind === 'packet'),
    passes: saving.passes + Number(stub && saving.rewrite === null),
    stubs: saving.stubs + Number(stub),
  }
}

function requested(saving: Saving, usage: Usage, time: number | undefined, step: number, config: Config): Saving {
  const { last, rewrite, route } = saving
  const header = saving.header + saving.system
  const { price } = tariffOf(route ?? undefined, config)
  const sent = usage.hit + usage.miss
  const ours = rewrite === 'fold' || rewrite === 'stubs'
  const steady = last !== null && !rewrite && !saving.reheaded
  const pause = time === undefined || !last?.time ? 0 : time - last.time
  const warm = steady ? usage.hit > (header + last.sent) / 2 : usage.hit > 1.5 * header + 1000

  let removed =
    ours && last
      ? Math.max(0, last.native + saving.ownTools + (saving.grown * saving.reported) / saving.estimated - sent)
      : saving.removed
  let native = sent + removed - saving.ownTools
  const nativeWarm = ours
    ? !saving.reheaded &&
      saving.evidence.reportsHits &&
      (warm || pause <= lifetimeMs(config, route ?? undefined, saving.evidence))
    : warm
  let nativeHit =
    !last || !nativeWarm || !(ours || steady)
      ? Math.max(0, usage.hit - saving.ownTools)
      : last.native - (steady ? Math.max(0, last.sent - usage.hit) : 0)
  let compaction = 0
  if (saving.window !== null && removed > 0 && native > NATIVE.start * saving.window) {
    compaction = costOf({ hit: native - NATIVE.keep * saving.window, miss: 0, output: NATIVE.summaryTokens }, price)
    native = Math.max(sent, header + NATIVE.keep * saving.window + NATIVE.summaryTokens)
    nativeHit = header
    removed = native - sent
  }
  nativeHit = Math.min(nativeHit, native)

  const informative = last !== null && (warm || (steady && last.sent > header + 1000))
  return {
    ...saving,
    last: { sent, native, time: time ?? null },
    grown: 0,
    rewrite: null,
    reheaded: false,
    reported: saving.reported + (steady ? Math.max(0, sent - last.sent) : 0),
    estimated: saving.estimated + (steady ? saving.grown : 0),
    removed: Math.round(removed),
    saved: saving.saved + Math.round(removed),
    cost: saving.cost + costOf(usage, price),
    nativeCost:
      saving.nativeCost +
      compaction +
      costOf({ hit: nativeHit, miss: native - nativeHit, output: usage.output }, price),
    evidence: informative ? observe(saving.evidence, pause, warm) : saving.evidence,
    points: [...thinned(saving.points), { step, sent, native: Math.round(native), mark: ours ? rewrite : null }],
  }
}

/** @param step - assistant messages so far. */
export function savingAfter(saving: Saving, fact: Fact, step: number, config: Config): Saving {
  switch (fact.type) {
    case 'header': {
      const moved = !sameRoute(saving.route ?? undefined, fact.route)
      return {
        ...saving,
        route: fact.route,
        header: fact.tokens,
        ownTools: fact.ownTokens,
        reheaded: saving.reheaded || moved || fact.tokens !== saving.header,
        evidence: moved ? NO_EVIDENCE : saving.evidence,
      }
    }
    case 'window':
      return { ...saving, window: fact.tokens ?? null }
    case 'shadow-price':
      return { ...saving, shadowPrice: fact.tokens }
    case 'replace':
      return rewritten(saving, fact.message)
    case 'append': {
      const { usage, time, message } = fact
      const next = usage && usage.hit + usage.miss > 0 ? requested(saving, usage, time, step, config) : saving
      return {
        ...next,
        grown: next.grown + message.tokens,
        system: next.system + (message.kind === 'fixed' && step === 0 ? message.tokens : 0),
      }
    }
    default:
      return saving
  }
}
