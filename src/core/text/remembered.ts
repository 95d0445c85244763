import type { Stretch } from './stretches.ts'

/** Our list in a Markdown file that people edit too. A change leaves every other character as it is. */

const HEADING = '## Remembered by the user'
/** Our heading, however its level, case and spaces have been changed, and all that follows up to the next one. */
const SECTION = /^(\uFEFF?#{1,6}[ \t]*remembered by the user\b.*)((?:\r?\n(?!#{1,6}(?:\s|$)).*)*)/im
/** An item, with the indented lines after it. */
const ITEM = /\r?\n ?(?:[-*+]|\d{1,9}[.)])[ \t]+(\S.*(?:(?:\r?\n[ \t]*)*\r?\n(?: {2}|\t)[ \t]*\S.*)*)/g
const CODE_BLOCK = /^(```|~~~)[^]*?^\1/gm

interface List {
  /** Each stretch starts with the line break before its item. */
  readonly items: readonly (Stretch & { readonly text: string })[]
  /** Where the next item goes. */
  readonly end: number
}

function listIn(file: string): List | undefined {
  const plain = file.replace(/\r(?!\n)/g, '\n').replaceAll('\u00A0', ' ')
  const masked = plain.replace(CODE_BLOCK, block => block.replace(/[^\r\n]/g, 'x'))
  const section = SECTION.exec(masked)
  if (!section) return undefined
  const start = section.index + section[1]!.length
  const items = [...section[2]!.matchAll(ITEM)].map(({ index, 0: whole, 1: text }) => ({
    from: start + index,
    to: start + index + whole.length,
    text: text!.replace(/\r?\n(?: {2}|\t)?/g, '\n').trim(),
  }))
  return { items, end: items.at(-1)?.to ?? start }
}

export function rememberedIn(file: string): string[] {
  return listIn(file)?.items.map(item => item.text) ?? []
}

export function withRemembered(file: string, text: string): string {
  const eol = file.includes('\r\n') ? '\r\n' : '\n'
  const item = `${eol}- ${text.split(/\r\n|[\n\r\u2028\u2029]/).join(`${eol}  `)}`
  const list = listIn(file)
  if (list) return file.slice(0, list.end) + item + file.slice(list.end)
  const gap = file.trim() === '' ? '' : eol.repeat(file.endsWith('\n') ? 1 : 2)
  return file + gap + HEADING + item + eol
}

/** @param at - a position in `rememberedIn(file)`. */
export function withoutRemembered(file: string, at: number): string {
  const { from, to } = listIn(file)!.items[at]!
  return file.slice(0, from) + file.slice(to)
}
