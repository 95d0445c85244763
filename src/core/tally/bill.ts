import type { Config } from '../config.ts'
import { sameRoute } from '../message.ts'
import type { Fact, Message, Route, Usage } from '../message.ts'
import { costOf, tariffOf } from '../routes.ts'
import { isStubText } from '../stub.ts'
import { lifetimeMs, NO_EVIDENCE, observe } from './lifetime.ts'
import type { Evidence } from './lifetime.ts'

export type Mark = 'fold' | 'stubs'

export interface Point {
  readonly step: number
  readonly sent: number
  /** What the request would have been without us. */
  readonly native: number
  readonly mark: Mark | null
}

/** What the requests cost, beside what they would have cost without us. Sizes are in the provider's tokens. */
export interface Bill {
  readonly route: Route | null
  readonly window: number | null
  /** The system prompt and tools, and our tools among them. */
  readonly header: number
  readonly ownTools: number
  /** The system prompt, on hosts where it is a message and not in the header. */
  readonly system: number
  /** The previous request. */
  readonly last: { readonly sent: number, readonly native: number, readonly time: number | null } | null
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

export const EMPTY_BILL: Bill = {
  route: null, window: null, header: 0, ownTools: 0, system: 0, last: null, grown: 0, rewrite: null, reheaded: false, shadowPrice: 0,
  reported: 1000, estimated: 1000, removed: 0, saved: 0, cost: 0, nativeCost: 0, folds: 0, passes: 0, stubs: 0, evidence: NO_EVIDENCE, points: [],
}

const MAX_POINTS = 300

/** Without us, native compaction would start at this share of the window, keep that share, and write such a summary. */
const NATIVE = { start: 0.8, keep: 0.16, summaryTokens: 2000 }

/** Halves a full series, keeping its ends, its marks and the peak before each. */
function thinned(points: readonly Point[]): readonly Point[] {
  if (points.length < MAX_POINTS) return points
  const spacing = 2 * points.at(-1)!.step / MAX_POINTS
  const keepMarks = points.filter(point => point.mark).length < MAX_POINTS / 8
  let next = 0
  return points.filter((point, at) => {
    if (point.step < next && !(keepMarks && (point.mark ?? points[at + 1]?.mark))) return false
    next = point.step + spacing
    return true
  })
}

function rewritten(bill: Bill, message: Message): Bill {
  const stub = isStubText(message)
  if (!stub && message.kind !== 'packet' && message.kind !== 'marker') {
    if (message.kind === 'fixed') return bill
    return { ...bill, rewrite: 'foreign', removed: message.kind === 'summary' ? 0 : bill.removed }
  }
  return {
    ...bill,
    // The host's estimate stands in until the next request reports its size.
    removed: Math.max(0, bill.removed + bill.shadowPrice - Math.ceil(message.chars / 4)),
    shadowPrice: 0,
    rewrite: stub ? bill.rewrite ?? 'stubs' : bill.rewrite === 'foreign' ? 'foreign' : 'fold',
    folds: bill.folds + Number(message.kind === 'packet'),
    passes: bill.passes + Number(stub && bill.rewrite === null),
    stubs: bill.stubs + Number(stub),
  }
}

function requested(bill: Bill, usage: Usage, time: number | undefined, step: number, config: Config): Bill {
  const { last, rewrite, route } = bill
  const header = bill.header + bill.system
  const { price } = tariffOf(route ?? undefined, config)
  const sent = usage.hit + usage.miss
  const ours = rewrite === 'fold' || rewrite === 'stubs'
  const steady = last !== null && !rewrite && !bill.reheaded
  const pause = time === undefined || !last?.time ? 0 : time - last.time
  const warm = steady ? usage.hit > (header + last.sent) / 2 : usage.hit > 1.5 * header + 1000

  let removed = ours && last ? Math.max(0, last.native + bill.ownTools + bill.grown * bill.reported / bill.estimated - sent) : bill.removed
  let native = sent + removed - bill.ownTools
  const nativeWarm = ours ? !bill.reheaded && bill.evidence.reportsHits && (warm || pause <= lifetimeMs(config, route ?? undefined, bill.evidence)) : warm
  let nativeHit = !last || !nativeWarm || !(ours || steady) ? Math.max(0, usage.hit - bill.ownTools) : last.native - (steady ? Math.max(0, last.sent - usage.hit) : 0)
  let compaction = 0
  if (bill.window !== null && removed > 0 && native > NATIVE.start * bill.window) {
    compaction = costOf({ hit: native - NATIVE.keep * bill.window, miss: 0, output: NATIVE.summaryTokens }, price)
    native = Math.max(sent, header + NATIVE.keep * bill.window + NATIVE.summaryTokens)
    nativeHit = header
    removed = native - sent
  }
  nativeHit = Math.min(nativeHit, native)

  const informative = last !== null && (warm || (steady && last.sent > header + 1000))
  return {
    ...bill,
    last: { sent, native, time: time ?? null },
    grown: 0,
    rewrite: null,
    reheaded: false,
    reported: bill.reported + (steady ? Math.max(0, sent - last.sent) : 0),
    estimated: bill.estimated + (steady ? bill.grown : 0),
    removed: Math.round(removed),
    saved: bill.saved + Math.round(removed),
    cost: bill.cost + costOf(usage, price),
    nativeCost: bill.nativeCost + compaction + costOf({ hit: nativeHit, miss: native - nativeHit, output: usage.output }, price),
    evidence: informative ? observe(bill.evidence, pause, warm) : bill.evidence,
    points: [...thinned(bill.points), { step, sent, native: Math.round(native), mark: ours ? rewrite : null }],
  }
}

/** @param step - assistant messages so far. */
export function charge(bill: Bill, fact: Fact, step: number, config: Config): Bill {
  switch (fact.type) {
    case 'header': {
      const moved = !sameRoute(bill.route ?? undefined, fact.route)
      return {
        ...bill,
        route: fact.route,
        header: fact.tokens,
        ownTools: fact.ownTokens,
        reheaded: bill.reheaded || moved || fact.tokens !== bill.header,
        evidence: moved ? NO_EVIDENCE : bill.evidence,
      }
    }
    case 'window':
      return { ...bill, window: fact.tokens ?? null }
    case 'shadow-price':
      return { ...bill, shadowPrice: fact.tokens }
    case 'replace':
      return rewritten(bill, fact.message)
    case 'append': {
      const { usage, time, message } = fact
      const next = usage && usage.hit + usage.miss > 0 ? requested(bill, usage, time, step, config) : bill
      return { ...next, grown: next.grown + message.tokens, system: next.system + (message.kind === 'fixed' && step === 0 ? message.tokens : 0) }
    }
    default:
      return bill
  }
}
