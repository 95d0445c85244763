import type { Node } from '../log/history.ts'
import type { Image } from '../log/message.ts'
import { cite, resultRef, turnRef } from '../log/refs.ts'
import { offsetInTurn } from '../log/transcript.ts'
import { lineCost } from '../text/estimate.ts'
import { count, inline } from '../text/text.ts'

const TITLE = 'Images that are out of view, newest first. context_steady_expand shows one again:'

/** A browser tool can take hundreds of screenshots, and few but the latest are ever looked at again. */
const MAX_LISTED = 12
/** Tokens for the line that says how many are not listed. */
const NOTE_TOKENS = 25
/** The most characters of an image's name, or a tool's. */
const NAME_CHARS = 60

interface Given {
  readonly node: Node
  readonly image: Image
}

function isFromUser({ node }: Given): boolean {
  return node.kind === 'words' && node.source === 'user'
}

/** Each image that no kept message holds, where it first came, so that one shown again by expand counts once. */
function outOfView(gone: readonly Node[], kept: readonly Node[]): Given[] {
  const met = new Set(kept.flatMap(node => node.images.map(image => image.id)))
  const given: Given[] = []
  for (const node of gone) {
    for (const image of node.images) {
      if (!met.has(image.id)) given.push({ node, image })
      met.add(image.id)
    }
  }
  return given
}

function refOf({ node, image }: Given, log: readonly Node[]): string {
  if (node.kind === 'result') return cite(resultRef(node.id), image.at > 0 ? image.at : undefined)
  return cite(turnRef(node.turn), offsetInTurn(log, node) + image.at)
}

function lineOf(given: Given, log: readonly Node[]): string {
  const { node, image } = given
  const name = inline(node.credentials.redact(image.name ?? 'an image'), NAME_CHARS)
  const giver = isFromUser(given) ? 'the user' : inline(node.call?.tool ?? node.source, NAME_CHARS)
  return `- ${name} from ${giver}, turn ${node.turn} ${refOf(given, log)}`
}

/** The images in the `gone` messages, newest first. The user's claim room first, as no tool can make those again. */
export function imageList(
  gone: readonly Node[],
  kept: readonly Node[],
  log: readonly Node[],
  budget: number,
): string[] {
  const all = outOfView(gone, kept).reverse()
  let left = budget - lineCost(TITLE) - NOTE_TOKENS
  if (all.length === 0 || budget < NOTE_TOKENS) return []

  const lines = new Map<Given, string>()
  const byClaim = [...all.filter(isFromUser), ...all.filter(given => !isFromUser(given))]
  for (const given of byClaim.slice(0, MAX_LISTED)) {
    const line = lineOf(given, log)
    left -= lineCost(line)
    if (left < 0) break
    lines.set(given, line)
  }

  const listed = all.flatMap(given => lines.get(given) ?? [])
  const omitted = all.length - listed.length
  const note = `(${count(omitted, 'image')} out of view and not listed. Search for "[image" to find them.)`
  return [...(listed.length > 0 ? [TITLE, ...listed] : []), ...(omitted > 0 ? [note] : [])]
}
