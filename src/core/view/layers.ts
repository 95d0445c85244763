/** Takes a written packet apart again. People are shown what is in the log, and not what we would write today. */
import { imitates } from '../text/text.ts'

const TAGS = ['user_words', 'checkpoint', 'recent_digests', 'working_set', 'recall'] as const

export interface PacketLayer {
  readonly name: 'opening' | (typeof TAGS)[number]
  readonly text: string
}

/** A fence where the user's words start, or go on after a clip. Only there can they hold our tags. */
const FENCED_WORDS = /(?<=>|…\]\n)(`{3,})\n[^]*?\n\1(?=<\/user>|\n\[…)/g

/** Where the layer that starts at `from` ends. Only the user's words and file text may hold a tag like its own. */
function endOf(tag: (typeof TAGS)[number], masked: string, from: number): number {
  const closing = `\n</${tag}>\n`
  const at = tag === 'working_set' ? masked.lastIndexOf(closing) : masked.indexOf(closing, from)
  return tag === 'recall' || at < from ? masked.length : at + closing.length
}

/** The layers of `packet`, whose texts add up to all of it. */
export function layersOf(packet: string): PacketLayer[] {
  const masked = packet.replace(FENCED_WORDS, fenced => (imitates(fenced) ? ' '.repeat(fenced.length) : fenced))
  let at = masked.search(new RegExp(`^<(?:${TAGS.join('|')})>$`, 'm'))
  if (at < 0) return [{ name: 'opening', text: packet }]
  const layers: PacketLayer[] = [{ name: 'opening', text: packet.slice(0, at) }]
  for (const tag of TAGS) {
    if (tag === 'recall' ? at === packet.length : !masked.startsWith(`<${tag}>\n`, at)) continue
    const end = endOf(tag, masked, at)
    layers.push({ name: tag, text: packet.slice(at, end) })
    at = end
  }
  return layers
}
