import { boundary } from './text.ts'

export interface Stretch {
  readonly from: number
  readonly to: number
}

/** Where a stretch of at most `chars` ends: at the first of `breaks` that its second half holds, as late as it can. */
export function endOfStretch(text: string, from: number, chars: number, breaks: readonly string[]): number {
  if (text.length - from <= chars) return text.length
  const middle = from + chars / 2
  const secondHalf = text.slice(middle, from + chars)
  const mark = breaks.find(each => secondHalf.includes(each))
  return mark ? middle + secondHalf.lastIndexOf(mark) + mark.length : boundary(text, from + chars)
}

export function splitSentences(text: string): string[] {
  return text.split(/\n|(?<=[.!?] |[。！？])/).filter(sentence => sentence.trim() !== '')
}
