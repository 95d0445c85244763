import { nodesNamed, unknownRef } from '../log/lookup.ts'
import type { Image } from '../log/message.ts'
import type { Messages, Node } from '../log/node.ts'
import type { Ref } from '../log/refs.ts'
import { Refusal } from '../log/refusal.ts'
import { asWritten, imageOffsets, render } from '../log/transcript.ts'
import { readRef } from '../log/typed-ref.ts'
import type { Notebook } from '../notes/items.ts'
import type { Span } from '../notes/ledger.ts'
import { sum } from '../text/lists.ts'
import { boundary } from '../text/text.ts'
import { talkOf } from './talk.ts'

export interface ExpandRequest {
  readonly ref: string
  readonly maxChars?: number | undefined
  readonly offset?: number | undefined
  /** Offsets then count the talk alone. */
  readonly only?: 'talk' | undefined
}

/** Room for the closing `[more: offset N]`. */
const TRAILER_CHARS = 30
/** Each image costs about a thousand tokens on every later request, so a page ends before it would hold more. */
const MAX_PAGE_IMAGES = 4

const HIDDEN_TEXT = '[context-steady: the user has hidden this text]'
const NO_VISION = '[context-steady: this model takes no images, so those named below cannot be shown to it]\n'

/** What a ref stands for. The `at` of each image counts from the start of the segments. */
interface Original {
  readonly segments: readonly string[]
  readonly images: readonly Image[]
  /** The stretches that the user has hidden from the model. */
  readonly hidden: readonly { readonly from: number; readonly to: number }[]
}

/** What refs are looked up in. */
export interface Originals extends Pick<Messages, 'log' | 'summaries'> {
  readonly spans: readonly Span[]
}

export function originalsOf({ history: { log, summaries }, ledger: { spans } }: Notebook): Originals {
  return { log, summaries, spans }
}

export interface Page {
  /** Without a trailer. */
  readonly text: string
  /** Its place in the whole, and the length of that. */
  readonly from: number
  readonly to: number
  readonly length: number
  /** The images that the text names. */
  readonly images: readonly Image[]
}

function transcriptOf(nodes: readonly Node[]): Original {
  const segments: string[] = []
  const images: Image[] = []
  const hidden: { from: number; to: number }[] = []
  let start = 0
  for (const node of nodes) {
    const from = start
    images.push(...imageOffsets(node).map((at, place) => ({ ...node.images[place]!, at: start + at })))
    for (const segment of render(asWritten(node))) {
      segments.push(segment)
      start += segment.length
    }
    if (node.original) hidden.push({ from: hidden.at(-1)?.to === from ? hidden.pop()!.from : from, to: start })
  }
  return { segments, images, hidden }
}

/** @param talkPage - the size of a page, if only the talk is wanted. */
function originalOf(originals: Originals, ref: Ref, talkPage: number | undefined): Original {
  if (ref.kind !== 'result') {
    const part = ref.kind === 'part' && originals.spans.find(span => span.ref === ref.text)
    const nodes = part ? originals.log.slice(part.from, part.to) : nodesNamed(originals, ref)
    return talkPage && nodes.length > 0
      ? { segments: talkOf(nodes, talkPage), images: [], hidden: [] }
      : transcriptOf(nodes)
  }
  const [node] = nodesNamed(originals, ref)
  const text = node && asWritten(node).text
  const hidden = node?.original ? [{ from: 0, to: text!.length }] : []
  return { segments: text === undefined ? [] : [text], images: node?.images ?? [], hidden }
}

function slice(segments: readonly string[], from: number, to: number): string {
  let text = ''
  let start = 0
  for (const segment of segments) {
    if (start < to) text += segment.slice(Math.max(0, from - start), to - start)
    start += segment.length
  }
  return text
}

function pageOf(
  originals: Originals,
  request: ExpandRequest,
  cap: number,
  maxImages: number,
  reader: 'person' | 'model',
): Page {
  const parsed = readRef(request.ref)
  const onlyTalk = request.only === 'talk' && parsed?.ref.kind !== 'result'
  const { segments, images, hidden } = parsed
    ? originalOf(originals, parsed.ref, onlyTalk ? cap : undefined)
    : transcriptOf([])
  if (segments.length === 0) throw unknownRef(originals, request.ref)
  const length = sum(segments, segment => segment.length)
  // An offset that was copied with the ref counts the whole text.
  const offset = request.offset ?? (onlyTalk ? undefined : parsed?.offset) ?? 0
  if (offset > 0 && offset >= length) throw new Refusal({ kind: 'past-the-end', offset, last: Math.max(0, length - 1) })

  const whole = (at: number): number => (at > 0 ? at - 1 + boundary(slice(segments, at - 1, at + 1), 1) : 0)
  const from = whole(offset)
  const gap = reader === 'model' ? hidden.find(stretch => stretch.to > from) : undefined
  if (gap && gap.from <= from) return { text: HIDDEN_TEXT, from, to: gap.to, length, images: [] }
  const size = Math.max(2, Math.min(request.maxChars ?? cap, cap))
  const ahead = images.filter(image => image.at >= from)
  const textEnd = from + size >= length ? length : whole(from + Math.min(size, cap - TRAILER_CHARS))
  const to = Math.min(textEnd, ahead[maxImages]?.at ?? length, gap?.from ?? length)
  const text = slice(segments, from, to).toWellFormed()
  return { text, from, to, length, images: ahead.filter(image => image.at < to) }
}

export function withTrailer({ text, to, length }: Page): string {
  return to < length ? `${text}\n[more: offset ${to}]` : text
}

/**
 * One page of the original text behind a ref, for a person. The pages add up to all of it, hidden text too.
 * @param cap - the most characters in a page, with room for a trailer.
 * @throws a `Refusal` if the ref is unknown or the offset is past the end.
 */
export function expand(originals: Originals, request: ExpandRequest, cap: number): Page {
  return pageOf(originals, request, cap, Infinity, 'person')
}

/**
 * The page as the model gets it: with a closing `[more: offset N]` if there is more, and with the images that it
 * names. For a model that takes none, a first line says so instead.
 * @param takesImages - asked only if the page names an image.
 */
export async function expandWithImages(
  originals: Originals,
  request: ExpandRequest,
  cap: number,
  takesImages: () => Promise<boolean>,
): Promise<Pick<Page, 'text' | 'images'>> {
  const page = pageOf(originals, request, cap, MAX_PAGE_IMAGES, 'model')
  if (page.images.length === 0 || (await takesImages())) return { text: withTrailer(page), images: page.images }
  // The note takes its room from the text, but a very small cap must still leave a page that moves on.
  const room = Math.max(cap - NO_VISION.length, Math.min(cap, 2 * TRAILER_CHARS))
  const shorter = pageOf(originals, request, room, Infinity, 'model')
  return { text: (shorter.images.length > 0 ? NO_VISION : '') + withTrailer(shorter), images: [] }
}
