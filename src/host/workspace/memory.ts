import { Refusal } from '../../core/log/refusal.ts'
import { isItemName, itemNamed } from '../../core/notes/items.ts'
import { textOfPin } from '../../core/notes/pins/check.ts'
import { isUsersPin } from '../../core/notes/pins/pins.ts'
import { rememberedIn, withoutRemembered, withRemembered } from '../../core/text/remembered.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import { describeRefusal } from '../../report/problems.ts'
import { quoted } from '../../report/replies.ts'
import type { MemoryView } from '../../report/shapes.ts'
import type { Conversation } from '../conversation.ts'
import { prepareRecall } from '../loop/recall.ts'
import type { Plugin } from '../plugin.ts'
import { useMemoryFile } from './memory-file.ts'

/** The commands `remember`, `forget` and `memory`. Only the person has them. */

const spaced = (text: string): string => text.replace(/\s+/g, ' ')
const placeOf = (text: string, file: string): number => rememberedIn(file).map(spaced).indexOf(spaced(text))

/** The text itself, or that of the user's rule or pin which it names, as in `n12` and `pin 2`. */
function meant(conversation: Conversation, text: string): string {
  const { history, pins } = conversation
  const pinNumber = /^pin\s*#?(\d+)$/i.exec(text.normalize('NFKC'))?.[1]
  if (pinNumber === undefined) {
    const item = isItemName(text) ? itemNamed(conversation, text) : undefined
    if (item && (item.said?.speaker !== 'user' || item.closed)) throw new Refusal({ kind: 'not-your-words' })
    return item?.text ?? text
  }
  const pin = pins.all.find(each => each.number === Number(pinNumber))
  if (!pin) throw new Refusal({ kind: 'no-such-pin', number: Number(pinNumber) })
  if (!isUsersPin(pin)) throw new Refusal({ kind: 'not-your-words' })
  return textOfPin(history, pin).trim()
}

export async function remember(
  { ctx }: Plugin,
  t: Phrases,
  conversation: Conversation,
  typed: string,
  signal: AbortSignal,
): Promise<string> {
  const text = meant(conversation, typed).toWellFormed()
  if (conversation.history.credentials.redact(text) !== text) throw new Refusal({ kind: 'memory-credential' })
  const before = await useMemoryFile(ctx, conversation.header, signal, file => {
    const at = placeOf(text, file)
    if (at >= 0) throw new Refusal({ kind: 'remembered-already', number: at + 1 })
    return withRemembered(file, text)
  })
  const number = rememberedIn(before).length + 1
  return [t.memory.remembered(quoted(text)), t.memory.where(number), ...(number === 1 ? [t.memory.git] : [])].join('\n')
}

/** @param typed - a number in the list, or all of an entry's text, which stays right if the list has changed. */
export async function forget(
  { ctx }: Plugin,
  t: Phrases,
  { header }: Conversation,
  typed: string,
  signal: AbortSignal,
): Promise<string> {
  const placeIn = (file: string): number => {
    const number = /^#?(\d+)\.?$/.exec(typed.normalize('NFKC'))?.[1]
    const byText = placeOf(typed, file)
    const at = byText < 0 && number ? Number(number) - 1 : byText
    if (!rememberedIn(file)[at]) throw new Refusal({ kind: 'not-remembered' })
    return at
  }
  const before = await useMemoryFile(ctx, header, signal, file => withoutRemembered(file, placeIn(file)))
  return t.memory.forgotten + rememberedIn(before)[placeIn(before)]
}

export async function isRemembered({ ctx }: Plugin, { header }: Conversation, text: string): Promise<boolean> {
  const file = await useMemoryFile(ctx, header, new AbortController().signal).catch(() => '')
  return placeOf(text, file) >= 0
}

export async function memoryView(
  { ctx, workspaces }: Plugin,
  t: Phrases,
  conversation: Conversation,
): Promise<MemoryView> {
  const { header, config } = conversation
  const workspace = workspaces.of(conversation)
  await workspace?.list()
  const about = { isOn: workspaces.isOn(header, config), others: workspace?.countOthers(header.id) ?? 0 }
  try {
    return {
      ...about,
      remembered: rememberedIn(await useMemoryFile(ctx, header, new AbortController().signal)),
      problem: null,
    }
  } catch (error) {
    return { ...about, remembered: [], problem: describeRefusal(t, (error as Refusal).reason) }
  }
}

export function describeMemory({ memory }: Phrases, { remembered, problem, isOn, others }: MemoryView): string {
  const entries = remembered.map((text, at) => `${at + 1}. ${text.replaceAll('\n', '\n   ')}`)
  const list = entries.length > 0 ? [memory.list, ...entries] : [problem ?? memory.none]
  return [...list, isOn ? memory.isOn : memory.isOff, memory.others(others)].join('\n')
}

export async function turnMemory(
  plugin: Plugin,
  { memory }: Phrases,
  conversation: Conversation,
  isOn: boolean,
): Promise<string> {
  if (!plugin.workspaces.of(conversation)) throw new Refusal({ kind: 'no-workspace' })
  const isStored = await plugin.workspaces.turn(conversation, isOn)
  prepareRecall(plugin, conversation)
  const lines = isOn ? [memory.turnedOn, memory.isOn] : [memory.isOff, memory.stays]
  return [...lines, ...(isStored ? [] : [memory.untilRestart])].join('\n')
}
