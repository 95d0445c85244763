import type { History, Node } from '../conversation/history.ts'
import { sum, TOOL_PREFIX } from '../conversation/message.ts'
import { cite, resultRef, turnRef } from '../conversation/refs.ts'
import { boundary, inline } from '../text/text.ts'
import { offsetInTurn, render, speaker } from './transcript.ts'

const MAX_QUERY_CHARS = 500
const MAX_HITS = 20
const DEFAULT_HITS = 8
const MAX_TERMS = 16
/** A hit with less than this share of the best score is noise, and every later request would pay for it. */
const WEAKEST_SHARE = 0.2
/** The user's own words win a tie. */
const WORDS_WEIGHT = 1.1
/** A text must be well over this long before its length counts against it. */
const USUAL_CHARS = 3000
const LEAD_CHARS = 80
const SNIPPET_CHARS = 260

const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}'
const UNSPACED_RUN = new RegExp(`[${UNSPACED}]+`, 'gu')

interface Match {
  readonly node: Node
  /** Which of the node's texts, and where each term first stands in it, or -1. */
  readonly text: string
  readonly positions: readonly number[]
}

export interface Hit {
  readonly node: Node
  /** The ref and offset at which `snippet` starts. */
  readonly citation: string
  readonly snippet: string
}

/** The whole query first, then its paths and identifiers, their words, and character pairs for unspaced scripts. */
function termsOf(query: string): string[] {
  const spaced = query.replace(UNSPACED_RUN, ' ')
  const names = spaced.match(/[\p{L}\p{N}_]+(?:[./-][\p{L}\p{N}_]+)*/gu) ?? []
  const words = spaced.match(/\p{Lu}?\p{Ll}{3,}|\p{Lu}{3,}(?!\p{Ll})/gu) ?? []
  const pairs = (query.match(UNSPACED_RUN) ?? []).flatMap(run => {
    const chars = [...run]
    return chars.length === 1 ? chars : chars.slice(1).map((char, at) => chars[at]! + char)
  })
  return [...new Set([query, ...names, ...pairs, ...words].map(term => term.toLowerCase()))].slice(0, MAX_TERMS)
}

function patternOf(term: string): RegExp {
  return new RegExp(term.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+'), 'i')
}

/** What a node says, less our own calls and their output. */
function textsOf(node: Node): string[] {
  const own = (tool: string): boolean => tool.startsWith(TOOL_PREFIX)
  if (node.call && own(node.call.tool)) return []
  if (node.inner?.every(inner => own(inner.call.tool))) return []
  return [node.text, node.reasoning, ...node.calls.filter(call => !own(call.tool)).map(call => call.arguments)]
}

function locate(history: History, { node, text }: Match, at: number): string {
  if (node.kind === 'result') return cite(resultRef(node.id), at)
  const body = render(node).slice(1)
  const before = sum(body.slice(0, body.indexOf(text)), segment => segment.length)
  return cite(turnRef(node.turn), offsetInTurn(history.log, node) + before + at)
}

/**
 * Ranked snippets from the whole log. It scans and keeps no index, so a search costs time but no memory.
 * Rare terms and the exact phrase count most; among equals the newest comes first.
 * @throws if the query is empty or too long.
 */
export function findHits(history: History, input: string, limit: number = DEFAULT_HITS): Hit[] {
  if (input.length > MAX_QUERY_CHARS) {
    throw new Error(`search: the query has ${input.length} characters, and the limit is ${MAX_QUERY_CHARS}.`)
  }
  const query = input
    .trim()
    .replace(/^["'`“「](.+)["'`”」]$/su, '$1')
    .trim()
  if (query === '') throw new Error('search: the query is empty.')
  const patterns = termsOf(query).map(patternOf)

  const matches: Match[] = []
  for (const node of history.log) {
    for (const text of textsOf(node)) {
      const positions = text === '' ? [] : patterns.map(pattern => text.search(pattern))
      if (positions.some(at => at >= 0)) matches.push({ node, text, positions })
    }
  }
  const weights = patterns.map((_, term) =>
    Math.log(2 + history.log.length / (1 + sum(matches, match => Number(match.positions[term]! >= 0)))),
  )
  weights[0]! += sum(weights, weight => weight)
  const ranked = matches
    .map(match => {
      const found = weights.map((weight, term) => (match.positions[term]! >= 0 ? weight : 0))
      const score =
        (sum(found, weight => weight) * (match.node.kind === 'words' ? WORDS_WEIGHT : 1)) /
        Math.log(USUAL_CHARS + match.text.length)
      return { match, score, at: match.positions[found.indexOf(Math.max(...found))]! }
    })
    .sort((a, b) => b.score - a.score || b.match.node.index - a.match.node.index)

  const hits = new Map<string, Hit>()
  for (const { match, score, at } of ranked) {
    if (hits.size >= Math.min(limit, MAX_HITS) || score < WEAKEST_SHARE * ranked[0]!.score) break
    const from = boundary(match.text, Math.max(0, at - LEAD_CHARS))
    const snippet = inline(match.text.slice(from, boundary(match.text, from + SNIPPET_CHARS)), SNIPPET_CHARS)
    if (hits.has(snippet)) continue
    hits.set(snippet, { node: match.node, citation: locate(history, match, from), snippet })
  }
  return [...hits.values()]
}

/** The hits as the model gets them. */
export function search(history: History, input: string, limit?: number): string {
  const lines = findHits(history, input, limit).map(({ node, citation, snippet }) => {
    return `${citation} turn ${node.turn}, ${speaker(node)}\n| ${snippet}`
  })
  return lines.length === 0 ? 'No match in this conversation.' : lines.join('\n')
}
