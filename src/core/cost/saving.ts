import type { Config } from '../config.ts'
import { sameRoute } from '../conversation/message.ts'
import type { Fact, Message, Route, Usage } from '../conversation/message.ts'
import { NATIVE_KEEP_SHARE, NATIVE_SUMMARY_TOKENS, nativeStart } from '../conversation/native.ts'
import { isStubText } from '../stub/text.ts'
import { lifetimeMs, NO_EVIDENCE, observe } from './lifetime.ts'
import type { Evidence } from './lifetime.ts'
import { costOf, tariffOf } from './prices.ts'
import { withPoint } from './series.ts'
import type { Mark, Point } from './series.ts'

/** What the requests cost, beside what they would have cost without us. Sizes are in the provider's tokens. */
export interface Saving {
  readonly logFormat: number
  readonly route: Route | null
  readonly window: number | null
  readonly replyTokens: number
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
  readonly headerChanged: boolean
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

/** Tokens of history that a request must hold before its hits say anything about the cache. */
const TELLING_TOKENS = 1000

export function noSaving(logFormat: number): Saving {
  return {
    logFormat,
    route: null,
    window: null,
    replyTokens: 0,
    header: 0,
    ownTools: 0,
    system: 0,
    last: null,
    grown: 0,
    rewrite: null,
    headerChanged: false,
    shadowPrice: 0,
    // Their ratio starts at 1, with enough weight that one small step cannot swing it.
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
}

/** A request as it was sent, and how it stands to the one before. */
interface Request {
  readonly usage: Usage
  readonly sent: number
  /** The system prompt and tools. */
  readonly header: number
  readonly pauseMs: number
  /** What we rewrote just before it. */
  readonly mark: Mark | null
  /** Whether it only added to the request before. */
  readonly extending: boolean
  /** Whether the cache still held history, and not only the header, which all conversations share. */
  readonly warm: boolean
}

/** The same request without us. */
interface NativeRequest {
  readonly size: number
  readonly hit: number
  /** How much of it we keep out. */
  readonly removed: number
  /** The summary request that native compaction would have made first. */
  readonly compaction?: Usage
}

function requestOf(saving: Saving, usage: Usage, time: number | undefined): Request {
  const { last, rewrite } = saving
  const header = saving.header + saving.system
  const extending = last !== null && !rewrite && !saving.headerChanged
  const warmFrom = extending ? (header + last.sent) / 2 : 1.5 * header + TELLING_TOKENS
  return {
    usage,
    sent: usage.hit + usage.miss,
    header,
    pauseMs: time !== undefined && last?.time ? time - last.time : 0,
    mark: rewrite === 'foreign' ? null : rewrite,
    extending,
    warm: usage.hit > warmFrom,
  }
}

/** After a rewrite of ours, what we keep out is what the request would have grown to, less what it was. */
function removedFrom(saving: Saving, request: Request): number {
  if (!request.mark || !saving.last) return saving.removed
  const growth = (saving.grown * saving.reported) / saving.estimated
  return Math.max(0, saving.last.native + saving.ownTools + growth - request.sent)
}

function nativeHit(saving: Saving, request: Request, config: Config): number {
  const { last, evidence } = saving
  const sameAsOurs = Math.max(0, request.usage.hit - saving.ownTools)
  if (!last) return sameAsOurs
  if (request.extending) {
    const evicted = Math.max(0, last.sent - request.usage.hit)
    return request.warm ? last.native - evicted : sameAsOurs
  }
  // Our own rewrite caused this request's misses, so they do not say whether the cache was still there.
  const alive = request.warm || request.pauseMs <= lifetimeMs(config, saving.route ?? undefined, evidence)
  const onlyWeBrokeIt = request.mark !== null && !saving.headerChanged
  return onlyWeBrokeIt && evidence.reportsHits && alive ? last.native : sameAsOurs
}

function nativeRequestOf(saving: Saving, request: Request, config: Config): NativeRequest {
  const removed = removedFrom(saving, request)
  const size = request.sent + removed - saving.ownTools
  const window = saving.window ?? Infinity
  const wouldCompact = removed > 0 && size > nativeStart(saving.logFormat, window, saving.replyTokens)
  if (!wouldCompact) return { size, removed, hit: Math.min(size, nativeHit(saving, request, config)) }

  const kept = NATIVE_KEEP_SHARE * window
  const compacted = Math.max(request.sent, request.header + kept + NATIVE_SUMMARY_TOKENS)
  return {
    size: compacted,
    removed: compacted - request.sent,
    hit: request.header,
    compaction: { hit: size - kept, miss: 0, output: NATIVE_SUMMARY_TOKENS },
  }
}

function evidenceAfter({ evidence, last }: Saving, request: Request): Evidence {
  if (!last) return evidence
  const shouldHaveHit = request.extending && last.sent > request.header + TELLING_TOKENS
  return request.warm || shouldHaveHit ? observe(evidence, request.pauseMs, request.warm) : evidence
}

function afterRequest(saving: Saving, usage: Usage, time: number | undefined, step: number, config: Config): Saving {
  const request = requestOf(saving, usage, time)
  const native = nativeRequestOf(saving, request, config)
  const { price } = tariffOf(saving.route ?? undefined, config)
  const compactionCost = native.compaction ? costOf(native.compaction, price) : 0
  const nativeCost = costOf({ hit: native.hit, miss: native.size - native.hit, output: usage.output }, price)
  const { sent, mark, extending } = request
  const removed = Math.round(native.removed)
  return {
    ...saving,
    last: { sent, native: native.size, time: time ?? null },
    grown: 0,
    rewrite: null,
    headerChanged: false,
    reported: saving.reported + (extending ? Math.max(0, sent - saving.last!.sent) : 0),
    estimated: saving.estimated + (extending ? saving.grown : 0),
    removed,
    saved: saving.saved + removed,
    cost: saving.cost + costOf(usage, price),
    nativeCost: saving.nativeCost + compactionCost + nativeCost,
    evidence: evidenceAfter(saving, request),
    points: withPoint(saving.points, { step, sent, native: Math.round(native.size), mark }),
  }
}

/** The host's estimate of what a replace of ours removed. It stands in until the next request reports its size. */
function withRemoved(saving: Saving, replacement: Message): Saving {
  const removed = saving.removed + saving.shadowPrice - Math.ceil(replacement.chars / 4)
  return { ...saving, removed: Math.max(0, removed), shadowPrice: 0 }
}

function afterReplace(saving: Saving, message: Message): Saving {
  const { rewrite, folds, passes, stubs } = saving
  if (isStubText(message)) {
    const opensPass = rewrite === null
    const counts = { passes: passes + Number(opensPass), stubs: stubs + 1 }
    return { ...withRemoved(saving, message), ...counts, rewrite: rewrite ?? 'stubs' }
  }
  if (message.kind === 'packet' || message.kind === 'marker') {
    const counts = { folds: folds + Number(message.kind === 'packet') }
    return { ...withRemoved(saving, message), ...counts, rewrite: rewrite === 'foreign' ? rewrite : 'fold' }
  }
  if (message.kind === 'fixed') return saving
  return { ...saving, rewrite: 'foreign', removed: message.kind === 'summary' ? 0 : saving.removed }
}

/** @param step - assistant messages so far. */
export function savingAfter(saving: Saving, fact: Fact, step: number, config: Config): Saving {
  switch (fact.type) {
    case 'header': {
      const moved = !sameRoute(saving.route ?? undefined, fact.route)
      return {
        ...saving,
        route: fact.route,
        replyTokens: fact.replyTokens,
        header: fact.tokens,
        ownTools: fact.ownTokens,
        headerChanged: saving.headerChanged || moved || fact.tokens !== saving.header,
        evidence: moved ? NO_EVIDENCE : saving.evidence,
      }
    }
    case 'window':
      return { ...saving, window: fact.tokens ?? null }
    case 'shadow-price':
      return { ...saving, shadowPrice: fact.tokens }
    case 'replace':
      return afterReplace(saving, fact.message)
    case 'append': {
      const { usage, time, message } = fact
      const reported = usage !== undefined && usage.hit + usage.miss > 0
      const next = reported ? afterRequest(saving, usage, time, step, config) : saving
      const system = message.kind === 'fixed' && step === 0 ? message.tokens : 0
      return { ...next, grown: next.grown + message.tokens, system: next.system + system }
    }
    default:
      return saving
  }
}
