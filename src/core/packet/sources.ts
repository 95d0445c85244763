import { argumentsOf, callsOf, pick } from '../log/actions.ts'
import type { Node } from '../log/node.ts'
import { citeNode } from '../log/transcript.ts'
import { fetchFailed } from '../log/wording.ts'
import { imitates, inline } from '../text/text.ts'
import { listOffer } from './material.ts'
import type { Material, Offer } from './material.ts'

const URL = /https?:\/\/[^\s<>"'`\][，。；、）】]{4,500}/g
/** Chinese prose follows a URL with no space. In a URL, Chinese starts a part of it. */
const PROSE_AFTER = /(?<=^[^\p{sc=Han}]*[a-z\d])\p{sc=Han}.*/iu
const SEARCH_TOOL = /web_?search/i
const LOCAL = /^https?:\/\/(?:localhost|127\.|0\.0\.0\.0|\[)/

/** The most to list of pages that were read or cited, and of those that a search only offered. */
const MAX_USED = 40
const MAX_OFFERED = 15
const TITLE_CHARS = 80

interface Source {
  readonly node: Node
  readonly title: string
}

/** Without the sentence's own punctuation, and without a bracket that the URL did not open. */
function trimmed(url: string): string {
  const bare = url.replace(/[.,;:!?*_]+$/, '')
  return bare.endsWith(')') && bare.split('(').length < bare.split(')').length ? trimmed(bare.slice(0, -1)) : bare
}

/** The URLs in `text`, each with the title of the Markdown link that it is in. */
function linksIn(text: string): [url: string, title: string][] {
  return [...text.matchAll(URL)].map(match => {
    const before = text.slice(Math.max(0, match.index - 2 * TITLE_CHARS), match.index)
    const title = /\[([^[\]]+)\]\($/.exec(before)?.[1] ?? ''
    return [trimmed(title ? match[0] : match[0].replace(PROSE_AFTER, '')), title.startsWith('http') ? '' : title]
  })
}

function fetchedBy(node: Node): string[] {
  const calls = callsOf(node).filter(call => call.arguments.includes('"url"'))
  if (calls.length === 0 || node.isError || fetchFailed(node.text)) return []
  return calls.flatMap(call => pick(argumentsOf(call), ['url']) || [])
}

/** The web pages that were read or cited, and then those that a search offered: latest first, with whole URLs. */
export function sources({ gone, history: { credentials } }: Material): Offer {
  const fetched = new Map<string, Source>()
  const cited = new Map<string, Source>()
  const offered = new Map<string, Source>()
  for (const node of gone) {
    const found = node.kind === 'assistant' ? cited : offered
    const mayCite = node.kind === 'assistant' || SEARCH_TOOL.test(node.call?.tool ?? '')
    const hasLinks = mayCite && node.text.includes('://')
    for (const [url, title] of hasLinks ? linksIn(node.text) : []) found.set(url, { node, title })
    for (const url of fetchedBy(node)) fetched.set(url, { node, title: offered.get(url)?.title ?? '' })
  }
  const latestFirst = (urls: Iterable<string>, most: number): string[] => [...new Set(urls)].slice(-most).reverse()
  const used = latestFirst([...cited.keys(), ...fetched.keys()], MAX_USED)
  const urls = new Set([...used, ...latestFirst(offered.keys(), MAX_OFFERED)])

  // A URL is shown whole or not at all.
  const isShowable = (url: string): boolean =>
    !LOCAL.test(url) && !imitates(url) && /^https?:\S{4,500}$/.test(url) && credentials.redact(url) === url
  const pages = [...urls].filter(isShowable).map(url => {
    const source = (fetched.get(url) ?? offered.get(url) ?? cited.get(url))!
    return { ...source, url, turn: source.node.turn }
  })
  return listOffer('Web sources:', 'source', pages, ({ url, node, title }) => {
    const named = title && ` (${inline(credentials.redact(title), TITLE_CHARS)})`
    return `- ${url}${named}${fetched.has(url) ? ' read' : ''} ${citeNode(node)}`
  })
}
