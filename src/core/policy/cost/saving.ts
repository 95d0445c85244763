import type { Config } from '../../config/config.ts'
import { isOwnNote, isStubText, routeKey, sameRoute } from '../../log/message.ts'
import type { Fact, Message, Route, Usage } from '../../log/message.ts'
import { HOST_CHARS_PER_TOKEN, NATIVE_SUMMARY_TOKENS, nativeKept, nativeStart } from '../../log/native.ts'
import { lifetimeMs, NO_EVIDENCE, observe } from './lifetime.ts'
import type { Evidence } from './lifetime.ts'
import { costOf, tariffOf } from './prices.ts'
import type { Unpriced } from './prices.ts'
import { withPoint } from './series.ts'
import type { Mark, Point } from './series.ts'

/** The latest request on one route, which that route's cache holds. */
interface RouteRecord {
  readonly sent: number
  readonly native: number
  readonly time: number | null
  /** The system prompt and tools, and the counts of rewrites, as they were then. */
  readonly preamble: number
  readonly ownRewrites: number
  readonly foreignRewrites: number
  readonly evidence: Evidence
  /** Whether it has ever reported a cached token, or null until a request should have had some. */
  readonly reportsCached: boolean | null
  /** Requests that repeated history soon enough to find it cached, and did not. */
  readonly misses: number
}

/** What the requests cost, beside what they would have cost without us. Sizes are in the provider's tokens. */
export interface Saving {
  readonly logFormat: number
  readonly route: Route | null
  readonly window: number | null
  readonly replyTokens: number
  readonly appendsUpdates: boolean
  /** The system prompt and tools in the request's head as it would be without us, and our tools among them. */
  readonly header: number
  readonly ownTools: number
  /** The system prompt, on hosts where it is a message and not in the header. */
  readonly system: number
  /** By route, and the key of the one that the previous request took. */
  readonly routes: Readonly<Record<string, RouteRecord>>
  readonly lastRoute: string | null
  /** Replaces so far, by us and by others. */
  readonly ownRewrites: number
  readonly foreignRewrites: number
  /** Since the previous request: estimated tokens appended, and what rewrote the surface. */
  readonly grown: number
  /** The part of `grown` that is our own notes. */
  readonly recalled: number
  readonly rewrite: Mark | 'foreign' | null
  readonly shadowPrice: number
  /** Growth as reported and as estimated, over the steps that rewrote nothing. */
  readonly reported: number
  readonly estimated: number
  /** Tokens out of each request now, and out of all so far. */
  readonly removed: number
  readonly saved: number
  readonly cost: number
  readonly nativeCost: number
  /** Set once a request has taken a route with no known price. The two costs are then notional. */
  readonly unpriced: Unpriced | null
  readonly folds: number
  readonly passes: number
  readonly stubs: number
  /** Answers that came with no usage, and what every message cost when it was new, by our own estimate. */
  readonly unreported: number
  readonly leastCost: number
  readonly points: readonly Point[]
}

/** Tokens of history that a request must hold before its hits say anything about the cache. */
const TELLING_TOKENS = 1000
/** A request was warm if it hit this share of the history that it repeats. */
const WARM_SHARE = 0.5
/** After a rewrite we do not know what it repeats. Its hits must then be this many times the estimated preamble. */
const PREAMBLE_FACTOR = 1.5
/** An interrupted answer has no usage. Past this share of such answers, the sum is not to be trusted. */
const UNREPORTED_SHARE = 0.1
/** A cache can take a moment to fill, so fewer misses than this do not show that there is none. */
const NO_CACHE_MISSES = 3

export function noSaving(logFormat: number): Saving {
  return {
    logFormat,
    route: null,
    window: null,
    replyTokens: 0,
    appendsUpdates: false,
    header: 0,
    ownTools: 0,
    system: 0,
    routes: {},
    lastRoute: null,
    ownRewrites: 0,
    foreignRewrites: 0,
    grown: 0,
    recalled: 0,
    rewrite: null,
    shadowPrice: 0,
    // Their ratio starts at 1, with enough weight that one small step cannot swing it.
    reported: 1000,
    estimated: 1000,
    removed: 0,
    saved: 0,
    cost: 0,
    nativeCost: 0,
    unpriced: null,
    folds: 0,
    passes: 0,
    stubs: 0,
    unreported: 0,
    leastCost: 0,
    points: [],
  }
}

/** A request as it was sent, and how it stands to the one before on its route. */
interface Request {
  readonly usage: Usage
  readonly sent: number
  readonly preamble: number
  readonly before: RouteRecord | undefined
  readonly pauseMs: number
  /** What we rewrote just before it. */
  readonly mark: Mark | null
  /** Whether it would only have added to that request without us, and whether it did with us. */
  readonly extendingNatively: boolean
  readonly extending: boolean
  /** Whether the cache still held history, and not only the preamble, which all conversations share. */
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

function recordOf(saving: Saving, key: string | null): RouteRecord | undefined {
  return key === null ? undefined : saving.routes[key]
}

/** How long the cache of `route` is taken to live, given what this conversation has seen of it. */
export function lifetimeOf(saving: Saving, route: Route | undefined, config: Config): number {
  const evidence = recordOf(saving, route ? routeKey(route) : null)?.evidence ?? NO_EVIDENCE
  return lifetimeMs(config, route, evidence)
}

/** Whether `route` is planned for as having no cache. A configured lifetime says that it has one, reported or not. */
export function hasNoCache(saving: Saving, route: Route | undefined, config: Config): boolean {
  const record = recordOf(saving, route ? routeKey(route) : null)
  return config.cacheTtlMinutes === 'auto' && record?.reportsCached === false && record.misses >= NO_CACHE_MISSES
}

/** In dollars. Where the provider reports no usage, it is what we can be sure of. */
export function billSoFar(saving: Saving): number {
  return Math.max(saving.cost, saving.leastCost)
}

/** Why no figure in money can be given, if none can. A provider that hides its hits may still bill them as such. */
export function whyNoCost(saving: Saving, steps: number): Unpriced | 'unreported' | null {
  if (saving.unpriced) return saving.unpriced
  const hidesHits = Object.values(saving.routes).some(record => record.reportsCached === false)
  return hidesHits || saving.unreported > UNREPORTED_SHARE * steps ? 'unreported' : null
}

function requestOf(saving: Saving, key: string, usage: Usage, time: number | undefined): Request {
  const before = recordOf(saving, key)
  const preamble = saving.header + saving.system
  const extendingNatively = before?.preamble === preamble && before.foreignRewrites === saving.foreignRewrites
  const extending = extendingNatively && before.ownRewrites === saving.ownRewrites
  const warmFrom = extending
    ? preamble + WARM_SHARE * (before.sent - preamble)
    : PREAMBLE_FACTOR * preamble + TELLING_TOKENS
  return {
    usage,
    sent: usage.hit + usage.miss,
    preamble,
    before,
    pauseMs: time !== undefined && before?.time ? time - before.time : 0,
    mark: saving.rewrite === 'foreign' ? null : saving.rewrite,
    extendingNatively,
    extending,
    warm: usage.hit > warmFrom,
  }
}

/** After a rewrite of ours, what we keep out is what the request would have grown to, less what it was. */
function removedFrom(saving: Saving, request: Request): number {
  const last = recordOf(saving, saving.lastRoute)
  const scale = saving.reported / saving.estimated
  if (!request.mark || !last) return Math.max(0, saving.removed - saving.recalled * scale)
  const growth = (saving.grown - saving.recalled) * scale
  return Math.max(0, last.native + saving.ownTools + growth - request.sent)
}

function nativeHit(saving: Saving, request: Request, config: Config): number {
  const { before, usage } = request
  const sameAsOurs = Math.max(0, usage.hit - saving.ownTools)
  if (!before || !request.extendingNatively) return sameAsOurs
  if (request.extending) {
    const evicted = Math.max(0, before.sent - usage.hit)
    return request.warm ? before.native - evicted : sameAsOurs
  }
  // Our own rewrite caused this request's misses, so they do not say whether the cache was still there.
  const alive = request.warm || request.pauseMs <= lifetimeMs(config, saving.route ?? undefined, before.evidence)
  const hasCache = before.reportsCached || usage.hit > 0
  return alive && hasCache ? before.native : sameAsOurs
}

function nativeRequestOf(saving: Saving, request: Request, config: Config): NativeRequest {
  const removed = removedFrom(saving, request)
  const size = request.sent + removed - saving.ownTools
  const window = saving.window ?? Infinity
  const wouldCompact = removed > 0 && size > nativeStart(saving.logFormat, window, saving.replyTokens)
  if (!wouldCompact) return { size, removed, hit: Math.min(size, nativeHit(saving, request, config)) }

  const kept = nativeKept(saving.logFormat, window, saving.replyTokens)
  const compacted = Math.max(request.sent, request.preamble + kept + NATIVE_SUMMARY_TOKENS)
  return {
    size: compacted,
    removed: compacted - request.sent,
    hit: request.preamble,
    compaction: { hit: size - kept, miss: 0, output: NATIVE_SUMMARY_TOKENS },
  }
}

function recordAfter(
  saving: Saving,
  request: Request,
  native: number,
  time: number | undefined,
  config: Config,
): RouteRecord {
  const { before, sent, preamble, warm, usage } = request
  const { evidence = NO_EVIDENCE, reportsCached = null, misses = 0 } = before ?? {}
  const shouldHaveHit = request.extending && before!.sent > preamble + TELLING_TOKENS
  const expired = request.pauseMs > lifetimeMs(config, saving.route ?? undefined, evidence)
  const telling = before !== undefined && (warm || shouldHaveHit)
  return {
    sent,
    native,
    time: time ?? null,
    preamble,
    ownRewrites: saving.ownRewrites,
    foreignRewrites: saving.foreignRewrites,
    evidence: telling ? observe(evidence, request.pauseMs, warm) : evidence,
    reportsCached: usage.hit > 0 || (reportsCached ?? (shouldHaveHit && !expired ? false : null)),
    misses: misses + Number(shouldHaveHit && !expired && !warm),
  }
}

function afterRequest(saving: Saving, usage: Usage, time: number | undefined, step: number, config: Config): Saving {
  const key = saving.route ? routeKey(saving.route) : '/'
  const request = requestOf(saving, key, usage, time)
  const native = nativeRequestOf(saving, request, config)
  const { price, unpriced = null } = tariffOf(saving.route ?? undefined, config, time)
  const compactionCost = native.compaction ? costOf(native.compaction, price) : 0
  const nativeCost = costOf({ hit: native.hit, miss: native.size - native.hit, output: usage.output }, price)
  const { sent, mark, before } = request
  const onlyGrew = request.extending && key === saving.lastRoute
  const removed = Math.round(native.removed)
  return {
    ...saving,
    routes: { ...saving.routes, [key]: recordAfter(saving, request, native.size, time, config) },
    lastRoute: key,
    grown: 0,
    recalled: 0,
    rewrite: null,
    reported: saving.reported + (onlyGrew ? Math.max(0, sent - before!.sent) : 0),
    estimated: saving.estimated + (onlyGrew ? saving.grown : 0),
    removed,
    saved: saving.saved + removed,
    cost: saving.cost + costOf(usage, price),
    nativeCost: saving.nativeCost + compactionCost + nativeCost,
    unpriced: saving.unpriced ?? unpriced,
    points: withPoint(saving.points, { step, sent, native: Math.round(native.size), mark }),
  }
}

function afterAppend(saving: Saving, fact: Extract<Fact, { type: 'append' }>, step: number, config: Config): Saving {
  const { usage, time, message } = fact
  const answered = message.kind === 'assistant'
  let next = saving
  if (usage && usage.hit + usage.miss > 0) next = afterRequest(saving, usage, time, step, config)
  else if (answered) next = { ...saving, unreported: saving.unreported + 1, saved: saving.saved + saving.removed }
  const { price } = tariffOf(saving.route ?? undefined, config, time)
  const whenNew = costOf({ hit: 0, miss: message.tokens, output: answered ? message.tokens : 0 }, price)
  return {
    ...next,
    grown: next.grown + message.tokens,
    recalled: next.recalled + (isOwnNote(message) ? message.tokens : 0),
    system: next.system + (message.kind === 'fixed' && step === 0 ? message.tokens : 0),
    leastCost: next.leastCost + whenNew,
  }
}

/** The host's estimate of what a replace of ours removed. It stands in until the next request reports its size. */
function withRemoved(saving: Saving, replacement: Message): Saving {
  const removed = saving.removed + saving.shadowPrice - Math.ceil(replacement.chars / HOST_CHARS_PER_TOKEN)
  return { ...saving, removed: Math.max(0, removed), shadowPrice: 0, ownRewrites: saving.ownRewrites + 1 }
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
  if (message.kind === 'fixed') {
    // The host has rewritten its system prompt. Where it can append a change instead, only our rewrite made it do so.
    const isOurDoing = saving.appendsUpdates && rewrite !== null
    return isOurDoing ? saving : { ...saving, foreignRewrites: saving.foreignRewrites + 1 }
  }
  const removed = message.kind === 'summary' ? 0 : saving.removed
  return { ...saving, removed, rewrite: 'foreign', foreignRewrites: saving.foreignRewrites + 1 }
}

/** @param step - assistant messages so far. */
export function savingAfter(saving: Saving, fact: Fact, step: number, config: Config): Saving {
  switch (fact.type) {
    case 'header': {
      const { route, replyTokens, tokens, ownTokens: ownTools } = fact
      const headStays = saving.appendsUpdates && sameRoute(saving.route ?? undefined, route)
      return { ...saving, route, replyTokens, header: headStays ? saving.header : tokens, ownTools }
    }
    case 'window':
      return { ...saving, window: fact.tokens ?? null, appendsUpdates: fact.appendsUpdates === true }
    case 'summarised': {
      // Without us the same summary would be asked for, of a request that also holds what we keep out.
      const { price } = tariffOf(fact.route, config, fact.time)
      const asNative = { ...fact.usage, hit: fact.usage.hit + saving.removed }
      return {
        ...saving,
        cost: saving.cost + costOf(fact.usage, price),
        nativeCost: saving.nativeCost + costOf(asNative, price),
      }
    }
    case 'shadow-price':
      return { ...saving, shadowPrice: fact.tokens }
    case 'replace':
      return afterReplace(saving, fact.message)
    case 'append':
      return afterAppend(saving, fact, step, config)
    default:
      return saving
  }
}
