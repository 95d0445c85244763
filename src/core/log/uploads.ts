import { defang } from '../text/text.ts'
import type { Node } from './node.ts'
/** A message's text only names a file that came with it. Its path is the host's to give, and may differ by the day. */

/** `text` from expand or search, after a line for each uploaded file that it names. */
export function withUploads(log: readonly Node[], text: string): string {
  if (!text.includes('[file ')) return text
  const named = log.flatMap(node => node.uploads).filter(({ label }) => text.includes(label))
  return [...new Set(named.map(upload => defang(upload.describe()))), text].join('\n')
}
