import { defang } from '../text/text.ts'
/** A message's text only names a file that came with it. Its path is the host's to give, and may differ by the day. */
import type { Node } from './history.ts'

/** The host's own words on each file that came with `nodes`, latest first. */
export function uploadsIn(nodes: readonly Pick<Node, 'uploads'>[]): string[] {
  const lines = nodes.flatMap(node => node.uploads).map(upload => defang(upload.describe()))
  return [...new Set(lines.reverse())]
}

/** `text` from expand or search, after a line for each uploaded file that it names. */
export function withUploads(log: readonly Node[], text: string): string {
  if (!text.includes('[file ')) return text
  const named = log.map(node => ({ uploads: node.uploads.filter(({ label }) => text.includes(label)) }))
  return [...uploadsIn(named), text].join('\n')
}
